"""What a session is asked to do, and with what."""

from typing import Literal

from handrail.domain.screen import Size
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


class Lease(Value, frozen=True):
    """All that is needed to find a checked-out computer again. It holds no token."""

    session_id: str
    computer_url: str
    screen: Size
