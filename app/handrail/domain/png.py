"""The PNG format: a screenshot's size before it is decoded, and writing one fast."""

import struct

from isal import isal_zlib as zlib

from handrail.domain import limits
from handrail.domain.errors import HandrailError
from handrail.domain.screen import Size

BROKEN = "The computer sent a broken screenshot."
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_START = _SIGNATURE + b"\0\0\0\rIHDR"
_BAND_ROWS = 30
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


def checked_size(png: bytes) -> Size:
    if len(png) > limits.FRAME_BYTES:
        raise HandrailError(f"The screenshot is larger than {limits.FRAME_BYTES // 2**20} MB.")
    if not png.startswith(_START) or len(png) < len(_START) + 8:
        raise HandrailError(BROKEN)
    width, height = struct.unpack_from(">II", png, len(_START))
    if not (width and height):
        raise HandrailError(BROKEN)
    if width * height > limits.FRAME_PIXELS:
        raise HandrailError(f"The screenshot is too large: {width} by {height} pixels.")
    return Size(width, height)


class PngEncoder:
    """Every step waits on several screenshots, and Qt and Pillow try five filters on each of their rows.

    This uses none, and packs again only the bands that have changed since the last picture.
    """

    def __init__(self) -> None:
        self._packed: dict[bytes, bytes] = {}

    def encode(self, rgb: memoryview, width: int, height: int) -> bytes:
        """Rows may end in padding."""
        pixels = rgb.cast("B")
        rows = [pixels[start : start + width * 3] for start in range(0, len(pixels), len(pixels) // height)]
        bands = [b"\0".join([b"", *rows[top : top + _BAND_ROWS]]) for top in range(0, height, _BAND_ROWS)]
        self._packed = {band: self._packed.get(band) or self._pack(band) for band in set(bands)}
        checksum = 1
        for band in bands:
            checksum = zlib.adler32(band, checksum)
        data = [_ZLIB_HEADER, *(self._packed[band] for band in bands), _LAST_BLOCK, checksum.to_bytes(4)]
        header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
        chunks = (b"IHDR" + header, b"".join([b"IDAT", *data]), b"IEND")
        return _SIGNATURE + b"".join(
            (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
        )

    def _pack(self, band: bytes) -> bytes:
        """Deflate blocks that refer to nothing before them, so they can be joined in any order."""
        packer = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
        return packer.compress(band) + packer.flush(zlib.Z_FULL_FLUSH)
