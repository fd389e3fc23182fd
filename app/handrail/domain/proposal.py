"""A model's calls, what is put to the reviewer, and what they decide."""

from typing import Literal

from handrail.domain.actions import Action
from handrail.domain.assessment import Assessment, Place, TypedValue
from handrail.domain.screen import Box, Frame
from handrail.domain.value import Value


class SafetyCheck(Value, frozen=True):
    id: str
    code: str | None = None
    message: str | None = None


class Call(Value, frozen=True):
    """One computer call, or one function call (which has exactly one action)."""

    id: str  # the framework's request id
    call_id: str
    actions: tuple[Action, ...] = ()  # empty if the call could not be parsed
    checks: tuple[SafetyCheck, ...] = ()
    function: bool = False


class Change(Value, frozen=True):
    """How the screen differs from the one that was approved."""

    before: Frame
    boxes: tuple[Box, ...]


class Signoff(Value, frozen=True):
    """Who must approve, when a rule wants more than any one reviewer."""

    rule: str
    two_people: bool = False
    not_starter: bool = False


class Proposal(Value, frozen=True):
    """Actions waiting for a decision. Any change makes a new proposal with a new id."""

    id: str
    step: int
    first: int  # how many of the step's actions came before these
    actions: tuple[Action, ...]
    assessments: tuple[Assessment, ...]  # one for each action
    frame: Frame
    checks: tuple[SafetyCheck, ...] = ()
    place: Place = Place()
    why_again: str = ""  # set when these actions were approved before and did not run
    change: Change | None = None
    typed: tuple[TypedValue, ...] = ()  # on a high risk: the values typed since the last one
    signoff: Signoff | None = None

    @property
    def high_risk(self) -> bool:
        return any(assessment.risk == "high" for assessment in self.assessments)


class Decider(Value, frozen=True):
    kind: Literal["person", "grant", "rule"]
    name: str  # the reviewer, the grant in words, or the rule's name


class Approval(Value, frozen=True, tag="approval"):
    """`actions` lines up with the proposal's: the same, an edited one, or None for one dropped.

    If it is shorter, the rest is proposed again on the screen that these leave.
    """

    actions: tuple[Action | None, ...]
    checks: tuple[str, ...] = ()  # the ids that were ticked


class Denial(Value, frozen=True, tag="denial"):
    reason: str = ""


Decision = Approval | Denial
