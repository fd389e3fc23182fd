"""Screenshots for watching. The computer serves one call at a time, so the agent's come first."""

import asyncio

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage

from handrail.domain.desk import Desk
from handrail.ui.frame_images import image_of

_LONGEST_DOZE = 1.5


async def live_image(desk: Desk, session: str, within: QSize) -> QImage:
    def small(png: bytes) -> QImage:
        smooth = Qt.TransformationMode.SmoothTransformation
        return image_of(png).scaled(within, Qt.AspectRatioMode.KeepAspectRatio, smooth)

    return await asyncio.to_thread(small, await desk.live_png(session))


def rest_after(took: float, *, in_control: bool) -> float:
    """Seconds until the next screenshot. Beside an agent, watching takes at most a fifth of the time."""
    return max(0.04, took / 2) if in_control else max(0.5, took * 4)


def doze_after(still_for: float) -> float:
    """Seconds more, for a screen that has stood still. Anything that could change it cuts them short."""
    return min(_LONGEST_DOZE, still_for / 4)


def age_words(seconds: float) -> str:
    if seconds < 2.5:
        return "just now"
    return f"{seconds:.0f} s old" if seconds < 90 else f"{seconds / 60:.0f} min old"
