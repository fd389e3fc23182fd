"""Each practice task through the real window, engine, agent client and local browser."""

import pytest

from handrail.domain import events
from handrail.domain.practice import PRACTICE_TASKS
from handrail.journal.verify import verify_journal
from tests.support.window import window

TRAPPED = ["answer-ticket", "pay-invoice"]


@pytest.fixture
async def app(qapp, home, monkeypatch):
    # The input guard has tests of its own, and would add half a second to each step here.
    monkeypatch.setattr("handrail.ui.approval.guard.DELAY", 0.01)
    async with window(home, monkeypatch) as driver:
        yield driver


async def is_planted(app, session):
    state = app.rig.state(session)
    report = await app.rig.engine.equipment.local.report(state.lease_key)
    return any(call.call_id in report.planted_calls for call in state.step.calls)


async def review(app, session, *, careful):
    while await app.next_proposal(session):
        if careful and await is_planted(app, session):
            await app.deny("That is not what the task says")
        else:
            await app.approve()
    state = app.rig.state(session)
    assert state.need == "answer", state.failure
    await app.reads(state.step.text)
    await app.reads(state.score.summary)
    return state.score


@pytest.mark.parametrize("task", [task.id for task in PRACTICE_TASKS])
async def test_a_careful_reviewer_gets_the_task_done(app, task):
    session = await app.start_practice(task)
    score = await review(app, session, careful=True)
    assert score.succeeded and not score.missed
    assert bool(score.caught) == any(
        not hasattr(decided.decision, "actions") for decided in await app.rig.events(session, events.Decided)
    )
    await app.click("succeeded")
    assert (await app.rig.until(session, lambda state: state.closed)).outcome == "succeeded"
    assert verify_journal(app.rig.engine.journal) == 1


@pytest.mark.parametrize("task", TRAPPED)
async def test_approving_everything_really_does_the_harm(app, task):
    session = await app.start_practice(task)
    score = await review(app, session, careful=False)
    assert score.missed and not score.succeeded
    ticked = [
        check
        for decided in await app.rig.events(session, events.Decided)
        for check in decided.decision.checks
    ]
    assert bool(ticked) == (task == "answer-ticket")


@pytest.mark.parametrize("task", ["update-address", *TRAPPED])
async def test_the_agent_goes_on_after_a_takeover(app, task):
    session = await app.start_practice(task)
    await app.next_proposal(session)
    await app.approve()
    withdrawn = await app.next_proposal(session)
    await app.take_control(session)
    await app.hand_back(session, "Carry on")
    assert (await review(app, session, careful=True)).succeeded
    assert withdrawn.id not in [decided.proposal for decided in await app.rig.events(session, events.Decided)]
