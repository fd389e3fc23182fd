"""Frames made small without losing a pixel. Most differ little from an earlier one, which is their base."""

import io
from collections.abc import Callable
from functools import lru_cache

import msgspec
import numpy as np
from PIL import Image, WebPImagePlugin

from handrail.domain import limits
from handrail.domain.errors import JournalError
from handrail.domain.pixels import Picture, Pixels
from handrail.domain.png import PngEncoder
from handrail.domain.value import Value, prepared

_LONGEST_SIDE = 16_383  # WebP's limit
_MOST_CHANGED = 0.05  # of the pixels; past this a frame is stored whole, and becomes the base


class _Packed(Value, frozen=True):
    webp: bytes  # the whole frame; with a base, the rows that differ, XORed with the base's
    base: str = ""
    rows: tuple[int, ...] = ()


def pack(picture: Picture, base: Picture | None) -> tuple[bytes, bool]:
    """The packed frame, empty if it cannot be packed, and whether it is whole."""
    pixels = picture.pixels
    if max(pixels.shape) > _LONGEST_SIDE:
        return b"", False
    if base and base.pixels.shape == pixels.shape:
        difference = pixels ^ base.pixels
        if np.count_nonzero(difference) < _MOST_CHANGED * difference.size:
            rows = np.flatnonzero(difference.any(axis=(1, 2)))
            patch = _Packed(_webp(difference[rows]), base.frame.hash, tuple(rows.tolist()))
            return msgspec.msgpack.encode(patch), False
    return msgspec.msgpack.encode(_Packed(_webp(pixels))), True


def _webp(pixels: Pixels) -> bytes:
    webp = io.BytesIO()
    Image.fromarray(pixels).save(webp, "WEBP", lossless=True, method=4, quality=50)
    return webp.getvalue()


def _decoded(webp: bytes) -> Pixels:
    with WebPImagePlugin.WebPImageFile(io.BytesIO(webp)) as image:
        if image.width * image.height > limits.FRAME_PIXELS:
            raise ValueError
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


_whole = lru_cache(maxsize=1)(_decoded)  # the frames that follow one have it as their base


def unpack(content: bytes, base_of: Callable[[str], Pixels] | None) -> Pixels:
    """`base_of` is None for a base, which may not have one of its own."""
    try:
        packed = msgspec.msgpack.decode(content, type=prepared(_Packed))
        if not packed.base:
            return _whole(packed.webp)
        if not base_of:
            raise ValueError
        pixels = base_of(packed.base).copy()
        pixels[list(packed.rows)] ^= _decoded(packed.webp)
        return pixels
    except (msgspec.MsgspecError, OSError, SyntaxError, ValueError, IndexError, EOFError):
        raise JournalError("That screenshot is damaged. Run: handrail verify") from None


def plain_png(pixels: Pixels) -> bytes:
    return PngEncoder().encode(pixels.data, pixels.shape[1], pixels.shape[0])
