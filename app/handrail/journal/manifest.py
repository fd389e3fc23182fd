"""What a bundle's signature covers, and the limits on a bundle."""

from typing import Annotated

import msgspec

from handrail.domain.rows import Attachment
from handrail.domain.value import Value

FORMAT = "handrail-evidence"
VERSION = 1

MANIFEST, SIGNATURE = "manifest.json", "manifest.sig"
EVENTS, TEXTS, REPORT, DECISIONS = "events.jsonl", "texts.jsonl", "report.html", "decisions.csv"

LARGEST_BUNDLE = 50 * 2**30
LARGEST_LISTING = 16 * 2**20  # the zip's directory, and the manifest
LARGEST_PIECE = 128 * 2**20  # one line, frame or attachment

_SUFFIXES = {
    "application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif",
    "image/webp": ".webp",
}  # fmt: skip

_Hex = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]


class Manifest(Value, frozen=True):
    format: str
    version: int
    session: Annotated[str, msgspec.Meta(pattern=r"\A[\w-]{1,64}\Z")]
    length: int
    head: _Hex
    head_signer: _Hex  # the machine that wrote the last event
    head_signature: str
    signer: _Hex  # the machine that exported it
    exported_at: Annotated[float, msgspec.Meta(ge=0, le=2**34)]
    exported_by: str
    files: dict[str, _Hex]  # every other file's SHA-256


def frame_name(frame_hash: str) -> str:
    return f"frames/{frame_hash}.png"


def attachment_name(attachment: Attachment) -> str:
    return f"attachments/{attachment.key}{_SUFFIXES.get(attachment.media_type, '')}"
