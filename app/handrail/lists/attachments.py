"""The image or PDF that a row names."""

import hashlib
import io
from pathlib import Path, PureWindowsPath

from PIL import Image

from handrail.domain import limits
from handrail.domain.errors import HandrailError
from handrail.domain.rows import Attachment
from handrail.domain.wording import excerpt
from handrail.lists.table import read_bytes

ATTACHMENT_BYTES = 10 * 2**20
_IMAGES = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg"}


def _inside(folder: Path, name: str) -> Path:
    """A list may come from anyone, and what it names goes to the model, so it reaches no other folder."""
    folder, written = folder.resolve(), Path(name.replace("\\", "/"))
    path = folder / written
    # Merely resolving another machine's share would sign in to it.
    elsewhere = (written.anchor or PureWindowsPath(name).drive) and not written.is_relative_to(folder)
    try:
        if not elsewhere and path.resolve().is_relative_to(folder):
            return path
    except (OSError, RuntimeError):
        raise HandrailError(f"“{excerpt(name)}” cannot be found.") from None
    raise HandrailError(f"“{excerpt(name)}” is outside the list's folder. Put it in that folder or under it.")


def _media_type(content: bytes, name: str) -> str:
    if b"%PDF-" in content[:1024]:
        return "application/pdf"
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG")) as image:
            if image.width * image.height > 2 * limits.FRAME_PIXELS:
                raise Image.DecompressionBombError
            image.verify()
            return _IMAGES[image.format or ""]
    except Image.DecompressionBombError:
        raise HandrailError(f"“{excerpt(name)}” has too many pixels. Save a smaller copy.") from None
    except (OSError, SyntaxError, ValueError):
        raise HandrailError(f"“{excerpt(name)}” is not a PDF or a whole PNG or JPEG image.") from None


def _read(folder: Path, name: str) -> tuple[bytes, str]:
    content = read_bytes(_inside(folder, name), ATTACHMENT_BYTES)
    return content, hashlib.sha256(content).hexdigest()


def describe(folder: Path, name: str) -> Attachment:
    content, key = _read(folder, name)
    return Attachment(name, _media_type(content, name), key)


def content_of(folder: Path, attachment: Attachment) -> bytes:
    content, key = _read(folder, attachment.name)
    if key != attachment.key:
        raise HandrailError(f"“{excerpt(attachment.name)}” has changed since the list was read.")
    return content
