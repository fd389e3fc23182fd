"""What a reviewer can ask of the engine."""

from handrail.domain.assessment import GrantScope
from handrail.domain.proposal import Decision
from handrail.domain.value import Value


class _Command(Value, frozen=True, tag=True):
    session: str


class Decide(_Command, frozen=True):
    proposal: str
    decision: Decision
    shown_ms: int = 0
    grant: GrantScope | None = None  # with an approval: also stop asking about its like


class RevokeGrant(_Command, frozen=True):
    grant: str


class Pause(_Command, frozen=True):
    pass


class Resume(_Command, frozen=True):
    pass


class Stop(_Command, frozen=True):
    pass


class TakeControl(_Command, frozen=True):
    """Control goes to "fencing" at once, and to "person" when no agent input is in flight."""


class ReturnControl(_Command, frozen=True):
    note: str = ""


class LoseControl(_Command, frozen=True):
    """The viewer went away. The agent stays paused."""


class Tell(_Command, frozen=True):
    """A message, an answer to the agent's question, or a follow-up task."""

    text: str


class Judge(_Command, frozen=True):
    """Say whether input with an unknown outcome ran."""

    ran: bool


class Continue(_Command, frozen=True):
    """Retry after a failure, or go on past a budget."""


class KeepLonger(_Command, frozen=True):
    pass


class Finish(_Command, frozen=True):
    """Accept the agent's answer, or not, and give the computer back."""

    succeeded: bool


class HandOver(_Command, frozen=True):
    to: str
    note: str = ""


Command = (
    Decide | RevokeGrant | Pause | Resume | Stop | TakeControl | ReturnControl | LoseControl
    | Tell | Judge | Continue | KeepLonger | Finish | HandOver
)  # fmt: skip
