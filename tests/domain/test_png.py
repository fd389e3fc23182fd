import gc
import io
import random
import struct
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from handrail.domain.errors import HandrailError
from handrail.domain.pixels import decode
from handrail.domain.png import PngEncoder


@given(width=st.integers(1, 40), height=st.integers(1, 130), seed=st.integers(), flat=st.booleans())
def test_a_run_of_pictures_decodes_exactly(width, height, seed, flat):
    chance, encoder, size = random.Random(seed), PngEncoder(), width * height * 3
    pixels = bytearray(size if flat else chance.randbytes(size))
    for _ in range(3):
        rows = (pixels[start : start + width * 3] for start in range(0, size, width * 3))
        padded = b"".join(row + bytes(seed % 4) for row in rows)
        png = encoder.encode(memoryview(padded), width, height)
        Image.open(io.BytesIO(png)).verify()
        assert Image.open(io.BytesIO(png)).tobytes() == pixels
        pixels[chance.randrange(size)] ^= 1


def png_of(width, height, depth, colour_type, *chunks):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        for chunk in (header, *chunks, b"IEND")
    )


GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
KINDS = [
    *((depth, kind) for kind in (GREY, PALETTE) for depth in (1, 2, 4, 8)),
    *((depth, kind) for kind in (RGB, GREY_ALPHA, RGBA) for depth in (8, 16)),
]


@pytest.mark.filterwarnings("ignore:Palette images")
@given(kind=st.sampled_from(KINDS), width=st.integers(1, 20), seed=st.integers(), extras=st.booleans())
def test_every_kind_of_png_has_the_pixels_that_its_stored_hash_was_made_from(kind, width, seed, extras):
    """Journals of format 1 hold hashes of pixels as Pillow decodes them."""
    chance, (depth, colour_type), height = random.Random(seed), kind, 1 + seed % 5
    row = -(-width * CHANNELS[colour_type] * depth // 8)
    rows = b"".join(bytes([chance.randrange(5)]) + chance.randbytes(row) for _ in range(height))
    chunks = [b"sRGB\0", b"gAMA" + (45455).to_bytes(4)] if extras else []
    if colour_type == PALETTE:
        chunks += [b"PLTE" + chance.randbytes(3 * 2**depth), *([b"tRNS\x80"] if extras else [])]
    png = png_of(width, height, depth, colour_type, *chunks, b"IDAT" + zlib.compress(rows))
    assert np.array_equal(decode(png).pixels, Image.open(io.BytesIO(png)).convert("RGB"))


PIXELS = zlib.compress(b"".join(b"\0" + bytes(range(120)) for _ in range(40)))
WHOLE = png_of(40, 40, 8, RGB, b"IDAT" + PIXELS)


@given(st.integers(0, len(WHOLE) - 25))
def test_a_screenshot_that_is_cut_short_is_refused(length):
    with pytest.raises(HandrailError, match="broken screenshot"):
        decode(WHOLE[:length])


def test_broken_screenshots_leave_the_interpreter_whole():
    gc.collect()
    before = sys.getrefcount(None)
    for _ in range(2_000):
        with pytest.raises(HandrailError, match="broken screenshot"):
            decode(png_of(40, 50, 8, RGB, b"IDAT" + PIXELS))
    assert sys.getrefcount(None) > before - 1_000


def test_text_that_unpacks_to_megabytes_is_refused():
    text = b"zTXtkey\0\0" + zlib.compress(bytes(8 * 2**20))
    with pytest.raises(HandrailError, match="broken screenshot"):
        decode(png_of(40, 40, 8, RGB, text, b"IDAT" + PIXELS))


def test_a_huge_screenshot_is_refused_by_its_header():
    with pytest.raises(HandrailError, match="too large: 60000 by 60000"):
        decode(png_of(60_000, 60_000, 8, RGB, b"IDAT"))
    second_header = b"IHDR" + struct.pack(">IIBBBBB", 40, 40, 8, GREY, 0, 0, 0)
    with pytest.raises(HandrailError, match="broken screenshot"):
        decode(png_of(1, 1, 8, GREY, second_header, b"IDAT" + zlib.compress(bytes(41 * 40))))
