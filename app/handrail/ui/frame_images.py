"""A screenshot as Qt draws it. A PNG takes too long to decode on the UI thread."""

from PySide6.QtGui import QImage

from handrail.domain.errors import HandrailError
from handrail.domain.pixels import Picture, decode_live


def drawable(picture: Picture) -> QImage:
    pixels = picture.pixels
    height, width, _ = pixels.shape
    borrowed = QImage(pixels.data, width, height, width * 3, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def image_of(png: bytes) -> QImage:
    """A frame that the engine has just looked at is not decoded again."""
    return drawable(decode_live(png))


def image_or_null(png: bytes) -> QImage:
    """Null if the PNG is broken or too large."""
    try:
        return image_of(png)
    except HandrailError:
        return QImage()
