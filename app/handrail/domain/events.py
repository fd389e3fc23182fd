"""Everything that can happen in a session. The journal stores these, so names and fields are a format."""

from typing import Literal

from handrail.domain.actions import Action
from handrail.domain.assessment import Grant, Target
from handrail.domain.proposal import Call, Decider, Decision, Proposal
from handrail.domain.screen import Frame
from handrail.domain.spec import Budget, Lease, SessionSpec
from handrail.domain.value import Value

Outcome = Literal["succeeded", "failed", "stopped", "timed out", "computer lost"]


class _Event(Value, frozen=True, tag=True):
    pass


class Started(_Event, frozen=True):
    spec: SessionSpec
    budget: Budget
    by: str


class CheckoutBegun(_Event, frozen=True):
    key: str  # the idempotency key, recorded before it is used


class CheckedOut(_Event, frozen=True):
    lease: Lease


class Inherited(_Event, frozen=True):
    """The computer of an earlier row of the same task list is now this session's."""

    session_id: str
    key: str
    lease: Lease


class HandedOn(_Event, frozen=True):
    session_id: str
    left_behind: str = ""


class Opened(_Event, frozen=True):
    """The start page, if there is one, is open and the agent may begin."""


class CheckedIn(_Event, frozen=True):
    left_behind: str = ""  # why screenshots that were uploaded to the provider could not be deleted


class Observed(_Event, frozen=True):
    """The frame that goes to the model. It is blank if the reviewer refused a look."""

    frame: Frame


class Replied(_Event, frozen=True):
    checkpoint: str
    calls: tuple[Call, ...] = ()
    text: str = ""
    reasoning: str = ""
    tokens: int = 0
    heard: int = 0  # how many of the waiting notes the model had been given
    problem: str = ""  # why none of the calls can run


class ConversationLost(_Event, frozen=True):
    reason: str


class Proposed(_Event, frozen=True):
    proposal: Proposal


class Decided(_Event, frozen=True):
    proposal: str
    decision: Decision
    by: Decider
    shown_ms: int = 0  # how long the dialog showed it
    edited: bool = False  # kept, since masked or erased texts can no longer be compared


class Endorsed(_Event, frozen=True):
    """The first of two approvals, of the proposal as it stands with every safety check ticked."""

    proposal: str
    by: str
    shown_ms: int = 0


class Withdrawn(_Event, frozen=True):
    """What is left of an approved proposal did not run, and will be asked again."""

    reason: str
    screen_changed: bool = False


class InputIntended(_Event, frozen=True):
    action: Action
    target: Target | None = None
    secret: bool = False


class InputSent(_Event, frozen=True):
    output: str = ""  # a function's result


class InputFailed(_Event, frozen=True):
    """The computer refused the action, or the function raised."""

    reason: str


class InputUndelivered(_Event, frozen=True):
    """The action certainly never reached the computer."""

    reason: str


class InputUnknown(_Event, frozen=True):
    reason: str
    may_still_run: bool = False  # the worker that meant to send it may only be frozen


class LandedLate(_Event, frozen=True):
    """A worker reports that input ran, after a person had judged that it did not."""

    by: str


class DoubtShown(_Event, frozen=True):
    """The screen after input whose outcome is unknown."""

    frame: Frame


class InputJudged(_Event, frozen=True):
    ran: bool
    by: str


class Paused(_Event, frozen=True):
    by: str


class Resumed(_Event, frozen=True):
    by: str


class ControlRequested(_Event, frozen=True):
    by: str


class ControlTaken(_Event, frozen=True):
    """Nothing of the agent's is in flight any more, so the person gets the mouse."""


class ControlReturned(_Event, frozen=True):
    by: str
    seconds: int
    note: str = ""


class ControlLost(_Event, frozen=True):
    """The viewer or the app went away while a person had control."""

    seconds: int


class MessageSent(_Event, frozen=True):
    """A message to the agent. If it has asked the reviewer for something, this is the reply."""

    text: str
    by: str


class HandedOver(_Event, frozen=True):
    """To a colleague. The agent is not told."""

    to: str
    note: str
    by: str


class GrantMade(_Event, frozen=True):
    grant: Grant


class GrantRevoked(_Event, frozen=True):
    grant: str
    by: str


class BudgetReached(_Event, frozen=True):
    reason: str


class Failed(_Event, frozen=True):
    reason: str


class Continued(_Event, frozen=True):
    """Retry after a failure, or a new budget after the last was used up."""

    by: str


class GiveBackWarned(_Event, frozen=True):
    pass


class KeptLonger(_Event, frozen=True):
    by: str


class KeptForLater(_Event, frozen=True):
    """The app quit, and the reviewer chose to keep the computer."""

    by: str


class Recovered(_Event, frozen=True):
    pass


class PracticeScored(_Event, frozen=True):
    succeeded: bool
    summary: str
    caught: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()


class Redacted(_Event, frozen=True):
    """Secrets were masked in earlier texts. Each pair is a text's old hash and its new one."""

    hashes: tuple[tuple[str, str], ...] = ()


class Erased(_Event, frozen=True):
    """The session's frames, attachments and free text were removed."""

    by: str = ""  # empty when the retention setting did it


class Ended(_Event, frozen=True):
    outcome: Outcome
    by: str = ""  # empty when no person chose it
    reason: str = ""


Event = (
    Started | CheckoutBegun | CheckedOut | Inherited | HandedOn | Opened | CheckedIn
    | Observed | Replied | ConversationLost
    | Proposed | Endorsed | Decided | Withdrawn | LandedLate | HandedOver
    | InputIntended | InputSent | InputFailed | InputUndelivered | InputUnknown | DoubtShown | InputJudged
    | Paused | Resumed | ControlRequested | ControlTaken | ControlReturned | ControlLost
    | MessageSent | GrantMade | GrantRevoked | BudgetReached | Failed | Continued
    | GiveBackWarned | KeptLonger | KeptForLater | Recovered | PracticeScored | Redacted | Erased | Ended
)  # fmt: skip


class Record(Value, frozen=True):
    """An event in its place in a session's chain."""

    seq: int  # from 1
    at: float  # seconds since the epoch
    event: Event
