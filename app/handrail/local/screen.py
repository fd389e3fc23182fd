"""The pixels of one session: its window with any open drop-down painted on top."""

import asyncio

from PySide6.QtCore import QBuffer, QEvent, QObject, QRect
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtQuick import QQuickWindow

from handrail.domain.png import PngEncoder

WIDTH, HEIGHT = 1440, 900


class Screen(QObject):
    def __init__(self, window: QQuickWindow) -> None:
        super().__init__(window)
        self.window = window
        self._next_paint = asyncio.Event()
        self._png: tuple[QImage, bytes] | None = None
        self._encoder = PngEncoder()
        window.installEventFilter(self)
        window.frameSwapped.connect(self._painted)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.focusWindowChanged.connect(self._watch_popup)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Qt focuses one window at a time, but each session must go on as if it were alone.
        return event.type() in (QEvent.Type.FocusOut, QEvent.Type.FocusAboutToChange)

    @property
    def popup(self) -> QQuickWindow | None:
        """The open drop-down or date picker, which Chromium shows in a window of its own."""
        for other in QGuiApplication.topLevelWindows():
            if (
                isinstance(other, QQuickWindow)
                and other.isVisible()
                and other.transientParent() is self.window
            ):
                return other
        return None

    @property
    def next_paint(self) -> asyncio.Event:
        """Set once anything is painted after this moment."""
        return self._next_paint

    def grab(self) -> QImage:
        image = self.window.grabWindow()
        if popup := self.popup:
            with QPainter(image) as painter:
                painter.drawImage(popup.position(), popup.grabWindow())
        return image

    async def png(self, crop: QRect | None = None) -> bytes:
        image = self.grab().copy(crop) if crop else self.grab()
        if self._png is None or self._png[0] != image:
            self._png = image, await asyncio.to_thread(self._encode, image)
        return self._png[1]

    def forget(self) -> None:
        """Frees the last picture now, since the collector comes round seldom in this process."""
        self._png, self._encoder = None, PngEncoder()

    def _encode(self, image: QImage) -> bytes:
        rgb = image.convertToFormat(QImage.Format.Format_RGB888)
        return self._encoder.encode(memoryview(rgb.constBits()), rgb.width(), rgb.height())

    def _painted(self) -> None:
        self._next_paint.set()
        self._next_paint = asyncio.Event()

    def _watch_popup(self) -> None:
        if popup := self.popup:
            popup.frameSwapped.connect(self._painted)
            popup.visibleChanged.connect(self._painted)


def encode_jpeg(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "JPEG", 85)  # type: ignore[call-overload]
    return bytes(buffer.data().data())
