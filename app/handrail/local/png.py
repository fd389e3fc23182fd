"""PNG for a screen that mostly stays the same. Every step waits on several screenshots.

Qt and Pillow try five filters on each row of each picture. This uses none, and packs again only the
bands that have changed since the last picture.
"""

import struct
import zlib

from PySide6.QtGui import QImage

_BAND_ROWS = 30
_ZLIB_HEADER, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"


class PngEncoder:
    def __init__(self) -> None:
        self._packed: dict[bytes, bytes] = {}

    def encode(self, image: QImage) -> bytes:
        rgb = image.convertToFormat(QImage.Format.Format_RGB888)
        pixels, stride, used = memoryview(rgb.constBits()), rgb.bytesPerLine(), rgb.width() * 3
        rows = [pixels[start : start + used] for start in range(0, len(pixels), stride)]
        bands = [b"\0".join([b"", *rows[top : top + _BAND_ROWS]]) for top in range(0, len(rows), _BAND_ROWS)]
        self._packed = {band: self._packed.get(band) or _pack(band) for band in set(bands)}
        checksum = 1
        for band in bands:
            checksum = zlib.adler32(band, checksum)
        data = [_ZLIB_HEADER, *(self._packed[band] for band in bands), _LAST_BLOCK, checksum.to_bytes(4)]
        header = struct.pack(">IIBBBBB", rgb.width(), rgb.height(), 8, 2, 0, 0, 0)
        chunks = (b"IHDR" + header, b"IDAT" + b"".join(data), b"IEND")
        return b"\x89PNG\r\n\x1a\n" + b"".join(
            (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
        )


def _pack(band: bytes) -> bytes:
    """Deflate blocks that refer to nothing before them, so they can be joined in any order."""
    packer = zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
    return packer.compress(band) + packer.flush(zlib.Z_FULL_FLUSH)
