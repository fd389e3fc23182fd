"""What the gate and the runner refuse, in the cases that an ordinary step does not reach."""

import asyncio
import dataclasses
import threading

import pytest

from handrail.domain import commands
from handrail.domain.actions import Click
from handrail.domain.errors import NotAllowed
from handrail.domain.proposal import Approval
from handrail.engine.eyes import Eyes
from tests.servers.responses import SCREENSHOT, check, click, computer, function
from tests.support import screens
from tests.support.rig import QUICK, rig

LET_GO = threading.Event()


@pytest.fixture
def journal_kept():
    """None of this depends on the database."""


def slow_function():
    LET_GO.wait(60)


async def test_a_resized_screen_sends_the_proposal_back(reviewer, model, cloud):
    cloud.screen = screens.page()
    model.script = [computer(click(*screens.PAY))]
    session = await reviewer.start()
    await reviewer.proposal(session)
    cloud.screen = screens.page(size=(1440, 900))
    await reviewer.approve(session)
    assert (await reviewer.proposal(session)).change.boxes
    assert not cloud.inputs


async def test_a_mark_moved_onto_a_high_risk_is_asked_again(reviewer, model, cloud):
    cloud.tree = screens.tree()
    model.script = [computer(click(*screens.NEXT))]
    session = await reviewer.start()
    await reviewer.decide(session, await reviewer.proposal(session), Approval((Click(*screens.PAY),)))
    assert (await reviewer.proposal(session)).high_risk
    assert not cloud.inputs


async def test_a_half_run_flagged_call_is_cancelled_though_its_check_was_ticked(reviewer, model, cloud):
    model.script = [computer(click(1, 1), click(2, 2), checks=[check("a")])]
    session = await reviewer.start()
    await reviewer.decide(session, await reviewer.proposal(session), Approval((Click(1, 1),), ("a",)))
    await reviewer.deny(session)
    await reviewer.until(session, lambda state: state.need == "answer")
    assert len(cloud.inputs) == 1
    assert model.requests[-1].fresh and not model.requests[-1].acknowledged


async def test_a_lost_answer_is_for_a_person_to_judge(reviewer, model, cloud):
    model.script = [computer(click(1, 1), click(2, 2))]
    cloud.fail("click", "drop", landed=True)
    session = await reviewer.start()
    await reviewer.approve(session)
    assert (await reviewer.needs(session)).need == "unknown"
    assert len(cloud.inputs) == 1


async def test_a_slow_function_is_for_a_person_to_judge(home, monkeypatch, model, cloud):
    home.mkdir()
    (home / "settings.toml").write_text(f'[profiles.default]\nfunctions = ["{__name__}:slow_function"]')
    model.script = [function("slow_function")]
    async with rig(home, monkeypatch, model, cloud, dataclasses.replace(QUICK, function=0.05)) as reviewer:
        session = await reviewer.start()
        await reviewer.approve(session)
        try:
            assert (await reviewer.needs(session)).need == "unknown"
        finally:
            LET_GO.set()


async def test_the_model_gets_no_frame_that_was_being_taken_at_a_pause(reviewer, model, monkeypatch):
    model.script = [computer(SCREENSHOT)]
    session = await reviewer.start()
    await reviewer.proposal(session)
    keep = Eyes.keep

    async def pause_then_keep(eyes, picture):
        await reviewer.desk.send(commands.Pause(session))
        return await keep(eyes, picture)

    monkeypatch.setattr(Eyes, "keep", pause_then_keep)
    await reviewer.approve(session)
    await reviewer.until(session, lambda state: state.control == "paused" and state.observed)
    await asyncio.sleep(0.2)  # time for a request that should not come
    assert model.attempts == 1


async def test_a_person_cannot_type_without_control(reviewer, model, cloud):
    model.script = [computer(SCREENSHOT)]
    session = await reviewer.start()
    await reviewer.proposal(session)
    with pytest.raises(NotAllowed, match="Take control"):
        await reviewer.desk.relay(session, Click(1, 1))
    assert not cloud.inputs
