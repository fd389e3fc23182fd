"""A session's state from its events. Live running, recovery and history all use this one fold."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain import steps, tables
from handrail.domain.actions import AskTakeover, Look, Type
from handrail.domain.assessment import TypedValue
from handrail.domain.errors import JournalError, NotAllowed
from handrail.domain.proposal import Denial
from handrail.domain.session import Doubt, Result, Session, Step, Usage
from handrail.domain.wording import MASK

Changes = dict[str, Any]

_RECENT_ACTIONS = 12
_TYPED_VALUES = 50
_SITES = 200
# These neither show that someone is attending to the session nor move it in the queue.
_NOT_ACTIVITY = (e.GiveBackWarned, e.Recovered, e.DoubtShown, e.Redacted, e.Erased)
_AFTER_THE_END = (
    e.CheckedIn, e.HandedOn, e.InputSent, e.InputFailed, e.InputUndelivered, e.InputUnknown,
    e.LandedLate, e.Failed, e.Continued, e.Recovered, e.Redacted, e.Erased,
)  # fmt: skip


def fold(session_id: str, records: Iterable[e.Record]) -> Session:
    first, *rest = records
    if not isinstance(first.event, e.Started):
        raise JournalError(f"The record of session {session_id} does not begin with its start.")
    begun = Session(
        id=session_id,
        spec=first.event.spec,
        started_at=first.at,
        started_by=first.event.by,
        seq=first.seq,
        budget=first.event.budget,
        idle_since=first.at,
    )
    return reduce(apply, rest, begun)


def apply(session: Session, record: e.Record) -> Session:
    """Raises `NotAllowed` for an event that does not fit, so nothing impossible is ever journalled."""
    event = record.event
    if session.outcome and not isinstance(event, _AFTER_THE_END):
        raise NotAllowed("This session has ended.")
    changes: Changes = {
        "seq": record.seq,
        "lease_state": tables.after(tables.LEASE, session.lease_state, event),
        "control": tables.after(tables.CONTROL, session.control, event),
        "proposal_state": tables.after(tables.PROPOSAL, session.proposal_state, event),
    }
    if changes["control"] != session.control:
        changes |= {"control_since": record.at, "observed": None}
    if not isinstance(event, _NOT_ACTIVITY):
        changes |= {"idle_since": record.at, "warned_at": None}
    moved = replace(session, **changes | _of_session(session, record) | _of_step(session, record))
    used_up = moved.proposal_state == "decided" and not moved.approved
    return replace(moved, proposal_state="none") if used_up else moved


def _of_session(session: Session, record: e.Record) -> Changes:
    match event := record.event:
        case e.CheckoutBegun():
            return {"lease_key": event.key}
        case e.CheckedOut():
            return {"lease": event.lease, "held_since": record.at}
        case e.Inherited():
            held = {"lease_key": event.key, "lease": event.lease, "held_since": record.at}
            return held | {"inherited_from": event.session_id}
        case e.Opened():
            return {"opened": True, "budget_from": Usage(at=record.at)}
        case e.CheckedIn() | e.HandedOn():
            return {"failure": ""}
        case e.GrantMade():
            live = (grant for grant in session.grants if grant.expires_at > record.at)
            return {"grants": (*live, event.grant)}
        case e.GrantRevoked():
            return {"grants": tuple(grant for grant in session.grants if grant.id != event.grant)}
        case e.ControlRequested():
            return {"controller": event.by}
        case e.HandedOver():
            return {"handed_over": event}
        case e.BudgetReached():
            return {"over_budget": event.reason}
        case e.Failed():
            return {"failure": event.reason}
        case e.Continued() if session.failure:
            return {"failure": "", "refusals": 0, "observed": None}
        case e.Continued() if session.over_budget:
            return {"over_budget": "", "budget_from": Usage(session.steps, session.tokens, record.at)}
        case e.Continued():
            raise NotAllowed("There is nothing to retry.")
        case e.Recovered():
            return {"failure": "", "observed": None, "warned_at": None}
        case e.GiveBackWarned():
            return {"warned_at": record.at}
        case e.PracticeScored():
            return {"score": event}
        case e.Ended():
            return {
                "outcome": event.outcome,
                "end_reason": event.reason,
                "ended_at": record.at,
                "failure": "",
                "control": "agent",
                "grants": (),
            }
    return {}


def _of_step(session: Session, record: e.Record) -> Changes:
    match event := record.event:
        case e.Observed():
            return {"observed": event.frame}
        case e.Replied():
            return _replied(session, event, record.at)
        case e.ConversationLost():
            return {"checkpoint": "", "step": None}
        case e.Proposed():
            return {
                "proposal": event.proposal,
                "proposed_at": record.at,
                "withdrawn": None,
                "endorsed_by": "",
            }
        case e.Endorsed():
            return {"endorsed_by": event.by}
        case e.Decided():
            return _decided(session, event)
        case e.Withdrawn():
            return {"withdrawn": event, "approved": ()}
        case e.InputIntended():
            return {"intent": event}
        case e.InputSent():
            return _ran(session, event.output)
        case e.InputFailed():
            return {"intent": None} | _abandon(session, f"An action failed: {event.reason}")
        case e.InputUndelivered():
            return {"intent": None, "withdrawn": e.Withdrawn(event.reason), "approved": ()}
        case e.InputUnknown():
            assert session.intent and session.proposal
            doubt = Doubt(session.intent, event.reason, session.proposal.frame, None, event.may_still_run)
            return {"doubt": doubt}
        case e.LandedLate():
            told = _tell(session, "An action that was thought not to have run did run, late.")
            return told | {"control": "paused" if session.control == "agent" else session.control}
        case e.DoubtShown() if session.doubt:
            return {"doubt": replace(session.doubt, after=event.frame)}
        case e.InputJudged():
            judged = (
                replace(session, **_ran(session, "It ran, but its result was lost."))
                if event.ran
                else session
            )
            verdict = "ran" if event.ran else "did not run"
            why = f"The last action's outcome was unknown. The reviewer looked and says that it {verdict}."
            return {"doubt": None, "intent": None, "typed": judged.typed} | _abandon(judged, why)
        case e.ControlTaken():
            return _control_taken(session)
        case e.ControlReturned():
            said = event.note and f" They say: {event.note}"
            return _tell(session, f"The reviewer used the computer and has handed it back.{said}")
        case e.ControlLost():
            return _tell(session, "The reviewer may have used the computer, so the screen may have changed.")
        case e.MessageSent() if session.step and session.ask:
            return {"step": steps.advanced(session.step, Result(True, f"The reviewer says: {event.text}"))}
        case e.MessageSent():
            return _tell(session, f"The reviewer says: {event.text}")
    return {}


def _tell(session: Session, note: str) -> Changes:
    return {"notes": (*session.notes, note)}


def _abandon(session: Session, why: str) -> Changes:
    assert session.step
    return {"step": steps.abandoned(session.step, why), "approved": (), **_tell(session, why)}


def _replied(session: Session, event: e.Replied, at: float) -> Changes:
    number = session.steps + bool(event.calls)
    plan = tuple(action for call in event.calls for action in call.actions)
    changes: Changes = {
        "step": Step(number, at, event.calls, event.text, plan),
        "steps": number,
        "tokens": session.tokens + event.tokens,
        "checkpoint": event.checkpoint,
        "notes": session.notes[event.heard :],
        "proposal": None,
        "withdrawn": None,
        "observed": None,
    }
    if event.problem:
        refused = _abandon(replace(session, **changes), f"Nothing was run. {event.problem}")
        changes |= refused | {"refusals": session.refusals + 1}
    return changes


def _decided(session: Session, event: e.Decided) -> Changes:
    assert session.step and session.proposal
    decision, by_person = event.decision, event.by.kind == "person"
    if isinstance(decision, Denial):
        who = "The reviewer" if by_person else f"The rule “{event.by.name}”"
        reason = decision.reason and f" Reason: {decision.reason}"
        only_looking = all(isinstance(action, Look) for action in session.proposal.actions)
        return _abandon(session, f"{who} denied this step, and it was not run.{reason}") | {
            "look_refused": only_looking or session.look_refused,
            "refusals": 0 if by_person else session.refusals + 1,
        }
    approved = tuple(index for index, action in enumerate(decision.actions) if action is not None)
    step = replace(steps.edited(session.step, decision.actions), ticked=decision.checks if by_person else ())
    return {
        "step": step,
        "approved": approved,
        "decider": event.by,
        "look_refused": session.look_refused and not approved,
        "refusals": 0,
    }


def _ran(session: Session, output: str) -> Changes:
    step, intent, proposal = session.step, session.intent, session.proposal
    assert step and intent and proposal and session.decider
    typed = () if proposal.assessments[session.approved[0]].risk == "high" else session.typed
    if isinstance(intent.action, Type):
        field = intent.target.name if intent.target else ""
        text = MASK if intent.secret else intent.action.text
        typed = (*typed, TypedValue(field, text, seen=session.decider.kind == "person"))[-_TYPED_VALUES:]
    site = proposal.place.site
    new_site = site and site not in session.sites and not isinstance(intent.action, Look)
    return {
        "step": steps.advanced(step, Result(True, output, intent.secret)),
        "approved": session.approved[1:],
        "intent": None,
        "typed": typed,
        "recent": (*session.recent, intent.action)[-_RECENT_ACTIONS:],
        "sites": (*session.sites, site)[-_SITES:] if new_site else session.sites,
    }


def _control_taken(session: Session) -> Changes:
    # A person may have moved the focus, so what the agent last clicked says nothing about it any more.
    changes: Changes = {"recent": ()}
    if not session.step or session.doubt:
        return changes
    if isinstance(session.ask, AskTakeover):
        done = steps.advanced(session.step, Result(True, "The reviewer took control, then handed it back."))
        session = replace(session, step=done)
        changes["step"] = done
    if session.step and session.step.remaining:
        changes |= _abandon(session, "The reviewer took control, so the rest of this step was withdrawn.")
    return changes
