"""What History and Oversight look things up in. All of it follows from the events, so it can be checked."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, get_args

import msgspec

from handrail.domain import actions as a
from handrail.domain import events as e
from handrail.domain.archive import ERASED
from handrail.domain.assessment import Risk
from handrail.domain.fold import apply, fold
from handrail.domain.proposal import Approval, Decider, Denial
from handrail.domain.session import Session
from handrail.journal.chain import valid

Row = dict[str, Any]

MERGED = 0  # stands for the event's number once a closed session's words are in one row
_MOST_NAMES = 500


def split(text: str) -> list[str]:
    return valid(text).casefold().replace("\0", " ").split()  # PostgreSQL's text cannot hold a NUL


def joined(texts: Iterable[str]) -> str:
    text = " ".join(texts)
    return text and " ".join(sorted(set(split(text))))


def searchable(event: e.Event) -> list[str]:
    """The texts that a search finds. Typed text counts only once it is known not to be a secret."""
    match event:
        case e.Started(spec):
            details = [value for _, value in spec.row.details] if spec.row else []
            return [spec.task, spec.url, spec.row.task_list.name if spec.row else "", *details]
        case e.Proposed(proposal):
            found = [proposal.place.site, proposal.place.title]
            found += [check.message or "" for check in proposal.checks]
            for action, assessment in zip(proposal.actions, proposal.assessments, strict=False):
                found += [*assessment.reasons, assessment.target.name if assessment.target else ""]
                found += [] if assessment.secret else _said_by(action)
            return found
        case e.InputIntended(action, secret=False) if isinstance(action, a.Type):
            return [action.text]
        case e.Replied():
            asks = (action for call in event.calls for action in call.actions if isinstance(action, a.Ask))
            return [event.text, *(text for ask in asks for text in _said_by(ask))]
        case e.MessageSent(text=text) | e.ControlReturned(note=text) | e.Decided(decision=Denial(text)):
            return [text]
        case e.Failed(reason=text) | e.Ended(reason=text) | e.HandedOver(note=text):
            return [text]
    return []


def _said_by(action: a.Action) -> list[str]:
    match action:
        case a.Type(text) | a.CallFunction(text) | a.AskQuestion(text) | a.AskTakeover(text):
            return [text]
    return []


def listed(name: str) -> str:
    """A name as it stands in a column that lists names."""
    return json.dumps(valid(name))


def _with(names: str, name: str) -> str:
    known = msgspec.json.decode(names) if name else []
    if not name or valid(name) in known or len(known) >= _MOST_NAMES:
        return names
    return json.dumps([*known, valid(name)])


def _storable(text: str) -> str:
    return valid(text).replace("\0", "\ufffd")


def _person(event: e.Event) -> str:
    if isinstance(event, e.Decided):
        return event.by.name if event.by.kind == "person" else ""
    return getattr(event, "by", "")


def changes(row: Mapping[Any, Any] | None, session: Session, record: e.Record) -> Row:
    """What a record changes in its session's row. `session` is the state that it leads to."""
    event = record.event
    if isinstance(event, e.Erased):
        return erased(record)
    changed: Row = {"seq": record.seq, "status": session.status, "steps": session.steps}
    if row is None:
        spec = session.spec
        row = changed = changed | {
            "id": session.id, "task": _storable(spec.task), "computer": spec.computer,
            "practice": bool(spec.practice), "started_at": record.at, "closed_at": None, "held_since": None,
            "risk": "safe", "reviewers": "[]", "sites": "[]", "erased": False,
        }  # fmt: skip
    if session.closed and row["closed_at"] is None:
        changed["closed_at"] = record.at
    if session.held_since != row["held_since"]:
        changed["held_since"] = session.held_since
    if person := _person(event):
        changed["reviewers"] = _with(row["reviewers"], person)
    if isinstance(event, e.Proposed):
        risks = (row["risk"], *(found.risk for found in event.proposal.assessments))
        changed["risk"] = max(risks, key=get_args(Risk).index)
        changed["sites"] = _with(row["sites"], event.proposal.place.site)
    return changed


def erased(record: e.Record) -> Row:
    return {"seq": record.seq, "task": ERASED, "sites": "[]", "erased": True}


def verdict(event: e.Decided) -> Literal["approved", "edited", "denied"]:
    return "denied" if isinstance(event.decision, Denial) else "edited" if event.edited else "approved"


def as_decided(session: Session, event: e.Event) -> e.Decided | None:
    """The first of two approvals is a decision that someone answers for, too."""
    if isinstance(event, e.Endorsed) and (proposal := session.proposal):
        approval = Approval(proposal.actions, tuple(check.id for check in proposal.checks))
        return e.Decided(event.proposal, approval, Decider("person", event.by), event.shown_ms)
    return event if isinstance(event, e.Decided) else None


def decision(session: Session, record: e.Record) -> Row | None:
    event = as_decided(session, record.event)
    if not (event and session.proposal):
        return None
    return {
        "session": session.id,
        "seq": record.seq,
        "at": record.at,
        "step": session.proposal.step,
        "reviewer": _storable(_person(event)),
        "by_person": event.by.kind == "person",
        "verdict": verdict(event),
        "high_risk": session.proposal.high_risk,
        "shown": event.shown_ms / 1000,
        "waited": max(record.at - session.proposed_at, 0.0),
    }


def states(session: str, records: Iterable[e.Record]) -> Iterator[tuple[Session, e.Record]]:
    """Each record with the state that it leads to."""
    state = None
    for record in records:
        state = apply(state, record) if state else fold(session, [record])
        yield state, record


class Index:
    """All that the index should hold for one session."""

    def __init__(self, session: str, records: Iterable[e.Record]) -> None:
        self.row: Row = {}
        self.decisions: list[Row] = []
        self.words: dict[int, str] = {}
        for state, record in states(session, records):
            self.row |= changes(self.row or None, state, record)
            if decided := decision(state, record):
                self.decisions.append(decided)
            if text := joined(searchable(record.event)):
                self.words[record.seq] = text
        if self.row["erased"]:
            self.words = {}
        elif self.row["closed_at"] is not None:
            self.words = {MERGED: joined(self.words.values())}
