"""A screenshot, fitted to the widget and decoded off the UI thread."""

import asyncio

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from handrail.ui.frame_images import image_or_null
from handrail.ui.theme import colours
from handrail.ui.widgets import spawn


class FrameView(QWidget):
    loaded = Signal()
    failed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.image = QImage()
        self._message = ""
        self._region: QRect | None = None
        self._scaled: tuple[object, QPixmap] | None = None
        self._decoding: asyncio.Task[None] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("The computer's screen")

    def set_png(self, png: bytes) -> None:
        """The old picture stays until this one is ready."""
        self._drop_decoding()
        self._decoding = spawn(self._decode(png))

    def set_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def clear(self, message: str = "") -> None:
        """Show a sentence in place of the picture, and forget any that is on its way."""
        self._drop_decoding()
        self._message, self._scaled = message, None
        self.set_image(QImage())

    def _drop_decoding(self) -> None:
        if self._decoding:
            self._decoding.cancel()

    async def _decode(self, png: bytes) -> None:
        image = await asyncio.to_thread(image_or_null, png)
        self._decoding = None
        if isValid(self):  # its window may have been closed meanwhile
            self._message = "This screenshot is broken and cannot be shown." if image.isNull() else ""
            self.set_image(image)
            (self.failed if image.isNull() else self.loaded).emit()

    def set_region(self, region: QRect | None) -> None:
        """Show only this part, in frame pixels."""
        self._region = region
        self.update()

    def region(self) -> QRect:
        """The part asked for, widened to the widget's shape and slid inside the picture."""
        whole = self.image.rect()
        if self._region is None:
            return whole
        size = self.size().scaled(self._region.size(), Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        size = size.boundedTo(whole.size())
        centre = self._region.center()
        left = max(0, min(centre.x() - size.width() // 2, whole.width() - size.width()))
        top = max(0, min(centre.y() - size.height() // 2, whole.height() - size.height()))
        return QRect(left, top, size.width(), size.height())

    def picture_rect(self) -> QRectF:
        size = QSizeF(self.region().size()).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        corner = QPointF((self.width() - size.width()) // 2, (self.height() - size.height()) // 2)
        return QRectF(corner, size)

    def to_widget(self, x: float, y: float) -> QPointF:
        region, shown = self.region(), self.picture_rect()
        scale = shown.width() / max(1, region.width())
        return shown.topLeft() + QPointF(x - region.x(), y - region.y()) * scale

    def to_frame(self, position: QPointF) -> QPointF:
        region, shown = self.region(), self.picture_rect()
        return QPointF(region.topLeft()) + (position - shown.topLeft()) * (
            region.width() / max(1.0, shown.width())
        )

    def sizeHint(self) -> QSize:
        return QSize(480, 270)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().hover))
            if self.image.isNull():
                painter.setPen(QColor(colours().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, self._message)
                return
            shown = self.picture_rect()
            painter.drawPixmap(shown.topLeft(), self._pixmap(shown))
            painter.setPen(QColor(colours().border))
            painter.drawRect(shown.toRect().adjusted(0, 0, -1, -1))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_over(painter)

    def paint_over(self, painter: QPainter) -> None:
        """For subclasses to draw on the picture."""

    def _pixmap(self, shown: QRectF) -> QPixmap:
        """Scaled ahead, since a painter's own scaling drops the thin strokes of small text."""
        ratio, region = self.devicePixelRatioF(), self.region()
        size = (shown.size() * ratio).toSize()
        key = (self.image.cacheKey(), region, size)
        if not self._scaled or self._scaled[0] != key:
            part = self.image if region == self.image.rect() else self.image.copy(region)
            smooth = Qt.TransformationMode.SmoothTransformation
            pixmap = QPixmap.fromImage(part.scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, smooth))
            pixmap.setDevicePixelRatio(ratio)
            self._scaled = key, pixmap
        return self._scaled[1]
