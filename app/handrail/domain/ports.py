"""The seams between the engine and the outside.

Implementations raise the errors of `errors`. The engine rides out `Unavailable` with back-off, so they
need not wait long themselves.
"""

from collections.abc import Callable
from typing import Protocol

from handrail.domain.actions import CallFunction, ComputerAction
from handrail.domain.proposal import Call, SafetyCheck
from handrail.domain.rows import Attachment
from handrail.domain.screen import Element, Frame, Size
from handrail.domain.spec import Lease
from handrail.domain.value import Value

Progress = Callable[[str], None]


class Tool(Value, frozen=True):
    """One of a computer's tools other than mouse, keyboard and screenshot."""

    name: str
    group: str  # shell, python, browser, windows or accessibility
    description: str
    parameters: str  # a JSON schema


class ViewerAccess(Value, frozen=True):
    """What a `ScreenShareViewer` needs."""

    script_url: str
    options: dict[str, str]  # the constructor's, apart from `container` and `mode`
    token: str
    expires_at: float | None = None

    def __repr__(self) -> str:
        return f"ViewerAccess({self.script_url!r})"


class Computer(Protocol):
    """One session's computer. Points are in the pixels of its screenshots."""

    async def check_out(self, key: str, progress: Progress) -> Lease:
        """Reserve a computer and wait until it is ready. The same key gives the same computer."""

    async def attach(self, lease: Lease) -> None:
        """Take up a stored lease, or raise `ComputerGone`. It never reserves another computer."""

    async def check_in(self, key: str, lease: Lease | None) -> None:
        """Give back whatever `key` reserved, even if checkout was cancelled or ran in another process."""

    async def open(self, url: str) -> None: ...

    async def heartbeat(self) -> None: ...

    async def screenshot(self) -> bytes: ...

    async def tree(self) -> Element | None:
        """The foreground window's accessibility tree, or None if the computer has no such tool."""

    async def tools(self) -> tuple[Tool, ...]: ...

    async def perform(self, action: ComputerAction | CallFunction) -> str:
        """Send the agent's input, once, and return a tool's output. Only the gate calls this.

        `Unavailable` means that it certainly did not land; `OutcomeUnknown`, that it may have.
        """

    async def relay(self, action: ComputerAction) -> None:
        """Send a person's input, once, without using the clipboard."""

    async def viewer_access(self) -> ViewerAccess: ...

    async def close(self) -> None:
        """Close connections. The lease stays."""


class CallResult(Value, frozen=True):
    call: Call
    acknowledged: tuple[SafetyCheck, ...] = ()
    output: str = ""  # a function's; a computer call is answered with the turn's frame


class Turn(Value, frozen=True):
    """What the model is told next. Sending the same turn again is safe."""

    screen: Size
    checkpoint: str = ""  # empty: cancel what is open and start a new conversation
    results: tuple[CallResult, ...] = ()  # for every open call, in call order
    messages: tuple[str, ...] = ()  # user messages, after the results
    frame: Frame | None = None  # for the computer calls; with none of those, shown with the messages
    attachments: tuple[Attachment, ...] = ()  # shown with the first message of a conversation
    secrets: tuple[str, ...] = ()  # typed text that no checkpoint may hold from now on


class Reply(Value, frozen=True):
    checkpoint: str
    calls: tuple[Call, ...] = ()  # none: the agent has finished
    text: str = ""
    reasoning: str = ""
    tokens: int = 0
    problem: str = ""  # the first reason that a call is invalid; then none of them runs


class Agent(Protocol):
    async def respond(self, turn: Turn, tools: tuple[Tool, ...], progress: Progress) -> Reply:
        """Ask the model once. `progress` gets its reasoning or message so far, as it streams."""

    def expect(self, frame: Frame, png: bytes) -> None:
        """Start to get a frame ready, since the next turn may show it. Nothing is sent."""

    def owns(self, function: str) -> bool:
        """Whether this is one of the user's Python functions rather than a tool of the computer."""

    async def call(self, function: CallFunction) -> str:
        """Run one of the user's functions. Only the gate calls this."""

    async def close(self, *, ended: bool) -> None:
        """Close connections and, if the session has ended, delete what was uploaded for it."""


class AgentStore(Protocol):
    """One session's frames and checkpoints. Once a reply is journalled, other checkpoints are dropped."""

    def png(self, frame_hash: str) -> bytes: ...

    def file(self, key: str) -> bytes: ...

    def save_checkpoint(self, name: str, text: str) -> None: ...

    def load_checkpoint(self, name: str) -> str | None: ...

    def add_upload(self, file_id: str) -> None: ...

    def uploads(self) -> list[str]: ...
