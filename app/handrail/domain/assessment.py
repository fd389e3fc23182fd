"""What Handrail itself finds out about an action, and the permissions that can pass one."""

from typing import Literal

from handrail.domain.screen import Box
from handrail.domain.value import Value

Risk = Literal["safe", "low", "high"]


class Target(Value, frozen=True):
    """The control that an action lands on, according to the computer."""

    role: str
    name: str
    box: Box
    password: bool = False


class Place(Value, frozen=True):
    """What is in the foreground. Empty where unknown."""

    app: str = ""
    title: str = ""
    site: str = ""  # a host name


class Assessment(Value, frozen=True):
    risk: Risk = "safe"
    reasons: tuple[str, ...] = ()
    target: Target | None = None  # None: unknown, or the action has none
    secret: bool = False  # the typed text is a password, key or card number


class TypedValue(Value, frozen=True):
    field: str
    text: str  # already masked if secret
    seen: bool  # a person approved it, not a grant or rule


GrantScope = Literal["looking", "safe"]


class Grant(Value, frozen=True):
    """A reviewer's narrow, expiring permission for one session's proposals to pass unasked."""

    id: str
    scope: GrantScope  # looking and scrolling anywhere; or safe actions in `place`
    by: str
    expires_at: float
    place: Place = Place()
    whole_list: bool = False  # every row of the session's task list
