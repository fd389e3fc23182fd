"""A session's state. It is always the fold of its events (see `fold`), and does not grow with them."""

from typing import Literal

from handrail.domain.actions import Action, Ask, AskQuestion
from handrail.domain.assessment import Grant, TypedValue
from handrail.domain.events import HandedOver, InputIntended, Outcome, PracticeScored, Withdrawn
from handrail.domain.proposal import Call, Decider, Proposal, SafetyCheck
from handrail.domain.screen import Frame
from handrail.domain.spec import Budget, Lease, SessionSpec
from handrail.domain.tables import Control, LeaseState, ProposalState
from handrail.domain.value import Value

Need = Literal["proposal", "unknown", "question", "takeover", "answer", "error", "budget"]


class Result(Value, frozen=True):
    ran: bool
    output: str = ""
    secret: bool = False


class Step(Value, frozen=True):
    """One model reply, and how far through its actions the session is."""

    number: int
    at: float
    calls: tuple[Call, ...] = ()
    text: str = ""  # what the agent said; with no calls, its answer
    plan: tuple[Action | None, ...] = ()  # the actions as edited; None for one dropped
    results: tuple[Result, ...] = ()
    cut_short: bool = False  # denied, withdrawn, invalid or failed part-way
    ticked: tuple[str, ...] = ()  # the safety checks that a person acknowledged

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(action for call in self.calls for action in call.actions)

    @property
    def remaining(self) -> tuple[Action, ...]:
        return tuple(action for action in self.plan[len(self.results) :] if action is not None)

    @property
    def checks(self) -> tuple[SafetyCheck, ...]:
        return tuple(check for call in self.calls for check in call.checks)


class Doubt(Value, frozen=True):
    """Input that may have run."""

    intent: InputIntended
    reason: str
    before: Frame
    after: Frame | None = None
    may_still_run: bool = False


class Usage(Value, frozen=True):
    steps: int = 0
    tokens: int = 0
    at: float = 0


class Session(Value, frozen=True):
    id: str
    spec: SessionSpec
    started_at: float
    started_by: str = ""
    seq: int = 0

    lease_state: LeaseState = "none"
    lease_key: str = ""
    lease: Lease | None = None
    held_since: float | None = None
    inherited_from: str = ""
    opened: bool = False

    control: Control = "agent"
    control_since: float = 0
    controller: str = ""  # who last asked for control
    handed_over: HandedOver | None = None
    left_to_others: str = ""  # set by a team's desk, never by the fold: why this reviewer's queue skips it

    step: Step | None = None
    proposal_state: ProposalState = "none"
    proposal: Proposal | None = None  # the step's latest, whatever has become of it
    proposed_at: float = 0
    approved: tuple[int, ...] = ()  # which of its actions are approved and yet to run
    endorsed_by: str = ""  # the first of its two approvers
    decider: Decider | None = None
    withdrawn: Withdrawn | None = None
    intent: InputIntended | None = None
    doubt: Doubt | None = None

    checkpoint: str = ""  # empty: the agent's next turn starts a conversation
    observed: Frame | None = None  # set while it still shows what the last input left
    look_refused: bool = False
    notes: tuple[str, ...] = ()  # what the agent has not been told yet
    refusals: int = 0  # replies in a row that were invalid or denied by a rule

    grants: tuple[Grant, ...] = ()  # expired ones too
    sites: tuple[str, ...] = ()  # where input has been sent
    recent: tuple[Action, ...] = ()  # the last few actions that ran
    typed: tuple[TypedValue, ...] = ()

    steps: int = 0
    tokens: int = 0
    budget: Budget = Budget()
    budget_from: Usage = Usage()
    over_budget: str = ""
    failure: str = ""

    idle_since: float = 0  # the last event that counts as activity
    warned_at: float | None = None  # that the computer is about to be given back
    score: PracticeScored | None = None
    outcome: Outcome | None = None
    end_reason: str = ""
    ended_at: float | None = None

    @property
    def holds_computer(self) -> bool:
        return self.lease_state in ("checking out", "ready")

    @property
    def closed(self) -> bool:
        return self.outcome is not None and not self.holds_computer

    @property
    def may_act(self) -> bool:
        return self.control == "agent" and self.outcome is None and not self.failure

    @property
    def ask(self) -> Ask | None:
        """The agent's question or request for help, once its turn in the step has come."""
        remaining = self.step.remaining if self.step and self.proposal_state == "none" else ()
        return remaining[0] if remaining and isinstance(remaining[0], Ask) else None

    @property
    def need(self) -> Need | None:
        """What a person has to deal with before the session can go on."""
        if self.closed:
            return None
        if self.failure:
            return "error"
        if self.outcome or self.control in ("fencing", "person", "colleague"):
            return None
        if self.doubt:
            return "unknown"
        if self.over_budget:
            return "budget"
        if self.proposal_state == "pending":
            return "proposal"
        if ask := self.ask:
            return "question" if isinstance(ask, AskQuestion) else "takeover"
        if self.step and not self.step.calls and not self.notes:
            return "answer"
        return None

    @property
    def waiting_since(self) -> float:
        """The queue's order. A step that is asked again keeps its place."""
        return self.step.at if self.step and self.need == "proposal" else self.idle_since

    @property
    def status(self) -> str:
        if self.outcome:
            return self.outcome
        if self.failure:
            return "error"
        if self.control != "agent":
            return "paused" if self.control == "paused" else "in control"
        if self.need:
            return "done" if self.need == "answer" else "waiting"
        if self.spec.row and self.lease_state == "none":
            return "queued"
        if not self.opened:
            return "starting"
        return "thinking" if self.proposal_state == "none" else "acting"
