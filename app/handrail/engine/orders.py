"""A reviewer's command as the events that it stands for."""

import uuid
from collections.abc import Iterator

from msgspec.structs import replace

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.errors import NotAllowed
from handrail.domain.limits import require_short
from handrail.domain.proposal import Approval, Decider, Denial
from handrail.domain.session import Session
from handrail.review.grants import make_grant, offers


def events_for(command: c.Command, session: Session, by: str, now: float) -> Iterator[e.Event]:
    held = round(now - session.control_since)
    match command:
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


def _decision(command: c.Decide, session: Session, by: str, now: float) -> Iterator[e.Event]:
    proposal, decision = session.proposal, command.decision
    if isinstance(decision, Denial):
        decision = Denial(require_short(decision.reason.strip(), "The reason"))
    if command.grant and not (
        proposal and isinstance(decision, Approval) and command.grant in offers(proposal)
    ):
        raise NotAllowed("That grant is not on offer for this step.")
    yield e.Decided(command.proposal, decision, Decider("person", by), command.shown_ms)
    if command.grant and proposal:
        grant = make_grant(command.grant, proposal, by, now, uuid.uuid4().hex)
        yield e.GrantMade(
            replace(grant, whole_list=grant.scope == "looking" and session.spec.row is not None)
        )
