"""Screenshots on disk, one folder for each session."""

import os
import tempfile
from pathlib import Path

from handrail.domain.errors import JournalError


class Frames:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _path(self, session: str, frame_hash: str) -> Path:
        return self._folder / session / f"{frame_hash}.png"

    def put(self, session: str, frame_hash: str, png: bytes) -> None:
        path = self._path(session, frame_hash)
        if path.exists():
            return
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
                file.write(png)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(path)
        except OSError as error:
            raise JournalError(f"A screenshot cannot be saved: {error.strerror}.") from error

    def get(self, session: str, frame_hash: str) -> bytes:
        try:
            return self._path(session, frame_hash).read_bytes()
        except OSError as error:
            raise JournalError(f"A saved screenshot cannot be read: {error.strerror}.") from error
