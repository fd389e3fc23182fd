"""A screenshot, decoded."""

import hashlib
import io
import weakref
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from imagecodecs import SpngError, spng_decode
from numpy.typing import NDArray
from PIL import PngImagePlugin

from handrail.domain.errors import HandrailError
from handrail.domain.png import BROKEN, PngEncoder, checked_size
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
    size = checked_size(png)
    try:
        # Pillow reads all that comes before the pixels, and refuses text that unpacks without end.
        with PngImagePlugin.PngImageFile(io.BytesIO(png)) as image:
            if Size(*image.size) != size:  # a second header
                raise HandrailError(BROKEN)
            usual = [tile.args for tile in image.tile] in (["RGB"], ["RGBA"])
            return Picture(png, _true_colour(png) if usual else np.asarray(image.convert("RGB")))
    except (SpngError, OSError, SyntaxError, ValueError):
        raise HandrailError(BROKEN) from None


def _true_colour(png: bytes) -> Pixels:
    """In 60% of Pillow's time. The library's `png_decode` is as quick, but broken files make it crash."""
    pixels = spng_decode(png)
    return pixels if pixels.shape[2] == 3 else np.stack([pixels[..., channel] for channel in range(3)], -1)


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
    grey = np.full((size.height, size.width, 3), 128, np.uint8)
    return Picture(PngEncoder().encode(grey.data, size.width, size.height), grey)
