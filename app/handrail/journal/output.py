"""Writing an export so that it is whole or absent."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from handrail.domain.errors import HandrailError


@contextmanager
def draft_of(path: Path, home: Path) -> Iterator[Path]:
    """A private file, alone in a folder, that takes `path`'s place if all goes well."""
    try:
        if path.resolve().parent == home.resolve() and path.suffix not in (".zip", ".csv", ".jsonl"):
            raise HandrailError(f"{path} could be one of Handrail's own files. Choose another name.")
        if path.exists() and not path.is_file():
            raise HandrailError(f"{path} is a folder or a device. Give a file's name.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".handrail-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            yield draft
            draft.replace(path)
    except OSError as error:
        raise HandrailError(f"{path} cannot be written: {error.strerror}.") from None


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
