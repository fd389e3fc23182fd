"""A scripted reviewer at the real engine, who notes each thing they do before and after doing it."""

import contextlib
import uuid

import msgspec

from handrail.cli.wiring.engine import Engine
from handrail.domain import commands
from handrail.domain.actions import Type
from handrail.domain.errors import JournalError
from handrail.domain.proposal import Approval, Denial
from tests.recovery import ledger
from tests.recovery.world import DENIED, EDITED, FLAGGED_DENIED, step_of
from tests.support.rig import Reviewer, approval_of

_MOST_DECISIONS = 100


def label(action):
    return ledger.label(msgspec.to_builtins(action))


async def supervise(home, timing, before_retry=lambda: None):
    """Start the session, or take it up where the last process left it, and see it through."""
    engine = Engine(home, timing)
    reviewer = Reviewer(engine.supervisor)
    try:
        await engine.supervisor.recover()
        await engine.supervisor.watch(reviewer.see)
        session = next(iter(reviewer.snapshots), None) or await _start(reviewer, before_retry)
        for _ in range(_MOST_DECISIONS):
            state = await reviewer.needs(session)
            if state.closed:
                return
            with contextlib.suppress(JournalError):  # the session shows it as an error
                await _attend(reviewer, state, before_retry)
        raise AssertionError(f"The session goes round in circles: {state}")
    finally:
        await engine.close()


async def _start(reviewer, before_retry):
    try:
        return await reviewer.start()
    except JournalError:
        before_retry()
        return await reviewer.start()


async def _attend(reviewer, state, before_retry):
    session, send = state.id, reviewer.desk.send
    match state.need:
        case "proposal":
            await _decide(reviewer, state)
        case "unknown":
            state = await reviewer.until(session, lambda now: now.doubt.after or now.failure)
            if not state.failure:
                doubted = label(state.doubt.intent.action)
                ran = doubted in {entry["input"] for entry in ledger.entries("landed")}
                await send(commands.Judge(session, ran))
                ledger.note("judged", input=doubted)
        case "question":
            answer = f"Account {uuid.uuid4().hex}"
            await send(commands.Tell(session, answer))
            ledger.note("told", text=answer)
        case "error":
            ledger.note("retried", failure=state.failure)
            before_retry()
            await send(commands.Continue(session))
        case "budget":
            await send(commands.Continue(session))
        case "answer":
            await send(commands.Finish(session, succeeded=True))


async def _decide(reviewer, state):
    proposal, step = state.proposal, step_of(state.step.calls[0].call_id)
    ledger.note("shown", step=proposal.step, calls=repr(state.step.calls), checks=repr(proposal.checks))
    if step in (DENIED, FLAGGED_DENIED):
        decision = Denial(f"Reason {uuid.uuid4().hex}")
    else:
        decision = approval_of(proposal)
        if step == EDITED:
            decision = Approval((Type(proposal.actions[0].text.replace("draft", "final")),))
        ledger.note("approving", inputs=list(map(label, decision.actions)), checks=decision.checks)
    await reviewer.decide(state.id, proposal, decision)
    ledger.note("decided", proposal=proposal.id, decision=repr(decision))
    if isinstance(decision, Denial):
        ledger.note("told", text=decision.reason)
