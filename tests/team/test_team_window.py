"""The real window at a team's desk, beside a colleague."""

import asyncio

from PySide6.QtWidgets import QApplication

from handrail.domain import commands as c
from handrail.domain.proposal import Denial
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
