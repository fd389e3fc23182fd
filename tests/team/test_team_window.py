"""The real window at a team's desk, beside a colleague."""

import asyncio
import time
from types import SimpleNamespace

from PySide6.QtWidgets import QApplication

from handrail.domain import commands as c
from handrail.domain.proposal import Denial
from handrail.domain.rows import RowTaken
from handrail.domain.spec import SessionSpec
from handrail.lists.orders import Order
from tests.support.lists import sheet_of
from tests.support.rig import approval_of
from tests.support.window import window_at


async def test_the_queue_skips_what_a_colleague_has_and_the_slower_one_is_told(team, cloud, monkeypatch):
    team.worker()
    me, colleague = await team.reviewer("first"), await team.reviewer("second")
    theirs = await colleague.start("Theirs")
    await colleague.proposal(theirs)
    colleague.desk.claim(theirs)
    await me.until(theirs, lambda state: state.left_to_others)
    async with window_at(me, monkeypatch, team=me.desk) as w:
        await w.reads("Signed in as first · On shift: second")
        await w.reads("With second")
        assert not w.dialog.isVisible()

        mine = await w.new_session("Mine")  # with no model key on this machine
        proposal = await w.next_proposal(mine)
        await colleague.until(mine, lambda state: state.left_to_others == "With first")

        async def just_too_late(command, send=me.desk.send):
            await colleague.decide(mine, proposal, Denial())
            await send(command)

        with monkeypatch.context() as patch:
            patch.setattr(me.desk, "send", just_too_late)
            await w.review.approve()
            await w.reads("second denied this step first.")
        QApplication.activeModalWidget().reject()

        await w.click("handOver")
        await w.type("handOverNote", "Yours now")
        await w.click("confirmHandOver")
        await w.reads("Handed to second")

        await colleague.desk.send(c.TakeControl(mine))
        await w.reads("second has control")
        assert not w.find("controlBanner") and not w.find("takeControl").isEnabled()
        w.main.request_quit()
        await asyncio.wait_for(w.main.finished(), 30)
    await colleague.until(mine, lambda state: state.control == "person")
    assert (len(cloud.held), cloud.inputs) == (2, [])


async def test_a_list_that_two_people_import_at_once_runs_once_and_is_in_history(team, monkeypatch, tmp_path):
    team.worker()
    me, colleague = await team.reviewer("first"), await team.reviewer("second")
    sheet = sheet_of(tmp_path, "task\nPay Contoso\nPay Fabrikam\nPay Northwind\n")
    order = Order(sheet, SessionSpec("", "w365"))
    theirs, start = order.task_list(), me.desk.start

    async def just_too_late(spec, files):
        """After this window has looked the rows up, a colleague finishes one and starts another."""
        if spec.task == "Pay Contoso":
            done = await colleague.desk.start(order.spec(sheet.entries[0], theirs))
            proposal = await colleague.proposal(done)
            await colleague.decide(done, proposal, approval_of(proposal))
            await colleague.until(done, lambda state: state.need == "answer")
            await colleague.desk.send(c.Finish(done, succeeded=True))
            await colleague.until(done, lambda state: state.closed)
            await colleague.desk.start(order.spec(sheet.entries[1], theirs))
        return await start(spec, files)

    monkeypatch.setattr(me.desk, "start", just_too_late)
    fast_clock = SimpleNamespace(time=lambda: time.time() + 3600)
    monkeypatch.setattr("handrail.lists.orders.time", fast_clock)
    async with window_at(me, monkeypatch, team=me.desk) as w:
        w.requests.put_nowait(order)
        await w.reads("Skipped here, so that none runs twice: 2 rows of list.csv.")
        QApplication.activeModalWidget().reject()
        assert sorted(each.task for each in me.journal.summaries()) == [each.task for each in sheet.entries]

        await w.click("tabHistory")
        await w.reads("3 sessions")
        await w.reads("The record uses")
        await w.type("searchText", "contoso")
        await w.until(lambda: w.find("found").text() == "1 session")
        assert w.find("history").model().index(0, 1).data() == "Line 2 · Pay Contoso"
        await w.click("openReplay")
        await w.reads("Approved by second")


async def test_two_workers_admit_a_row_once(team, tmp_path):
    team.worker(), team.worker("worker-2")
    desks = [(await team.reviewer(name)).desk for name in ("first", "second")]
    order = Order(sheet_of(tmp_path, "task\n" + "Pay\n" * 8), SessionSpec("", "w365"))
    lists = [order.task_list() for _ in desks]
    for entry in order.sheet.entries:
        starts = (desk.start(order.spec(entry, each)) for desk, each in zip(desks, lists, strict=True))
        results = await asyncio.gather(*starts, return_exceptions=True)
        assert {type(result) for result in results} == {str, RowTaken}
