"""Sends a person's input to the computer, in order and at most once."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

from handrail.domain.actions import ComputerAction, Move, Scroll, Type
from handrail.domain.desk import Desk
from handrail.ui.widgets import spawn

_WAITING_LIMIT = 200


def _merged(last: ComputerAction, new: ComputerAction) -> ComputerAction | None:
    """One action for two, so that a slow computer catches up."""
    match last, new:
        case Type(), Type():
            return Type(last.text + new.text)
        case Move(), Move():
            return new
        case Scroll(), Scroll() if (last.x, last.y) == (new.x, new.y):
            return Scroll(new.x, new.y, last.scroll_x + new.scroll_x, last.scroll_y + new.scroll_y)
    return None


class Relay:
    def __init__(
        self, desk: Desk, session: str, on_change: Callable[[], None], on_error: Callable[[str], None]
    ) -> None:
        self._desk, self._session, self._on_change, self._on_error = desk, session, on_change, on_error
        self._waiting: deque[ComputerAction] = deque()
        self._sending: asyncio.Task[Any] | None = None

    @property
    def busy(self) -> bool:
        return self._sending is not None

    def send(self, action: ComputerAction, *, repeat: bool = False) -> None:
        """A held key's `repeat` is skipped when behind, or it would go on long after the key came up."""
        if repeat and self._waiting:
            return
        if self._waiting and (both := _merged(self._waiting[-1], action)):
            self._waiting[-1] = both
        elif len(self._waiting) >= _WAITING_LIMIT:
            self.discard()
            self._on_error("The computer is not keeping up, so your latest input was not sent.")
        else:
            self._waiting.append(action)
        if not self._sending:
            self._sending = spawn(self._drain(), self._failed)
            self._on_change()

    def discard(self) -> None:
        self._waiting.clear()

    async def finish(self) -> None:
        if self._sending:
            await asyncio.wait([self._sending])

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._desk.relay(self._session, self._waiting.popleft())
        finally:
            # After a lost click, the keys behind it would land in the wrong place.
            self.discard()
            self._sending = None
            self._on_change()

    def _failed(self, reason: str) -> None:
        self._on_error(f"Some of your input may not have arrived, so check the screen. {reason}")
