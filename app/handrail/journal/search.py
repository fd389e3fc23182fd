"""Finding sessions."""

import json
from typing import Any

import msgspec
import sqlalchemy as sa

from handrail.domain.archive import PAGE, Filters, Found, Page, Query
from handrail.domain.errors import HandrailError, JournalError
from handrail.domain.value import prepared
from handrail.domain.wording import excerpt
from handrail.journal import chain, index
from handrail.journal.journal import Journal
from handrail.journal.rows import START, line_in
from handrail.journal.schema import sessions, words

_MOST_WORDS = 20
_LONGEST_TEXT = 1_000
_SHOWN = [START if name == "line" else sessions.c[name] for name in Found.__struct_fields__]
_DAMAGED = "The list of sessions is damaged. Run: handrail verify"


def _conditions(query: Query) -> list[sa.ColumnElement[bool]]:
    asked = dict.fromkeys(index.split(query.text))
    if len(asked) > _MOST_WORDS or len(query.text) > _LONGEST_TEXT:
        raise HandrailError(f"Search for at most {_MOST_WORDS} words and {_LONGEST_TEXT:,} characters.")
    conditions = []
    if query.since is not None:
        conditions.append(sessions.c.started_at >= query.since)
    if query.until is not None:
        conditions.append(sessions.c.started_at < query.until)
    for column, value in ((sessions.c.status, query.outcome), (sessions.c.risk, query.risk)):
        if value:
            conditions.append(column == value)
    for column, value in ((sessions.c.reviewers, query.reviewer), (sessions.c.sites, query.site)):
        if value:  # LIKE would ignore case in SQLite, and two reviewers may differ in nothing else
            conditions.append(sa.func.replace(column, index.listed(value), "") != column)
    for word in asked:
        said = sa.exists().where(
            words.c.session == sessions.c.id, words.c.text.contains(word, autoescape=True)
        )
        conditions.append(sessions.c.id.startswith(word, autoescape=True) | said)
    return conditions


def _newest_first(query: Query) -> sa.Select[Any]:
    return (
        sa.select(sessions.c.id)
        .where(*_conditions(query))
        .order_by(sessions.c.started_at.desc(), sessions.c.id)
    )


def matching(journal: Journal, query: Query) -> list[str]:
    """Their ids, newest first."""
    with journal.database.reading() as connection:
        return list(connection.scalars(_newest_first(query)))


def search(journal: Journal, query: Query, offset: int = 0) -> Page:
    """The database counts, since each row that Python reads takes a turn from the window's thread."""
    found = _newest_first(query)
    with journal.database.reading() as connection:
        rows = connection.execute(found.with_only_columns(*_SHOWN).limit(PAGE).offset(offset)).all()
        total = offset + len(rows)
        if len(rows) == PAGE or (offset and not rows):
            total = connection.execute(
                sa.select(sa.func.count()).select_from(found.order_by(None).subquery())
            ).scalar_one()
    return Page(tuple(map(_found, rows)), total)


def _found(row: Any) -> Found:
    try:
        fields = dict(zip(Found.__struct_fields__, row, strict=True))
        fields |= {"reviewers": json.loads(row.reviewers), "sites": json.loads(row.sites)}
        return msgspec.convert(fields | {"line": line_in(fields["line"])}, prepared(Found))
    except chain.UNREADABLE:
        raise JournalError(_DAMAGED) from None


def filters(journal: Journal) -> Filters:
    with journal.database.reading() as connection:
        reviewers, outcomes, sites = (
            connection.scalars(sa.select(column).distinct()).all()
            for column in (sessions.c.reviewers, sessions.c.status, sessions.c.sites)
        )
    return Filters(_names(reviewers), tuple(sorted(outcomes)), _names(sites))


def _names(lists: Any) -> tuple[str, ...]:
    try:
        return tuple(sorted({name for each in lists for name in json.loads(each)}, key=str.casefold))
    except chain.UNREADABLE:
        raise JournalError(_DAMAGED) from None


def session_named(journal: Journal, prefix: str) -> str:
    """The one session whose id begins so."""
    begins = sessions.c.id.startswith(chain.valid(prefix).lower(), autoescape=True)
    with journal.database.reading() as connection:
        found = connection.scalars(
            sa.select(sessions.c.id).where(begins).order_by(sessions.c.id).limit(5)
        ).all()
    if not (found and prefix):
        raise HandrailError(f"There is no session “{excerpt(prefix)}”. To list them, run: handrail sessions")
    if len(found) > 1 and prefix not in found:
        raise HandrailError(f"Several sessions begin with “{prefix}”, such as {', '.join(found)}.")
    return str(found[0])
