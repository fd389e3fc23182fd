"""Small pictures of frames, fetched only when a row that has one is painted."""

import asyncio
from collections import OrderedDict, deque

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage

from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError
from handrail.ui.frame_images import image_or_null
from handrail.ui.widgets import spawn

SIZE = QSize(72, 45)
_KEPT = 150
_SCREENFUL = 24


def _shrink(png: bytes) -> QImage:
    image = image_or_null(png)
    if image.isNull():
        return image
    twice = SIZE * 2  # sharp at 200% scale
    return image.scaled(twice, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self._images: OrderedDict[tuple[str, str], QImage] = OrderedDict()
        self._wanted: deque[tuple[str, str]] = deque(maxlen=_SCREENFUL)  # rows scrolled past drop out
        self._loading: asyncio.Task[None] | None = None

    def get(self, session: str, frame_hash: str) -> QImage | None:
        key = session, frame_hash
        if key in self._images:
            self._images.move_to_end(key)
            return self._images[key]
        if key not in self._wanted:
            self._wanted.append(key)
        if self._loading is None or self._loading.done():
            self._loading = spawn(self._load())
        return None

    def forget(self) -> None:
        self._images.clear()

    def stop(self) -> None:
        if self._loading:
            self._loading.cancel()

    async def _load(self) -> None:
        while self._wanted:
            key = self._wanted.pop()
            if key in self._images:
                continue
            try:
                self._images[key] = await asyncio.to_thread(_shrink, await self._desk.png(*key))
            except HandrailError:
                self._images[key] = QImage()  # opening the row says why
            if len(self._images) > _KEPT:
                self._images.popitem(last=False)
            self.arrived.emit()
