"""Each row of a list with what became of it. The file that this makes can be imported again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from handrail.domain.rows import Entry
from handrail.domain.session import Session

RESULT_PREFIX = "Handrail "  # of the columns that an export adds, and an import leaves out
_RESULTS = ("status", "answer", "problem", "steps", "ended", "session")
# A spreadsheet drops leading zeros and a long number's last digits, and reads 12E3 as 12000.
_NOT_A_NUMBER = re.compile(r"0[0-9]+|[0-9]{12,}|[0-9]+[Ee][+-]?[0-9]+|'.*", re.DOTALL)


def entry_of(session: Session) -> Entry:
    spec, row = session.spec, session.spec.row
    assert row
    return Entry(row.line, row.key, spec.task, spec.url, row.details, row.attachments)


def columns(entries: Sequence[Entry]) -> list[dict[str, str]]:
    """Each row's cells by heading. All have the same headings."""
    rows = [
        {"Task": entry.task, **({"URL": entry.url} if entry.url else {}), **dict(entry.details)}
        | {f"Attachment {n}".removesuffix(" 1"): each.name for n, each in enumerate(entry.attachments, 1)}
        for entry in entries
    ]
    blank = {heading: "" for row in rows for heading in row}
    return [blank | row for row in rows]


def _result(entry: Entry, session: Session | None) -> list[str | int]:
    if session is None:
        return ["not started", *[""] * (len(_RESULTS) - 1)]
    answer = session.step.text if session.step and not session.step.calls else ""
    ended = (
        session.ended_at and f"{datetime.fromtimestamp(session.ended_at, UTC).astimezone():%Y-%m-%d %H:%M}"
    )
    return [
        session.status if entry_of(session).key == entry.key else f"similar row: {session.status}",
        answer,
        session.end_reason or session.failure,
        session.steps,
        ended or "",
        session.id,
    ]


def headings(entries: Sequence[Entry]) -> list[str]:
    return [*columns(entries)[0], *(RESULT_PREFIX + name for name in _RESULTS)]


def lines(entries: Sequence[Entry], sessions: Iterable[Session | None]) -> Iterator[list[str | int]]:
    for entry, row, session in zip(entries, columns(entries), sessions, strict=True):
        cells = [*row.values(), *_result(entry, session)]
        yield [
            f"'{cell}" if isinstance(cell, str) and _NOT_A_NUMBER.fullmatch(cell) else cell for cell in cells
        ]
