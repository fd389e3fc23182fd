"""The list of sessions. It imports no SQLAlchemy, which would take most of `handrail sessions`' time."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from handrail.domain.errors import JournalError
from handrail.domain.spec import ComputerKind
from handrail.domain.value import Value, prepared
from handrail.journal.layout import FILE_NAME, REVISION


class Summary(Value, frozen=True):
    id: str
    task: str
    computer: ComputerKind
    status: str
    steps: int
    started_at: float
    closed_at: float | None


FIELDS = Summary.__struct_fields__


def oldest_first(rows: Iterable[Sequence[object]]) -> list[Summary]:
    try:
        found = msgspec.convert(
            [dict(zip(FIELDS, row, strict=True)) for row in rows], prepared(list[Summary])
        )
    except msgspec.ValidationError:
        raise JournalError("The list of sessions is damaged. Run: handrail verify") from None
    return sorted(found, key=lambda summary: summary.started_at)


def peek(home: Path) -> list[Summary] | None:
    """None if it takes a `Journal` to bring the file up to date, or to say what is wrong with it."""
    if not (path := home / FILE_NAME).exists():
        return []
    with suppress(sqlite3.Error), closing(sqlite3.connect(path)) as database:
        if database.execute("SELECT version_num FROM alembic_version").fetchone() == (REVISION,):
            return oldest_first(database.execute(f"SELECT {', '.join(FIELDS)} FROM sessions"))
    return None
