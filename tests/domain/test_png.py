import io
import random

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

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
