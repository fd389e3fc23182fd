"""Whether a webview shows the computer's screen. A viewer says "connected" even when no video plays."""

from statistics import StatisticsError, correlation, fmean, pstdev

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

_COLUMNS, _ROWS = 32, 18
_FLAT = 2  # grey levels of spread, below which a picture shows nothing
_DARK = 32

Sketch = bytes  # a picture as a few hundred grey levels


def sketch(image: QImage) -> Sketch:
    small = image.scaled(
        _COLUMNS, _ROWS, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
    ).convertToFormat(QImage.Format.Format_Grayscale8)
    return bytes(_COLUMNS * _ROWS) if small.isNull() else bytes(small.constBits())


def is_flat(picture: Sketch) -> bool:
    return pstdev(picture) < _FLAT


def is_black(picture: Sketch) -> bool:
    return max(picture) < _DARK


def alike(video: Sketch, screenshot: Sketch) -> bool:
    """Loose enough for compression, a pointer and a moment's lag; not for a spinner on a blank."""
    difference = fmean(abs(ours - theirs) for ours, theirs in zip(video, screenshot, strict=True))
    if is_flat(screenshot):
        return difference < 8
    try:
        return difference < 40 and correlation(video, screenshot) > 0.6
    except StatisticsError:  # the video is one colour
        return False
