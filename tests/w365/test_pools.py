import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from handrail.domain.errors import HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.pools import NoPoolAccess, Pool, PoolPlan
from handrail.w365 import pools as pools_module
from handrail.w365.pools import GraphPools
from handrail.w365.tokens import FixedToken
from tests.servers.graph import BASE, PLAN, POOL_TYPE, TYPE, GraphServer

NEW = PoolPlan(name="Invoices", geography="usWest", regions=("westus2",), billing_plan=PLAN)
NOW = {"Retry-After": "0"}


@pytest.fixture
def graph(serve):
    return serve(GraphServer())


@pytest.fixture
async def client(graph):
    async with GraphPools(graph.graph_url, FixedToken(graph.token)) as pools:
        yield pools


async def test_every_page_is_read(graph, client):
    for name in "edcba":
        graph.add(name)
    assert [pool.plan.name for pool in await client.pools()] == list("abcde")
    assert len(graph.requests) == 3


@pytest.mark.parametrize("silently", [False, True])
async def test_a_created_pool_comes_back_as_planned(graph, client, silently):
    graph.creates_silently = silently
    plan = replace(NEW, description="Für Rechnungen", region_group="usWest", single_sign_on=True, maximum=9)
    pool = await client.create(plan)
    assert (pool.plan, pool.state) == (plan, "Not active yet")
    assert await client.pools() == [pool]


async def test_a_bare_pool_can_be_read_and_scaled_with_only_the_change_sent(graph, client):
    graph.add("Bare", cloudPcConfiguration=None, billingConfiguration={}, sessionUsage=None, newer=1)
    pool = await client.find("bare")
    await client.update(pool, replace(pool.plan, maximum=8))
    assert pool.usage == "use not reported"
    assert graph.writes == [
        ("PATCH", {TYPE: POOL_TYPE, "scalingPolicy": {"minimumCount": 1, "maximumCount": 8}})
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": " "}, "needs a name"),
        ({"name": "x" * 61}, "60 characters"),
        ({"description": "x" * 513}, "512"),
        ({"locale": "English"}, "en-US"),
        ({"billing_plan": "Pay as you go"}, "GUID"),
        ({"regions": ()}, "region"),
        ({"minimum": -1}, "minimum"),
        ({"minimum": 2}, "not below the minimum"),
        ({"maximum": 901}, "900"),
    ],
)
async def test_a_bad_plan_is_refused_before_anything_is_sent(graph, client, change, cause):
    for attempt in (client.create, lambda plan: client.update(Pool("id", NEW), plan)):
        with pytest.raises(HandrailError, match=cause):
            await attempt(replace(NEW, **change))
    assert graph.requests == []


@given(name=st.text(max_size=70), minimum=st.integers(-2, 902), maximum=st.integers(-2, 902))
async def test_whatever_passes_validation_is_well_formed(graph, name, minimum, maximum):
    with contextlib.suppress(HandrailError):
        async with GraphPools(graph.graph_url, FixedToken(graph.token)) as client:
            await client.create(replace(NEW, name=name, minimum=minimum, maximum=maximum))
    assert graph.violations == []


@pytest.mark.parametrize("assignment", ["..", "", ".", "../..", "a/../.."])
async def test_an_odd_assignment_id_cannot_delete_the_pool(graph, client, assignment):
    pool = graph.add("Invoices")
    with pytest.raises(HandrailError):
        await client.unassign(pool["id"], assignment)
    assert graph.writes == []


async def test_a_token_follows_neither_a_link_nor_a_redirect_to_another_server(serve, graph, client):
    other = serve(GraphServer())
    for name in "abc":
        graph.add(name)
    graph.next_link = other.url + BASE
    with pytest.raises(HandrailError, match="another host"):
        await client.pools()
    graph.fail(307, headers={"Location": other.url + BASE})
    with pytest.raises(HandrailError, match="307"):
        await client.pools()
    assert other.requests == []


@pytest.mark.parametrize("address", ["http://plain.example", "https://[broken"])
async def test_an_address_that_may_get_no_token_is_dropped(graph, client, address):
    graph.add("Invoices", address=address)
    assert (await client.find("Invoices")).session_api == ""


async def test_a_list_without_end_is_refused(graph, client, monkeypatch):
    monkeypatch.setattr(pools_module, "MOST_PAGES", 5)
    for name in "abc":
        graph.add(name)
    graph.next_link = graph.url + BASE
    with pytest.raises(HandrailError, match="did not end"):
        await client.pools()


async def test_throttling_is_waited_out_for_as_long_as_asked(graph, client, monkeypatch):
    waits = []

    class Clock:
        async def sleep(seconds):
            waits.append(seconds)

    monkeypatch.setattr(pools_module, "asyncio", Clock)
    graph.fail(429, times=2, headers={"Retry-After": "7"})
    await client.create(NEW)
    assert (waits, len(graph.pools)) == ([7, 7], 1)


@pytest.mark.parametrize(("seconds", "requests"), [("0", pools_module.ATTEMPTS), ("3600", 1)])
async def test_throttling_is_not_waited_out_for_ever(graph, client, seconds, requests):
    graph.fail(429, times=10, headers={"Retry-After": seconds})
    with pytest.raises(Unavailable, match="Try again"):
        await client.pools()
    assert len(graph.requests) == requests


async def test_after_a_fault_a_read_is_repeated_and_a_change_is_not(graph, client):
    graph.fail(503, headers=NOW)
    assert await client.pools() == []
    graph.fail(503, headers=NOW)
    with pytest.raises(OutcomeUnknown, match="may have been made"):
        await client.create(NEW)
    assert graph.requests == ["GET", "GET", "POST"]


async def test_refusals_carry_graphs_own_words(graph, client):
    graph.add("Invoices")
    with pytest.raises(HandrailError, match=r"409 \(Conflict\): A pool with this display name already"):
        await client.create(NEW)
    graph.rights = "read"
    with pytest.raises(NoPoolAccess, match=r"Access is denied.*CloudPC\.ReadWrite\.All"):
        await client.create(NEW)
