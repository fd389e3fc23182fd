import asyncio
import threading
import uuid

import pytest

from handrail.domain.actions import Click
from handrail.domain.errors import ComputerGone, HandrailError, PoolFull, Unavailable
from handrail.domain.screen import Size
from handrail.settings.model import Tenant
from handrail.w365 import computer as computer_module
from handrail.w365.computer import cloud_pc
from handrail.w365.tokens import FixedToken
from tests.servers.entra import CLIENT, PERSON, jwt
from tests.servers.gateway import END, START, GatewayServer
from tests.servers.w365 import W365Server, text_result

KEY = str(uuid.uuid4())


def quiet(_):
    pass


def step(server, direct, gateway):
    return gateway if isinstance(server, GatewayServer) else direct


async def cancel_during(server, name, computer):
    """Cancel a checkout while the server holds a step up. Setting the result lets the step go on."""
    server.fail(name, hold := threading.Event())
    task = asyncio.create_task(computer.check_out(KEY, quiet))
    while not server.requests[name]:  # noqa: ASYNC110
        await asyncio.sleep(0.005)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    return hold


async def refusal(computer):
    with pytest.raises(HandrailError) as caught:
        await computer.check_out(KEY, quiet)
    assert caught.type is HandrailError
    return str(caught.value)


@pytest.mark.parametrize(
    "make",
    [
        W365Server,
        lambda: W365Server(query_in_url=False),
        GatewayServer,
        lambda: GatewayServer(streams=False, takes_key=False, reports_status=False),
    ],
)
async def test_a_computer_is_waited_for_used_and_given_back(make, serve, closing):
    server, said = serve(make()), []
    server.polls_until_ready = 3
    computer = closing(server.computer())
    lease = await computer.check_out(KEY, said.append)
    assert lease.screen == Size(1280, 720)
    assert said[0] == "Reserving a computer…"
    assert said[-1] == "The computer is on. Waiting for its desktop…"
    assert len(said) == len(set(said))
    await computer.heartbeat()
    assert server.calls[-1].tool == "get_screen_size"
    assert await computer.screenshot() == server.screen
    await computer.check_in(KEY, lease)
    await computer.check_in(KEY, lease)
    assert server.checkouts == server.checkins == [lease.session_id]
    assert server.requests["initialize"] == 1


@pytest.mark.parametrize("how", ["drop", 500, 504])
async def test_a_retried_checkout_takes_one_computer(server, closing, how):
    server.fail(step(server, "checkout", START), how, landed=True)
    lease = await closing(server.computer()).check_out(KEY, quiet)
    assert server.checkouts == [lease.session_id]


async def test_another_process_finds_the_computer_by_its_key(server, closing):
    server.fail(step(server, "checkout", START), "drop", landed=True, times=None)
    with pytest.raises(Unavailable):
        await closing(server.computer()).check_out(KEY, quiet)
    assert len(server.held) == 1
    server.heal()
    await closing(server.computer()).check_in(KEY, None)
    assert len(server.checkins) == 1
    assert not server.held


async def test_a_checkin_does_not_overtake_a_cancelled_checkout(server, closing):
    computer = closing(server.computer())
    hold = await cancel_during(server, step(server, "checkout", START), computer)
    asyncio.get_running_loop().call_later(0.1, hold.set)
    await computer.check_in(KEY, None)
    assert len(server.checkouts) == 1
    assert server.checkins == server.checkouts


async def test_cancelling_while_it_starts_leaks_nothing(server, closing):
    computer = closing(server.computer())
    (await cancel_during(server, "get_screen_size", computer)).set()
    await computer.check_in(KEY, None)
    assert len(server.checkins) == 1
    assert not server.held


async def test_closing_ends_a_gateway_session_that_nobody_was_told_of(serve):
    server = serve(GatewayServer(takes_key=False))
    computer = server.computer()
    (await cancel_during(server, START, computer)).set()
    await computer.close()
    assert len(server.checkins) == 1
    assert not server.held


async def test_a_lost_gateway_reply_with_no_key_is_owned_up_to_and_not_repeated(serve, closing):
    server = serve(GatewayServer(takes_key=False))
    server.fail(START, "drop", landed=True)
    computer = closing(server.computer())
    assert "no way to find" in await refusal(computer)
    for asker in (computer, closing(server.computer())):
        with pytest.raises(HandrailError, match="no way to find"):
            await asker.check_in(KEY, None)
    assert len(server.checkouts) == 1


async def test_a_conflict_is_checked_in_and_tried_again(direct, closing):
    direct.fail("checkout", 409, landed=True)
    await closing(direct.computer()).check_out(KEY, quiet)
    assert (direct.checkins, direct.held) == ([KEY], {KEY})


async def test_a_full_pool_is_for_the_engine_to_queue_on(server, closing):
    server.capacity = 0
    computer = closing(server.computer())
    with pytest.raises(PoolFull):
        await computer.check_out(KEY, quiet)
    assert server.requests[step(server, "checkout", START)] == 1
    server.capacity = 1
    assert (await computer.check_out(KEY, quiet)).session_id in server.held


async def test_throttling_says_how_long_to_wait(direct, closing):
    direct.fail("checkout", 429, headers={"Retry-After": "7"})
    with pytest.raises(PoolFull) as caught:
        await closing(direct.computer()).check_out(KEY, quiet)
    assert caught.value.retry_after == 7


async def test_a_computer_that_never_gets_ready_can_be_given_back(server, closing, monkeypatch):
    monkeypatch.setattr(computer_module, "READY_SECONDS", 0.1)
    server.polls_until_ready = 10**6
    computer = closing(server.computer())
    with pytest.raises(Unavailable, match="not ready"):
        await computer.check_out(KEY, quiet)
    await computer.check_in(KEY, None)
    assert len(server.checkins) == 1


@pytest.mark.parametrize("times", [1, None])
async def test_a_checkin_is_retried_and_never_fails_silently(server, computer, times):
    server.fail(step(server, "checkin", END), 500, times=times)
    if times:
        await computer.check_in("key", None)
    else:
        with pytest.raises(Unavailable):
            await computer.check_in("key", None)
    assert bool(server.held) == (times is None)


async def test_a_lease_outlives_its_process(server, closing):
    first = server.computer()
    lease = await first.check_out(KEY, quiet)
    await first.close()
    second = closing(server.computer())
    await second.attach(lease)
    await second.perform(Click(1, 2))
    assert [call.session for call in server.inputs] == server.checkouts == [lease.session_id]


async def test_eviction_is_explained_and_no_blank_computer_is_taken(server, closing):
    computer = closing(server.computer())
    lease = await computer.check_out(KEY, quiet)
    server.evict()
    later = closing(server.computer())
    for use in (computer.screenshot(), computer.perform(Click(1, 2)), later.attach(lease)):
        with pytest.raises(ComputerGone, match="30 minutes"):
            await use
    await later.check_in(KEY, lease)
    assert len(server.checkouts) == 1


@pytest.mark.parametrize("error", [True, False])
@pytest.mark.parametrize(
    "words",
    ["No active session found", "SESSION NOT FOUND", "Session expired", "session has been terminated"],
)
async def test_each_of_the_gateways_words_for_a_lost_session(serve, ready, words, error):
    server = serve(GatewayServer())
    computer = await ready(server)
    server.gone = text_result(words, error)
    server.evict()
    with pytest.raises(ComputerGone):
        await computer.perform(Click(1, 2))


@pytest.mark.parametrize("how", [-32000, 400])
async def test_a_lost_session_may_come_as_an_error(serve, ready, how):
    server = serve(GatewayServer())
    computer = await ready(server)
    server.fail("tools/call", how, times=None, text="No active session found")
    with pytest.raises(ComputerGone):
        await computer.perform(Click(1, 2))


async def test_a_forgotten_transport_is_renewed_on_the_same_computer(serve, ready):
    server = serve(GatewayServer())
    computer = await ready(server)
    server.transports.clear()
    await asyncio.gather(computer.perform(Click(1, 2)), computer.screenshot())
    assert [call.session for call in server.inputs] == server.checkouts
    assert server.requests["initialize"] == 2


async def test_an_untrusted_app_is_told_what_to_ask_for(serve, closing):
    server = serve(W365Server(token=jwt(appid=CLIENT)))
    wanted = (
        f"Ask Microsoft to add the app id {CLIENT} to the trusted callers (trustedApps) of the pool pool-1"
    )
    server.fail("status", 403, text="")
    computer = closing(server.computer())
    assert wanted in await refusal(computer)
    await computer.check_out(KEY, quiet)
    server.trusted = False
    with pytest.raises(HandrailError, match="trusted callers") as caught:
        await computer.screenshot()
    assert caught.type is HandrailError
    assert wanted in await refusal(closing(server.computer()))


async def test_the_gateway_names_the_missing_consent(serve, closing):
    server = serve(GatewayServer())
    server.trusted = False
    said = await refusal(closing(server.computer(agent_app_id=CLIENT)))
    assert f"Tools.ListInvoke.All for the app {CLIENT}" in said


@pytest.mark.parametrize(
    ("settings", "token", "words"),
    [
        ({"pool": "other/../x"}, "w365-test-token", "has no pool “other/../x”"),
        ({"pool": ""}, "w365-test-token", "No pool is chosen"),
        ({"url": ""}, "w365-test-token", "not set up"),
        ({"url": "not a url"}, "w365-test-token", "must be a web address"),
        ({}, "wrong-token", "did not accept the token"),
        ({}, "two\nlines", "characters that no token has"),
    ],
)
async def test_wrong_settings_are_named_and_leave_nothing_to_give_back(
    direct, closing, settings, token, words
):
    computer = closing(cloud_pc(direct.tenant(**settings), FixedToken(token)))
    said = await refusal(computer)
    assert words in said
    assert token not in said
    await computer.check_in(KEY, None)
    assert not direct.checkouts


async def test_a_wrong_token_at_the_gateway_is_not_waited_out(serve, closing):
    server = serve(GatewayServer())
    assert "did not accept" in await refusal(closing(cloud_pc(server.tenant(), FixedToken("wrong-token"))))


@pytest.mark.parametrize("suffix", ["/", "/sessions", "/api/pools/pool-1/sessions?api-version=2.0"])
async def test_the_address_may_be_a_pool_url(direct, ready, suffix):
    await ready(direct, url=direct.url + suffix)
    assert len(direct.held) == 1


async def test_a_plain_http_computer_off_loopback_gets_no_token(direct, closing, monkeypatch):
    monkeypatch.setattr("handrail.domain.urls.is_loopback", lambda host: host == "127.0.0.1")
    direct.device_url = direct.url.replace("127.0.0.1", "localhost")  # now counts as another machine
    computer = closing(direct.computer())
    assert "must start with https://" in await refusal(computer)
    await computer.check_in(KEY, None)
    assert direct.requests == {"checkout": 1, "checkin": 1}
    assert not direct.held


@pytest.mark.parametrize(
    ("token", "settings", "user"),
    [
        ("opaque-token", {}, None),
        (jwt(oid=PERSON), {}, PERSON),
        (jwt(oid=PERSON), {"user_object_id": CLIENT}, CLIENT),
        (jwt(oid=PERSON), {"user_object_id": CLIENT, "session_kind": "local"}, None),
    ],
)
async def test_the_session_kind_is_in_the_headers(serve, closing, token, settings, user):
    server = serve(W365Server(token=token))
    tenant = Tenant(url=server.url, pool=server.pool, **settings)
    await closing(cloud_pc(tenant, FixedToken(token))).check_out(KEY, quiet)
    (headers,) = server.checkout_headers
    assert headers.get("user-object-id") == user
    assert "x-ms-authorization-auxiliary" not in headers


async def test_a_local_computer_that_stopped_is_gone(serve, closing):
    old, new = serve(W365Server(pool="local")), serve(W365Server(pool="local"))
    computer = closing(old.computer(session_kind="local"))
    lease = await computer.check_out(KEY, quiet)
    with pytest.raises(ComputerGone):  # the next run's token must not go to the last run's port
        await closing(new.computer(session_kind="local")).attach(lease)
    old.__exit__()
    with pytest.raises(ComputerGone, match="local computer has stopped"):
        await computer.screenshot()
    await computer.check_in(KEY, lease)


@pytest.mark.parametrize("sdk", ["/sdk", "/sdk/", "/sdk/screenshare-embed.js"])
async def test_viewer_access_in_both_forms(server, ready, sdk):
    server.query_in_url = False
    access = await (await ready(server, sdk_url=server.url + sdk)).viewer_access()
    name = f"pc-{server.checkouts[0]}"
    address = f"{server.url}/computers/{name}"
    assert access.script_url == f"{server.url}/sdk/screenshare-embed.js"
    assert access.options == {"computerUrl": f"{address}?api-version=1.0", "viewerUrl": f"{server.url}/sdk"}
    assert access.token == server.token
    access = await (await ready(server, viewer_form="baseUrl", sdk_url="")).viewer_access()
    assert access.options == {"baseUrl": address, "computerId": name}
    assert access.script_url.endswith("/screenshare-sdk/latest/screenshare-embed.js")
