"""A session's screenshots, named by the hash of their pixels, and its attachments."""

import hashlib

from handrail.domain.errors import JournalError
from handrail.journal.store import FrameStore


class Frames:
    def __init__(self, store: FrameStore) -> None:
        self.store = store

    def put(self, session: str, frame_hash: str, png: bytes) -> None:
        self.store.put(session, f"{frame_hash}.png", png)

    def get(self, session: str, frame_hash: str) -> bytes:
        """As a PNG."""
        if png := self.store.get(session, f"{frame_hash}.png"):
            return png
        raise JournalError("That screenshot is not in the record. It was erased or lost.")

    def put_file(self, session: str, content: bytes) -> str:
        """Keep an attachment. Returns the SHA-256 of its bytes, which names it."""
        file_hash = hashlib.sha256(content).hexdigest()
        self.store.put(session, f"{file_hash}.file", content)
        return file_hash

    def get_file(self, session: str, file_hash: str) -> bytes:
        content = self.store.get(session, f"{file_hash}.file")
        if content is None:
            raise JournalError("That attachment is not in the record. It was erased or lost.")
        return content
