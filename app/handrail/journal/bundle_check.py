"""Checking a bundle, with nothing but the file. It is never unpacked to disk."""

import hashlib
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from handrail.domain.archive import Progress
from handrail.domain.errors import HandrailError
from handrail.domain.pixels import decode
from handrail.domain.value import prepared
from handrail.domain.wording import excerpt
from handrail.journal import chain
from handrail.journal import manifest as m
from handrail.journal.checking import Broken, Walk
from handrail.journal.signing import is_signed
from handrail.journal.verify import require_trusted

_MOST_GROWTH = 20  # Handrail does not compress a bundle, but someone may have zipped it again
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, OverflowError,
    NotImplementedError, RuntimeError,
)  # fmt: skip


class _Version(msgspec.Struct):
    format: str
    version: int


class _Bounded(io.BufferedReader):
    """`zipfile` reads a directory of any length in one go."""

    listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.listing and (size or 0) > m.LARGEST_LISTING:
            raise Broken("The bundle lists too many files.")
        return super().read(size)


def verify_bundle(
    path: Path, progress: Progress = lambda done, total: None, keys: Collection[str] = ()
) -> tuple[m.Manifest, bool]:
    """Returns its manifest and whether its content was erased. With `keys`, no others may have signed."""
    try:
        if not path.is_file():
            raise HandrailError(f"There is no file {path}.")
        size, file = path.stat().st_size, _Bounded(io.FileIO(path))
    except OSError as error:
        raise HandrailError(f"{path} cannot be read: {error.strerror}.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            file.listing = False
            names = _names(archive, size)
            manifest = _manifest(archive, names)
            for signer in (manifest.signer, manifest.head_signer):
                require_trusted(signer, keys or None, "The bundle")
            return manifest, _verify_content(archive, names, manifest, progress)
    except _DAMAGE:
        raise Broken(f"{path} is damaged, or is not an evidence bundle.") from None


def _names(archive: zipfile.ZipFile, size: int) -> set[str]:
    files = [entry for entry in archive.infolist() if entry.file_size or not entry.filename.endswith("/")]
    unpacked = sum(entry.file_size for entry in files)
    if unpacked > min(m.LARGEST_BUNDLE, _MOST_GROWTH * size + 2**26):
        raise Broken(f"The bundle is too large: it would unpack to {unpacked // 2**20:,} MB.")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in files):
        raise Broken("The bundle is damaged, or was packed again with an unusual compression.")
    for name, count in Counter(entry.filename for entry in files).items():
        if count > 1:
            raise Broken(f"The bundle holds “{excerpt(name, 100)}” twice.")
    return {entry.filename for entry in files}


def _read(archive: zipfile.ZipFile, name: str, most: int = m.LARGEST_PIECE) -> bytes:
    if archive.getinfo(name).file_size > most:
        raise Broken(f"The bundle's {name} is too large.")
    with archive.open(name) as file:
        return file.read(most)


def _manifest(archive: zipfile.ZipFile, names: set[str]) -> m.Manifest:
    for name in sorted({m.MANIFEST, m.SIGNATURE} - names):
        raise Broken(f"This is not an evidence bundle, or its {name} was removed.")
    content = _read(archive, m.MANIFEST, m.LARGEST_LISTING)
    try:
        found = msgspec.json.decode(content, type=prepared(_Version))
        if found.format == m.FORMAT and found.version > m.VERSION:
            raise Broken("The bundle was written by a newer Handrail. Update Handrail to check it.")
        manifest = msgspec.json.decode(content, type=prepared(m.Manifest))
        digest = chain.digest("bundle", content.decode())
    except chain.UNREADABLE:
        raise Broken("The bundle's manifest is damaged.") from None
    signature = _read(archive, m.SIGNATURE, 1_000).decode(errors="replace")
    if found != _Version(m.FORMAT, m.VERSION) or not is_signed("bundle", digest, manifest.signer, signature):
        raise Broken("The bundle's manifest or its signature was changed.")
    if not is_signed("event", manifest.head, manifest.head_signer, manifest.head_signature):
        raise Broken("The signature on the bundle's last event does not fit.")
    return manifest


def _lines(archive: zipfile.ZipFile, name: str) -> Iterator[str]:
    with archive.open(name) as file:
        while line := file.readline(m.LARGEST_PIECE):
            yield line.removesuffix(b"\n").decode(errors="replace")


def _verify_content(
    archive: zipfile.ZipFile, names: set[str], manifest: m.Manifest, progress: Progress
) -> bool:
    fixed = {m.EVENTS, m.TEXTS, m.REPORT, m.DECISIONS}
    for name in sorted((fixed | manifest.files.keys()) - names):
        raise Broken(f"“{excerpt(name, 100)}” was removed from the bundle.")
    for name in sorted(names - manifest.files.keys() - {m.MANIFEST, m.SIGNATURE}):
        raise Broken(f"“{excerpt(name, 100)}” was added to the bundle.")
    walk, total = Walk(manifest.session, manifest.length, manifest.head), len(manifest.files)
    texts = _lines(archive, m.TEXTS)
    for _ in walk.records((body, next(texts, "{}")) for body in _lines(archive, m.EVENTS)):
        progress(0, total)
    frames = {m.frame_name(frame_hash): frame_hash for frame_hash in walk.frames}
    attached = {m.attachment_name(attachment): attachment.key for attachment in walk.attachments}
    for name in sorted(manifest.files.keys() ^ (fixed | frames.keys() | attached.keys())):
        raise Broken(f"The bundle's events and its manifest disagree about “{excerpt(name, 100)}”.")
    for done, (name, expected) in enumerate(manifest.files.items(), 1):
        if name in frames and not _shows(_read(archive, name), frames[name]):
            raise walk.broken(f"screenshot {frames[name][:12]} was swapped or changed")
        with archive.open(name) as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        if found != expected or attached.get(name, found) != found:
            raise Broken(f"The bundle's {name} was changed.")
        progress(done, total)
    return walk.erased


def _shows(png: bytes, frame_hash: str) -> bool:
    try:
        return decode(png).frame.hash == frame_hash
    except HandrailError:
        return False
