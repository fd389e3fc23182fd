import asyncio

import pytest

from handrail.ui.admin.pool_picker import PoolPicker
from handrail.ui.admin.pools_page import PoolsPage
from tests.servers.graph import PLAN
from tests.support.dialog import until
from tests.support.forms import Hands

USER = "44444444-0000-4000-8000-444444444444"


@pytest.fixture
def admin(admin_with, graph):
    return admin_with(**graph.environment())


@pytest.fixture
def pool(graph):
    return graph.add("Invoices")


@pytest.fixture
async def page(admin, pool, show):
    page = show(PoolsPage(admin))
    await page.sees("None yet")
    return page


async def open_dialog(page, button):
    page.click(button)
    return await Hands.on_dialog("pool_change")


async def test_graph_is_not_asked_until_something_is_shown(admin, graph, show):
    page, _picker = PoolsPage(admin), PoolPicker(admin)
    assert len(asyncio.all_tasks()) == 1
    await show(page).sees("No pools yet")
    assert graph.requests == ["GET"]


async def test_without_a_sign_in_the_page_leads_to_settings(admin_with, show):
    page = show(PoolsPage(admin_with()))
    await page.sees("Pools need a sign-in")
    assert page["set_up"].isEnabled() and not page["new_pool"].isEnabled()


async def test_a_refused_pool_keeps_what_was_typed(page, graph):
    dialog = await open_dialog(page, "new_pool")
    dialog.type(name="Invoices", geography="usWest", regions="westus2, westus3")
    dialog.click("submit")
    await dialog.sees("billing plan must be")
    dialog.type(billing_plan=PLAN)
    dialog.click("submit")
    await dialog.sees("display name already exists")
    dialog.type(name="Orders <b>EU</b>")
    dialog.click("submit")
    dialog.click("submit")
    await page.sees("westus2, westus3")
    assert page["title"].text() == "Orders <b>EU</b>" and graph.requests.count("POST") == 2


async def test_editing_and_scaling_send_only_what_changed(page, graph):
    dialog = await open_dialog(page, "edit")
    dialog.type(description="For accounts payable")
    dialog.click("submit")
    await page.sees("Description\nFor accounts payable")
    dialog = await open_dialog(page, "scale")
    dialog.type(maximum="12")
    dialog.click("submit")
    await page.sees("1 to 12")
    assert [list(body)[1:] for _, body in graph.writes] == [["description"], ["scalingPolicy"]]


async def test_an_agent_user_is_assigned_and_removed(page, graph, pool):
    dialog = await open_dialog(page, "assign")
    dialog.type(principal=USER)
    dialog.click("submit")
    await page.sees(USER)
    page.click("unassign")
    (await Hands.on_dialog("question")).click("choice0")
    await page.sees("None yet")
    assert graph.assignments[pool["id"]] == {}


async def test_deleting_takes_the_pools_name(page, graph):
    dialog = await open_dialog(page, "delete")
    assert "ends 1 session in progress" in dialog.text()
    dialog.type(name="invoices")
    assert not dialog["submit"].isEnabled()
    dialog.type(name="Invoices")
    dialog.click("submit")
    await page.sees("No pools yet")
    assert graph.pools == {}


async def test_using_a_pool_saves_its_id_and_address(page, admin, pool):
    page.click("use")
    await page.sees("New sessions use this pool")
    tenant = admin.settings.load().w365
    assert (tenant.pool, tenant.url) == (pool["id"], "https://westus2.sessions.example")


async def test_a_failed_refresh_keeps_the_list_and_says_so(page, graph):
    graph.fail(500, "Something broke.")
    page.click("refresh")
    await page.sees("Something broke. The list below may be out of date.")
    assert page["title"].text() == "Invoices"


async def test_the_picker_lists_pools_and_starts_at_the_usual_one(admin_with, graph, pool, show):
    other = graph.add("Claims")
    picker = show(PoolPicker(admin_with(**graph.environment(), HANDRAIL_W365_POOL=pool["id"])))
    assert picker.widget.pool_id() == pool["id"]
    await until(picker["pool"].count)
    assert (picker["pool"].currentText(), picker.widget.pool_id()) == (
        "Invoices (1 in use, 3 free)",
        pool["id"],
    )
    picker.pick("pool", 0)
    assert picker.widget.pool_id() == other["id"]


async def test_the_picker_says_when_a_pool_is_full_or_at_another_address(admin_with, graph, pool, show):
    graph.add("Orders", address="https://northeurope.sessions.example")
    graph.add("Resets", free=0)
    picker = show(PoolPicker(admin_with(**graph.environment(), HANDRAIL_W365_URL=pool["poolUrl"])))
    await until(picker["pool"].count)
    for index, note in enumerate(("", "This pool has another address", "No Cloud PC is free")):
        picker.pick("pool", index)
        assert picker.text().split(".")[0].split(",")[0] == note


async def test_without_graph_rights_the_picker_takes_a_typed_id(admin, graph, show):
    graph.rights = ""
    picker = show(PoolPicker(admin))
    await picker.sees("Type a pool's id")
    picker.type(pool=" typed-id ")
    assert picker.widget.pool_id() == "typed-id"


async def test_the_picker_keeps_to_the_administrators_pool(admin_with, show):
    picker = show(PoolPicker(admin_with(machine='w365.pool = "approved"')))
    assert picker.widget.pool_id() == "approved" and not picker["pool"].isEnabled()
