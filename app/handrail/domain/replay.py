"""A session's events as scenes to step through: one for each proposal, and for each reply without one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from handrail.domain import events as e
from handrail.domain.fold import apply, fold
from handrail.domain.proposal import Denial, Proposal
from handrail.domain.screen import Frame
from handrail.domain.session import Session
from handrail.domain.timeline import Entry, Timeline
from handrail.domain.value import Value

Flag = Literal["denied", "edited", "control", "warning"]


class Fate(Value, frozen=True):
    """What became of an action that was approved."""

    kind: Literal["sending", "ran", "failed", "undelivered", "unknown"]
    detail: str = ""  # a function's result, or what went wrong


@dataclass
class Scene:
    at: float
    frame: Frame | None = None  # the one shown with the proposal, or else the latest
    after: Frame | None = None  # the next that was recorded
    proposal: Proposal | None = None
    decided: e.Decided | None = None
    endorsed: e.Endorsed | None = None  # the first of two approvals
    waited: float = 0  # seconds from the proposal to the decision
    fates: dict[int, Fate] = field(default_factory=dict)  # by the action's place in the proposal
    earlier: list[Entry] = field(default_factory=list)  # before the proposal
    later: list[Entry] = field(default_factory=list)
    taken_over: bool = False

    @property
    def flag(self) -> Flag | None:
        """The first reason for someone who is skimming to stop here."""
        if self.decided and isinstance(self.decided.decision, Denial):
            return "denied"
        if self.decided and self.decided.edited:
            return "edited"
        if self.taken_over:
            return "control"
        proposal = self.proposal
        warned = proposal and (proposal.high_risk or proposal.checks or proposal.why_again)
        return "warning" if warned or any(fate.kind != "ran" for fate in self.fates.values()) else None


class Replay(NamedTuple):
    session: Session
    scenes: list[Scene]  # at least one
    erased: Entry | None

    def scene_of(self, step: int) -> int:
        """The place of the step's first proposal."""
        places = (n for n, scene in enumerate(self.scenes) if scene.proposal and scene.proposal.step >= step)
        return next(places, 0)


def _fate(event: e.Event) -> Fate | None:
    match event:
        case e.InputIntended():
            return Fate("sending")
        case e.InputSent():
            return Fate("ran", event.output)
        case e.InputFailed():
            return Fate("failed", event.reason)
        case e.InputUndelivered():
            return Fate("undelivered", event.reason)
        case e.InputUnknown():
            return Fate("unknown", event.reason)
    return None


def _screen_in(event: e.Event, session: Session) -> Frame | None:
    match event:
        case e.Proposed():
            return event.proposal.frame
        case e.Observed() if session.look_refused:  # the model was given a blank
            return None
        case e.Observed() | e.DoubtShown():
            return event.frame
    return None


def replay(session_id: str, records: Sequence[e.Record]) -> Replay:
    session, timeline = fold(session_id, records[:1]), Timeline()
    scene = Scene(records[0].at, earlier=timeline.add(records[0]))
    scenes, replied = [scene], False
    awaiting: list[Scene] = []  # those with no frame after them yet
    latest: Frame | None = None
    erased: Entry | None = None
    for record in records[1:]:
        before, session, event = session, apply(session, record), record.event
        entries = timeline.add(record)
        if frame := _screen_in(event, session):
            latest = frame
            while awaiting:
                awaiting.pop().after = frame
        if (isinstance(event, e.Replied) and replied) or (isinstance(event, e.Proposed) and scene.proposal):
            scene = Scene(record.at)
            scenes.append(scene)
        if isinstance(event, e.Replied | e.Proposed):
            replied, scene.at, scene.frame, scene.after = True, record.at, latest, None
            awaiting.append(scene)
        scene.taken_over |= isinstance(event, e.ControlTaken)
        if isinstance(event, e.Endorsed):
            scene.endorsed = event
        if isinstance(event, e.Proposed):
            scene.proposal = event.proposal
        elif isinstance(event, e.Decided):
            scene.decided, scene.waited = event, max(record.at - scene.at, 0)
        elif fate := _fate(event):
            scene.fates[before.approved[0]] = fate
        elif isinstance(event, e.Erased):
            erased = entries[0]
        else:
            (scene.later if scene.proposal else scene.earlier).extend(entries)
    return Replay(session, scenes, erased)
