"""Screenshots for watching. The computer serves one call at a time, so the agent's come first."""

import asyncio

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from handrail.domain import limits
from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError


def _decode(png: bytes, within: QSize | None) -> QImage:
    buffer = QBuffer()
    buffer.setData(QByteArray(png))
    reader = QImageReader(buffer, b"png")
    size = reader.size()
    if size.width() * size.height() > limits.FRAME_PIXELS:
        raise HandrailError(f"The screenshot is too large: {size.width()} by {size.height()} pixels.")
    image = reader.read()
    if image.isNull():
        raise HandrailError("The computer sent a broken screenshot.")
    if within is None:
        return image
    return image.scaled(
        within, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )


async def live_image(desk: Desk, session: str, within: QSize | None = None) -> QImage:
    return await asyncio.to_thread(_decode, await desk.live_png(session), within)


def rest_after(took: float, *, in_control: bool) -> float:
    """Seconds until the next screenshot. Beside an agent, watching takes at most a fifth of the time."""
    return max(0.04, took / 2) if in_control else max(0.5, took * 4)


def age_words(seconds: float) -> str:
    if seconds < 1.5:
        return "just now"
    return f"{seconds:.0f} s old" if seconds < 90 else f"{seconds / 60:.0f} min old"
