"""A reviewer's command as the events that it stands for."""

import uuid
from collections.abc import Iterator

from msgspec.structs import replace

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.decisions import lacks_second_approver, require_fit
from handrail.domain.errors import NotAllowed
from handrail.domain.limits import require_short
from handrail.domain.proposal import Approval, Decider, Denial
from handrail.domain.session import Session
from handrail.review.grants import make_grant, offers


def events_for(command: c.Command, session: Session, by: str, now: float, *, team: bool) -> Iterator[e.Event]:
    held = round(now - session.control_since)
    if team:
        _require_fair(command, session, by)
    match command:
        case c.Decide(decision=Approval()) if not team and session.proposal and session.proposal.signoff:
            # Only a team's database can tell one person from another.
            raise NotAllowed(
                f"The rule “{session.proposal.signoff.rule}” needs another reviewer, and Handrail is not "
                "connected to a team. You can deny the step."
            )
        case c.HandOver():
            yield e.HandedOver(command.to, require_short(command.note.strip(), "The note"), by)
        case c.Decide():
            yield from _decision(command, session, by, now)
        case c.RevokeGrant():
            yield e.GrantRevoked(command.grant, by)
        case c.Pause():
            yield e.Paused(by)
        case c.Resume():
            yield e.Resumed(by)
        case c.Stop():
            yield e.Ended("stopped", by)
        case c.TakeControl():
            yield e.ControlRequested(by)
        case c.ReturnControl():
            yield e.ControlReturned(by, held, require_short(command.note.strip(), "The note"))
        case c.LoseControl():
            yield e.ControlLost(held)
        case c.Tell():
            if not command.text.strip():
                raise NotAllowed("Type a message first.")
            yield e.MessageSent(require_short(command.text.strip(), "The message"), by)
        case c.Judge():
            yield e.InputJudged(command.ran, by)
        case c.Continue():
            yield e.Continued(by)
        case c.KeepLonger():
            yield e.KeptLonger(by)
        case c.Finish():
            if session.need != "answer":
                raise NotAllowed("The agent has not finished yet.")
            yield e.Ended("succeeded" if command.succeeded else "failed", by)


def _require_fair(command: c.Command, session: Session, by: str) -> None:
    others = session.control in ("fencing", "person") and session.controller != by
    if others and isinstance(command, c.TakeControl | c.ReturnControl | c.LoseControl):
        raise NotAllowed(f"{session.controller} has control.")
    if isinstance(command, c.TakeControl) and session.spec.computer == "local":
        raise NotAllowed("A worker's local computer can be watched, but not controlled.")


def _decision(command: c.Decide, session: Session, by: str, now: float) -> Iterator[e.Event]:
    proposal, decision = session.proposal, command.decision
    if isinstance(decision, Denial):
        decision = Denial(require_short(decision.reason.strip(), "The reason"))
    if command.grant and not (
        proposal and isinstance(decision, Approval) and command.grant in offers(proposal)
    ):
        raise NotAllowed("That grant is not on offer for this step.")
    proposed = proposal.actions if proposal else ()
    edited = not isinstance(decision, Denial) and decision.actions != proposed[: len(decision.actions)]
    decided = e.Decided(command.proposal, decision, Decider("person", by), command.shown_ms, edited)
    if isinstance(decision, Approval) and lacks_second_approver(session):
        require_fit(session, decided)
        yield e.Endorsed(command.proposal, by, command.shown_ms)
        return
    yield decided
    if command.grant and proposal:
        grant = make_grant(command.grant, proposal, by, now, uuid.uuid4().hex)
        yield e.GrantMade(
            replace(grant, whole_list=grant.scope == "looking" and session.spec.row is not None)
        )
