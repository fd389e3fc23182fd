"""An attached image or PDF, to scroll through and zoom into."""

import asyncio
import io
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QByteArray, QMargins, Qt
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QLabel, QScrollArea, QSizePolicy, QStackedWidget

from handrail.domain.errors import HandrailError
from handrail.ui.approval.parts import Wrapped

if TYPE_CHECKING:
    from PySide6.QtPdfWidgets import QPdfView

_MOST_ZOOM = 5
_LONGEST_SIDE = 3_000


def _decode(content: bytes) -> QImage:
    """Not with Qt's reader: on a thread, it can deadlock with the window loading a picture of its own."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as stored:
            stored.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(stored).convert(
                "RGBA"
            )  # a phone stores photographs on their side
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise HandrailError("It is damaged.") from None
    return QImage(upright.tobytes(), upright.width, upright.height, QImage.Format.Format_RGBA8888).copy()


def _pdf_view(content: bytes) -> "QPdfView":
    from PySide6.QtPdf import QPdfDocument
    from PySide6.QtPdfWidgets import QPdfView

    view = QPdfView()
    document = QPdfDocument(view)
    buffer = QBuffer(document)
    buffer.setData(QByteArray(content))
    buffer.open(QBuffer.OpenModeFlag.ReadOnly)
    document.load(buffer)
    if not document.pageCount():
        locked = document.error() == QPdfDocument.Error.IncorrectPassword
        raise HandrailError("It needs a password." if locked else "It is damaged.")
    view.setDocument(document)
    view.setPageMode(QPdfView.PageMode.MultiPage)
    view.setDocumentMargins(QMargins())
    return view


class Document(QStackedWidget):
    """At a zoom of 1 it is as wide as the view."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("document")
        self._message = Wrapped(tone="muted", name="documentMessage")
        self._view: QAbstractScrollArea | None = None
        self._pdf: QPdfView | None = None
        self._image, self._picture = QImage(), QLabel()
        self._zoom = 1.0
        self.addWidget(self._message)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def say(self, message: str) -> None:
        if self._view:
            self.removeWidget(self._view)
            self._view.deleteLater()
        self._view, self._pdf, self._image, self._zoom = None, None, QImage(), 1.0
        self._message.setText(message)

    async def show_file(self, content: bytes, media_type: str) -> None:
        if media_type == "application/pdf":
            self._view = self._pdf = _pdf_view(content)
        else:
            self._image = await asyncio.to_thread(_decode, content)
            self._picture, area = QLabel(), QScrollArea()
            area.setWidget(self._picture)
            self._view = area
        self._view.setObjectName("pages")
        self._view.setAccessibleName("The attachment")
        self.setCurrentIndex(self.addWidget(self._view))
        self._fit()

    def zoom(self, factor: float) -> None:
        before, self._zoom = self._zoom, min(max(self._zoom * factor, 0.5), _MOST_ZOOM)
        if self._view:
            bars = (self._view.horizontalScrollBar(), self._view.verticalScrollBar())
            middles = [(bar.value() + bar.pageStep() / 2) * self._zoom / before for bar in bars]
            self._fit()
            for bar, middle in zip(bars, middles, strict=True):
                bar.setValue(round(middle - bar.pageStep() / 2))

    def _fit(self) -> None:
        if not self._view:
            return
        width = max(self.width() - self._view.verticalScrollBar().sizeHint().width() - 6, 40) * self._zoom
        if self._pdf:
            page = self._pdf.document().pagePointSize(0).width() * self.screen().logicalDotsPerInch() / 72
            self._pdf.setZoomFactor(width / max(page, 1))
        else:
            ratio = self.devicePixelRatioF()
            # A narrow strip, made as wide as the view, could be of any height.
            fitted = self._image.scaled(
                round(width * ratio),
                4 * _LONGEST_SIDE,
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            fitted.setDevicePixelRatio(ratio)
            self._picture.setPixmap(QPixmap.fromImage(fitted))
            self._picture.adjustSize()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()
