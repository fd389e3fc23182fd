"""A screenshot, decoded."""

import hashlib
import io
import weakref
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from handrail.domain import limits
from handrail.domain.errors import HandrailError
from handrail.domain.screen import Frame, Size

Pixels = NDArray[np.uint8]  # rows, columns, RGB


@dataclass(frozen=True, eq=False)
class Picture:
    png: bytes
    pixels: Pixels

    @cached_property
    def frame(self) -> Frame:
        """Hashed by its pixels, so that the same screen has one name however it is compressed."""
        height, width, _ = self.pixels.shape
        digest = hashlib.sha256(f"frame {width}x{height}\n".encode())
        digest.update(self.pixels.data)
        return Frame(digest.hexdigest(), Size(width, height))


def decode(png: bytes) -> Picture:
    if len(png) > limits.FRAME_BYTES:
        raise HandrailError(f"The screenshot is larger than {limits.FRAME_BYTES // 2**20} MB.")
    try:
        with PngImagePlugin.PngImageFile(io.BytesIO(png)) as image:
            if image.width * image.height > limits.FRAME_PIXELS:
                raise HandrailError(f"The screenshot is too large: {image.width} by {image.height} pixels.")
            return Picture(png, np.asarray(image if image.mode == "RGB" else image.convert("RGB")))
    except (OSError, SyntaxError, ValueError):
        raise HandrailError("The computer sent a broken screenshot.") from None


_live = weakref.WeakValueDictionary[Frame, Picture]()


@lru_cache(maxsize=4)
def decode_live(png: bytes) -> Picture:
    """For running sessions. They share this cache, so a waiting one holds no pixels of its own."""
    picture = decode(png)
    _live[picture.frame] = picture  # hashed here, off the event loop and while the screen is still settling
    return picture


def in_memory(frame: Frame) -> Picture | None:
    """The frame's picture, if it was decoded a moment ago."""
    return _live.get(frame)


def blank(size: Size) -> Picture:
    png = io.BytesIO()
    Image.new("RGB", (size.width, size.height), "gray").save(png, "PNG")
    return decode(png.getvalue())
