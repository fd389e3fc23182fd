"""A session's frames, read and decoded before the reviewer gets to them."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError
from handrail.domain.screen import Frame
from handrail.ui.frame_images import image_or_null
from handrail.ui.widgets import spawn

_PIXELS = 40_000_000  # 160 MB
_READERS = 2
_AT_LEAST = 3  # all that one scene shows


def _cancel(reading: dict[str, asyncio.Task[None]]) -> None:
    while reading:
        _, task = reading.popitem()
        if not task.get_loop().is_closed():
            task.cancel()


class Pictures(QObject):
    arrived = Signal(str)  # a frame's hash

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk, self._session = desk, ""
        self._held: OrderedDict[str, QImage | str] = OrderedDict()  # least lately wanted first
        self._wanted: list[str] = []
        self._room = _AT_LEAST
        reading: dict[str, asyncio.Task[None]] = {}
        self._reading = reading
        self.destroyed.connect(lambda: _cancel(reading))

    def get(self, frame: Frame) -> QImage | str | None:
        """The picture, or why there is none, or None while that is not known."""
        return self._held.get(frame.hash)

    def want(self, session: str, frames: Iterable[Frame]) -> None:
        """The most urgent first. What was wanted before and has not been begun is dropped."""
        self._session = session
        sizes = {frame.hash: frame.size.width * frame.size.height for frame in frames}
        self._room = max(_AT_LEAST, _PIXELS // max((1, *sizes.values())))
        self._wanted = list(sizes)[: self._room]
        for name in reversed(self._wanted):
            if name in self._held:
                self._held.move_to_end(name)
        self._read_next()

    def forget(self) -> None:
        _cancel(self._reading)
        self._held, self._wanted = OrderedDict(), []

    def _read_next(self) -> None:
        for name in self._wanted:
            if len(self._reading) < _READERS and name not in self._held and name not in self._reading:
                self._reading[name] = spawn(self._read(name))

    async def _read(self, name: str) -> None:
        try:
            image = await asyncio.to_thread(image_or_null, await self._desk.png(self._session, name))
            self._held[name] = "This screenshot is broken and cannot be shown." if image.isNull() else image
        except HandrailError as error:
            self._held[name] = str(error)
        del self._reading[name]
        spare = [each for each in self._held if each not in self._wanted]
        for each in spare[: max(0, len(self._held) - self._room)]:
            del self._held[each]
        self._read_next()
        self.arrived.emit(name)
