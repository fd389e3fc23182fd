"""A session's events as the lines that a reviewer reads."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain.actions import Action, AskQuestion, AskTakeover
from handrail.domain.assessment import Assessment
from handrail.domain.proposal import Approval, Denial, Proposal
from handrail.domain.screen import Frame
from handrail.domain.value import Value
from handrail.domain.wording import grant_name, sentence

Kind = Literal[
    "note", "reasoning", "agent", "message", "approved", "denied", "action", "control", "problem", "end"
]

Assessed = tuple[Action, Assessment]


class Entry(Value, frozen=True):
    kind: Kind
    at: float
    step: int
    text: str
    detail: str = ""
    frame: Frame | None = None  # the screen that was shown for this
    decided: tuple[Assessed, ...] = ()  # what was approved or denied on it


def summary(decided: tuple[Assessed, ...]) -> str:
    return "; ".join(sentence(action, found.target, secret=found.secret) for action, found in decided)


def _decided(proposal: Proposal, event: e.Decided) -> tuple[Assessed, ...]:
    """After an edit, the targets that were found may not be the ones that were hit."""
    actions = event.decision.actions if isinstance(event.decision, Approval) else proposal.actions
    return tuple(
        (action, replace(found, target=None) if event.edited else found)
        for action, found in zip(actions, proposal.assessments, strict=False)  # one step approves fewer
        if action is not None
    )


def _requests(event: e.Replied) -> Iterator[tuple[Kind, str, str]]:
    for action in (action for call in event.calls for action in call.actions):
        if isinstance(action, AskQuestion):
            yield "agent", action.question, "A question for the reviewer"
        elif isinstance(action, AskTakeover):
            yield "agent", action.reason, "Asks the reviewer to take control"


class Timeline:
    """Feed it a session's records in order."""

    def __init__(self) -> None:
        self._step = 0
        self._proposal: Proposal | None = None
        self._intended = ""

    def add(self, record: e.Record) -> list[Entry]:
        event = record.event
        if isinstance(event, e.Replied):
            self._step += bool(event.calls)
        elif isinstance(event, e.Proposed):
            self._proposal = event.proposal
        elif isinstance(event, e.InputIntended):
            self._intended = sentence(event.action, event.target, secret=event.secret)
        proposal = self._proposal
        frame, decided = (
            (proposal.frame, _decided(proposal, event))
            if proposal and isinstance(event, e.Decided)
            else (None, ())
        )
        return [
            Entry(kind, record.at, self._step, text, detail, frame, decided)
            for kind, text, detail in self._lines(event)
            if text
        ]

    def _lines(self, event: e.Event) -> list[tuple[Kind, str, str]]:
        match event:
            case e.Started():
                return [("note", f"Started by {event.by}", "")]
            case e.Replied():
                refusal = event.problem and "Refused: the agent's request cannot be run"
                return [
                    ("reasoning", event.reasoning, ""),
                    ("agent", event.text, ""),
                    *(() if event.problem else _requests(event)),
                    ("problem", refusal, event.problem),
                ]
            case e.Decided():
                return [self._decision(event)]
            case e.Endorsed():
                return [("approved", f"Approved by {event.by}, the first of two", "")]
            case e.HandedOver():
                return [("control", f"{event.by} handed this over to {event.to}", event.note)]
            case e.LandedLate():
                return [("problem", f"The action in doubt ran after all, says {event.by}", "")]
            case e.InputSent():
                return [("action", self._intended, event.output)]
            case e.InputFailed():
                return [("problem", f"Failed: {self._intended}", event.reason)]
            case e.InputUndelivered():
                return [("problem", f"Did not run: {self._intended}", event.reason)]
            case e.InputUnknown():
                may = "May still run" if event.may_still_run else "May have run"
                return [("problem", f"{may}: {self._intended}", event.reason)]
            case e.InputJudged():
                return [("control", f"{event.by} saw that it {'ran' if event.ran else 'did not run'}", "")]
            case e.Withdrawn():
                return [("note", "Asked again", event.reason)]
            case e.Paused():
                return [("control", f"Paused by {event.by}", "")]
            case e.Resumed():
                return [("control", f"Resumed by {event.by}", "")]
            case e.ControlRequested():
                return [("control", f"{event.by} took control", "")]
            case e.ControlReturned():
                return [("control", f"{event.by} handed back after {event.seconds} s", event.note)]
            case e.ControlLost():
                return [("control", f"Control was lost after {event.seconds} s; the agent is paused", "")]
            case e.MessageSent():
                return [("message", event.text, f"From {event.by}")]
            case e.GrantMade():
                return [("control", f"Not asking about {grant_name(event.grant)}", "")]
            case e.GrantRevoked():
                return [("control", f"{event.by} revoked a grant", "")]
            case e.BudgetReached() | e.Failed() | e.ConversationLost():
                return [("problem", event.reason, "")]
            case e.Continued():
                return [("control", f"{event.by} chose to go on", "")]
            case e.GiveBackWarned():
                return [("problem", "Nobody has answered, so the computer will soon be given back", "")]
            case e.KeptLonger() | e.KeptForLater():
                return [("control", f"{event.by} kept the computer", "")]
            case e.Recovered():
                return [("note", "Restored after a restart", "")]
            case e.Erased():
                return [("note", f"Content erased by {event.by or 'the retention setting'}", "")]
            case e.Ended():
                by = event.by and f" ({event.by})"
                return [("end", event.outcome.capitalize() + by, event.reason)]
            case e.Inherited():
                return [("note", "Took over the computer of an earlier row", "")]
            case e.HandedOn():
                return [
                    ("note", "The computer went on to the next row", ""),
                    ("problem", event.left_behind, ""),
                ]
            case e.CheckedIn():
                return [("note", "The computer was given back", ""), ("problem", event.left_behind, "")]
        return []

    def _decision(self, event: e.Decided) -> tuple[Kind, str, str]:
        assert self._proposal
        by = event.by.name if event.by.kind == "person" else f"{event.by.kind}: {event.by.name}"
        match event.decision:
            case Denial(reason):
                asked = summary(_decided(self._proposal, event))
                return "denied", f"Denied by {by}" + (reason and f": {reason}"), asked
            case Approval(checks=checks):
                verb = "Edited and approved" if event.edited else "Approved"
                ticked = f"{len(checks)} safety {'check' if len(checks) == 1 else 'checks'} acknowledged"
                return "approved", f"{verb} by {by}", ticked if checks else ""
