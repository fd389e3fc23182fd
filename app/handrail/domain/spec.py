"""What a session is asked to do, and with what."""

from typing import Literal

from msgspec.structs import replace

from handrail.domain.errors import NotAllowed
from handrail.domain.limits import require_short
from handrail.domain.rows import Row, titled
from handrail.domain.screen import Size
from handrail.domain.urls import start_url
from handrail.domain.value import Value

ComputerKind = Literal["local", "w365"]


class Budget(Value, frozen=True):
    """How far a session goes before it asks whether to go on."""

    steps: int = 2_000
    minutes: int = 480
    tokens: int = 20_000_000


class SessionSpec(Value, frozen=True):
    task: str
    computer: ComputerKind = "local"
    url: str = ""
    pool: str = ""  # empty: the pool in the settings
    profile: str = ""  # empty: the default agent profile
    practice: str = ""  # a practice task's id; its agent is scripted
    look_freely: bool = False  # screenshots and waits pass unasked
    row: Row | None = None

    @property
    def title(self) -> str:
        return titled(self.task, self.row.line if self.row else None)

    def checked(self) -> "SessionSpec":
        """The spec as it is stored, or an error that says what is wrong with it."""
        if not self.task.strip():
            raise NotAllowed("Say what the agent should do.")
        return replace(self, task=require_short(self.task.strip(), "The task"), url=start_url(self.url))


class Lease(Value, frozen=True):
    """All that is needed to find a checked-out computer again. It holds no token."""

    session_id: str
    computer_url: str
    screen: Size
