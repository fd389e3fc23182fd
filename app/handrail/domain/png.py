"""Writing a screen as PNG, fast. Every step waits on several screenshots.

Qt and Pillow try five filters on each row of each picture. This uses none, and packs again only the
bands that have changed since the last picture.
"""

import struct
import zlib

_BAND_ROWS = 30
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


class PngEncoder:
    def __init__(self, level: int = 1) -> None:
        self._level = level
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
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
        )

    def _pack(self, band: bytes) -> bytes:
        """Deflate blocks that refer to nothing before them, so they can be joined in any order."""
        packer = zlib.compressobj(self._level, wbits=-zlib.MAX_WBITS)
        return packer.compress(band) + packer.flush(zlib.Z_FULL_FLUSH)
