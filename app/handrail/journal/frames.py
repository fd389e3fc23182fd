"""A session's screenshots, named by the hash of their pixels, and its attachments."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from handrail.domain.errors import HandrailError, JournalError
from handrail.domain.rows import Attachment
from handrail.journal.checking import Broken
from handrail.journal.store import FrameStore

if TYPE_CHECKING:
    from handrail.domain.pixels import Picture, Pixels

_GONE = "is not in the record. It was erased or lost."


class Frames:
    """The imaging libraries load when first needed, so that listing sessions stays quick."""

    def __init__(self, store: FrameStore) -> None:
        self.store = store

    def put(self, session: str, frame_hash: str, png: bytes) -> None:
        self.store.put(session, f"{frame_hash}.png", png)

    def original(self, session: str, frame_hash: str) -> bytes | None:
        """The PNG as the computer sent it, until the frame is compacted."""
        return self.store.get(session, f"{frame_hash}.png")

    def get(self, session: str, frame_hash: str) -> bytes:
        """As a PNG."""
        if png := self.original(session, frame_hash):
            return png
        from handrail.journal import packing

        return packing.plain_png(self._unpacked(session, frame_hash).pixels)

    def picture(self, session: str, frame_hash: str) -> "Picture":
        """Checked against its hash. A compacted one has only its pixels, and an empty PNG."""
        from handrail.domain.pixels import decode

        png = self.original(session, frame_hash)
        try:
            picture = decode(png) if png is not None else self._unpacked(session, frame_hash)
        except HandrailError:
            picture = None
        if not picture or picture.frame.hash != frame_hash:
            raise Broken(f"Session {session}: screenshot {frame_hash[:12]} is missing or was changed.")
        return picture

    def _unpacked(self, session: str, frame_hash: str) -> "Picture":
        from handrail.domain.pixels import Picture
        from handrail.journal import packing

        def pixels_of(name: str, *, is_base: bool) -> "Pixels":
            content = self.store.get(session, f"{name}.packed")
            if content is None:
                raise JournalError(f"That screenshot {_GONE}")
            return packing.unpack(content, None if is_base else lambda base: pixels_of(base, is_base=True))

        return Picture(b"", pixels_of(frame_hash, is_base=False))

    def compact(self, session: str, hashes: Iterable[str]) -> Iterator[None]:
        """Pack a closed session's frames, given in order. It yields after each, to let the caller rest."""
        from handrail.journal import packing

        base = None
        for frame_hash in hashes:
            png = self.original(session, frame_hash)
            if png is None:
                continue
            try:
                picture = self.picture(session, frame_hash)
            except Broken:
                continue  # left as it is, for `verify` to find
            packed, whole = packing.pack(picture, base)
            if packed and len(packed) < len(png):
                self.store.erase(session, f"{frame_hash}.packed")  # from a run that was cut short
                self.store.put(session, f"{frame_hash}.packed", packed)
                if self._unpacked(session, frame_hash).frame.hash == frame_hash:
                    self.store.erase(session, f"{frame_hash}.png")
                    base = picture if whole else base
            yield

    def put_file(self, session: str, content: bytes) -> str:
        """Keep an attachment. Returns the SHA-256 of its bytes, which names it."""
        file_hash = hashlib.sha256(content).hexdigest()
        self.store.put(session, f"{file_hash}.file", content)
        return file_hash

    def get_file(self, session: str, file_hash: str) -> bytes:
        content = self.store.get(session, f"{file_hash}.file")
        if content is None:
            raise Broken(f"Session {session}: attachment {file_hash[:12]} {_GONE}")
        if hashlib.sha256(content).hexdigest() != file_hash:
            raise Broken(f"Session {session}: attachment {file_hash[:12]} was changed.")
        return content

    def checked(self, session: str, hashes: Iterable[str], files: Iterable[Attachment]) -> Iterator[object]:
        yield from (self.picture(session, frame_hash) for frame_hash in hashes)
        yield from (self.get_file(session, attachment.key) for attachment in files)
