"""Where the bytes of frames and attachments are kept."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from handrail.domain.errors import JournalError


class FrameStore(Protocol):
    """Named bytes, apart for each session. Any thread may call it. It raises `JournalError`."""

    def put(self, session: str, name: str, content: bytes) -> None:
        """Durably. A name that is already there is left as it is."""

    def get(self, session: str, name: str) -> bytes | None: ...

    def names(self, session: str) -> list[str]: ...

    def erase(self, session: str, name: str = "") -> None:
        """That one, or with no name all of the session's."""

    def size(self, session: str) -> int:
        """In bytes."""


class Folder:
    """One folder on disk for each session."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, *parts: str) -> Path:
        if any(part.startswith(".") or Path(part).name != part for part in parts) or not parts[0]:
            raise JournalError("The record names a screenshot that cannot exist. Run: handrail verify")
        return self._folder.joinpath(*parts)

    def put(self, session: str, name: str, content: bytes) -> None:
        path = self._path(session, name)
        with _explained("A screenshot cannot be saved"):
            if path.exists():
                return
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(path)

    def get(self, session: str, name: str) -> bytes | None:
        with _explained("A saved screenshot cannot be read"), suppress(FileNotFoundError):
            return self._path(session, name).read_bytes()
        return None

    def names(self, session: str) -> list[str]:
        with _explained("The saved screenshots cannot be listed"), suppress(FileNotFoundError):
            return [path.name for path in self._path(session).iterdir()]
        return []

    def erase(self, session: str, name: str = "") -> None:
        with _explained("A saved screenshot cannot be removed"), suppress(FileNotFoundError):
            if name:
                self._path(session, name).unlink()
            else:
                shutil.rmtree(self._path(session))

    def size(self, session: str) -> int:
        total = 0
        for name in self.names(session):
            with suppress(OSError):  # compacted or erased meanwhile
                total += (self._path(session) / name).stat().st_size
        return total


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JournalError(f"{what}: {error.strerror}.") from error
