"""The seam between the window and the engine."""

from collections.abc import Callable, Sequence
from typing import Protocol

from handrail.domain.actions import ComputerAction
from handrail.domain.commands import Command
from handrail.domain.events import Record
from handrail.domain.ports import ViewerAccess
from handrail.domain.session import Session
from handrail.domain.spec import SessionSpec
from handrail.domain.value import Value

# Windows 365 takes back a Cloud PC that has heard nothing for this long.
EVICTION_SECONDS = 30 * 60


class Snapshot(Value, frozen=True):
    session: Session
    activity: str = ""  # checkout progress, or an outage being ridden out
    streaming: str = ""  # the agent's reasoning or message so far
    gives_back_at: float | None = None  # set while the session waits and holds a computer


class Desk(Protocol):
    """Called, and calls back, on the window's event loop. Failures are `HandrailError`s."""

    async def watch(self, listener: Callable[[Snapshot], None]) -> None:
        """Report the open and the recent sessions now, and every change from then on.

        Sessions that closed before this start come in outline; `records` has the rest.
        """

    async def start(self, spec: SessionSpec, files: Sequence[bytes] = ()) -> str:
        """`files` are the contents of the row's attachments, in their order."""

    async def send(self, command: Command) -> None: ...

    async def pause_all(self) -> None: ...

    async def records(self, session: str, after: int = 0) -> list[Record]: ...

    async def png(self, session: str, frame_hash: str) -> bytes: ...

    async def file(self, session: str, key: str) -> bytes: ...

    async def live_png(self, session: str) -> bytes:
        """The screen now. It goes neither to the journal nor to the model."""

    async def relay(self, session: str, action: ComputerAction) -> None:
        """A person's input, in order. Refused unless they have control; never recorded."""

    async def viewer_access(self, session: str) -> ViewerAccess: ...

    async def shut_down(self, *, keep: bool) -> list[str]:
        """Stop every session, or with `keep` leave Cloud PCs for the next start.

        Returns a sentence for each computer that could not be given back.
        """
