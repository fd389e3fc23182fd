"""A screenshot, decoded."""

import hashlib
import weakref
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from imagecodecs import png_decode
from numpy.typing import NDArray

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
    checked_size(png)
    try:
        return Picture(png, _as_rgb(np.atleast_3d(png_decode(png))))
    except (RuntimeError, ValueError):
        raise HandrailError(BROKEN) from None


def _as_rgb(samples: NDArray[np.unsignedinteger]) -> Pixels:
    if samples.itemsize == 2:
        samples = (samples >> 8).astype(np.uint8)
    if (channels := samples.shape[2]) != 3:
        samples = np.stack([samples[..., index] for index in ((0, 1, 2) if channels == 4 else (0, 0, 0))], -1)
    return np.asarray(samples, np.uint8)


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
