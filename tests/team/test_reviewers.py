"""Several reviewers at one worker's sessions."""

import asyncio

import pytest
from msgspec.structs import replace

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.actions import Click
from handrail.domain.errors import NotAllowed, Unavailable
from handrail.domain.proposal import Approval, Denial
from handrail.domain.rows import Row, TaskList
from handrail.journal.verify import verify_journal
from handrail.team.mirror import NO_WORKER
from handrail.team.notices import Pace
from tests.support.rig import approval_of
from tests.support.team import eventually

TWO = '[[rule]]\nname = "Payments"\ndecision = "ask"\naction = "click"\napprovers = 2\nnot_starter = true\n'


async def finish(reviewer, session):
    await reviewer.until(session, lambda state: state.need == "answer")
    await reviewer.desk.send(c.Finish(session, succeeded=True))
    await reviewer.until(session, lambda state: state.closed)


async def test_of_two_racing_decisions_one_counts_and_the_other_is_told(team, cloud):
    team.worker()
    early, late = await team.reviewer("early"), await team.reviewer("late")
    session = await early.start("Pay\0 it")
    proposal = await late.proposal(session)
    results = await asyncio.gather(
        early.decide(session, proposal, approval_of(proposal)),
        late.decide(session, proposal, Denial("No.")),
        return_exceptions=True,
    )
    (decided,) = await early.events(session, e.Decided)
    (refusal,) = (result for result in results if isinstance(result, NotAllowed))
    assert results[decided.by.name == "early"] is refusal
    assert str(refusal).startswith(decided.by.name) and "first" in str(refusal)

    await early.desk.shut_down(keep=False)  # it stops nobody's sessions
    await finish(late, session)
    assert len(cloud.inputs) == (decided.by.name == "early") and not cloud.held
    assert late.state(session).started_by == "early"
    assert verify_journal(late.journal) == 1
    with pytest.raises(NotAllowed, match="has ended"):
        await late.desk.send(c.Pause(session))


async def test_claims_hand_overs_and_control_lapse_when_their_holder_goes_silent(team, cloud, monkeypatch):
    team.worker()
    holder, other = await team.reviewer("holder"), await team.reviewer("other")
    handed, controlled = await other.start(), await other.start()
    await holder.proposal(handed), await holder.proposal(controlled)

    with pytest.raises(NotAllowed, match="not one of the team's reviewers"):
        await other.desk.send(c.HandOver(handed, "worker-1"))
    await other.desk.send(c.HandOver(handed, "holder", "Check the amount."))
    assert other.state(handed).left_to_others == "Handed to holder"
    state = await holder.until(handed, lambda state: state.handed_over)
    assert (state.handed_over.note, state.left_to_others) == ("Check the amount.", "")

    holder.desk.claim(handed)
    await other.until(handed, lambda state: state.left_to_others == "With holder")
    other.desk.claim(handed)

    with pytest.raises(NotAllowed, match="Take control first"):
        await holder.desk.relay(controlled, Click(1, 1))
    await holder.desk.send(c.TakeControl(controlled))
    await holder.until(controlled, lambda state: state.control == "person")
    await holder.desk.relay(controlled, Click(5, 6))
    for command in (c.TakeControl, c.ReturnControl, c.LoseControl):
        with pytest.raises(NotAllowed, match="holder has control"):
            await other.desk.send(command(controlled))
    assert other.state(controlled).control == "colleague"
    with pytest.raises(NotAllowed):
        await other.desk.relay(controlled, Click(7, 8))
    assert not holder.state(handed).left_to_others

    holder.desk._following.cancel()  # as when the lid closes
    await other.until(controlled, lambda state: state.control == "paused")
    await other.until(handed, lambda state: not state.left_to_others)
    with pytest.raises(NotAllowed):
        await holder.desk.relay(controlled, Click(9, 9))
    assert [call.arguments["x"] for call in cloud.inputs] == [5]


async def test_a_rule_needs_two_approvers_who_did_not_start_the_task(team, cloud):
    team.rules = TWO
    team.worker()
    starter, first, second = [await team.reviewer(name) for name in ("starter", "first", "second")]
    session = await starter.start()
    proposal = await first.proposal(session)
    approve = c.Decide(session, proposal.id, approval_of(proposal))
    with pytest.raises(NotAllowed, match="You started this task"):
        await starter.desk.send(approve)
    await first.desk.send(approve)
    assert first.state(session).left_to_others == "Needs another approver"
    with pytest.raises(NotAllowed, match="A second person"):
        await first.desk.send(approve)
    with pytest.raises(NotAllowed, match="the same thing"):
        await second.desk.send(replace(approve, decision=Approval((Click(99, 99),))))
    assert not cloud.inputs and second.state(session).endorsed_by == "first"
    await second.desk.send(approve)
    await finish(second, session)
    assert [call.arguments["x"] for call in cloud.inputs] == [10]


async def test_a_rule_that_is_added_or_broken_after_a_step_was_shown_still_holds(team, cloud):
    team.worker()
    reviewer = await team.reviewer("first")
    for text in (TWO, "not toml ["):
        (team.folder / "worker-1" / "rules.toml").write_text("")
        session = await reviewer.start()
        await reviewer.proposal(session)
        (team.folder / "worker-1" / "rules.toml").write_text(text)
        await reviewer.approve(session)
        assert (await reviewer.proposal(session)).signoff.two_people
    assert not cloud.inputs


async def test_a_list_keeps_its_limit_and_its_computer_and_a_queued_session_can_be_cancelled(team, cloud):
    team.worker(command=("tests.support.team", "1"))
    reviewer = await team.reviewer("first")
    rows = [Row(TaskList("list", "a.csv", share_computer=True), line, f"key{line}") for line in range(3)]
    sessions = [await reviewer.start(row=row) for row in rows]
    await reviewer.proposal(sessions[0])
    beyond_the_limit = await reviewer.start()
    await reviewer.desk.send(c.Stop(beyond_the_limit))
    assert reviewer.state(beyond_the_limit).closed
    for session in sessions:
        await reviewer.approve(session)
        await finish(reviewer, session)
    assert len(cloud.checkouts) == len(cloud.checkins) == 1


async def test_an_order_that_a_worker_cannot_use_is_refused_and_harms_nothing(team, cloud):
    team.worker()
    reviewer = await team.reviewer("first")
    with pytest.raises(NotAllowed, match="no agent “nobody”"):
        await reviewer.start(profile="nobody")
    with pytest.raises(NotAllowed):
        await reviewer.practice("from-a-later-version")
    with pytest.raises(NotAllowed, match="no such session"):
        await reviewer.desk.send(c.Pause("0" * 12))
    session = await reviewer.start()
    with pytest.raises(NotAllowed):
        await reviewer.approve(session, shown_ms=2**62)
    await reviewer.approve(session)
    await finish(reviewer, session)
    assert len(cloud.inputs) == 1


async def test_with_no_worker_the_desk_says_so_and_leaves_nothing_waiting(team):
    reviewer = await team.reviewer("first", pace=Pace(tick=0.1, verdict=0.3))
    await eventually(lambda: reviewer.shifts[-1].problem == NO_WORKER)
    with pytest.raises(Unavailable, match="nothing was done"):
        await reviewer.start()
    assert reviewer.journal.database.run("SELECT FROM orders") == []
    viewer = await team.reviewer("auditor", "viewer")
    with pytest.raises(NotAllowed, match="may watch"):
        await viewer.start()
