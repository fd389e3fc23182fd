"""What became of the rows of task lists. Their keys are in the chain, so erasing a session keeps them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from typing import Any

import sqlalchemy as sa

from handrail.domain import events as e
from handrail.domain.actions import Look
from handrail.domain.errors import JournalError
from handrail.domain.rows import LIKENESS, Entry, PastRun, Row, Standing
from handrail.journal import chain
from handrail.journal.journal import Journal, read_records
from handrail.journal.ledger import last
from handrail.journal.schema import events, ledger, sessions

_OF_A_LIST = '"task_list":'
START = sa.select(events.c.body).where(events.c.session == sessions.c.id, events.c.seq == 1).scalar_subquery()


def _row_in(start: str) -> Any:
    """The row that a session's first event names, or None. Its texts are left as hashes."""
    return json.loads(start)["event"]["spec"]["row"] if _OF_A_LIST in start else None


def line_in(start: str) -> int | None:
    """None for a damaged event too, so that the session can still be found and erased."""
    try:
        return int(row["line"]) if (row := _row_in(start)) else None
    except chain.UNREADABLE:
        return None


def _rows(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Iterator[tuple[Any, str, str]]:
    """Each session of a list, oldest first, with its row's key and its list's id."""
    query = sa.select(
        sessions.c.id, sessions.c.status, sessions.c.closed_at, sessions.c.held_since, START
    ).where(*conditions)
    with connection.execute(query.order_by(sessions.c.started_at)) as found:
        for session in found:
            try:
                if row := _row_in(session[-1]):
                    yield session, row["key"], row["task_list"]["id"]
            except chain.UNREADABLE:
                raise JournalError(
                    f"The record of session {session.id} is damaged. Run: handrail verify"
                ) from None


def _sent_input(connection: sa.Connection, session: str) -> bool:
    """A person in control may have done anything."""
    happened = [record.event for record in read_records(connection, session)]
    return any(
        isinstance(event, e.ControlTaken)
        or (isinstance(event, e.InputIntended) and not isinstance(event.action, Look))
        for event in happened
    )


def _standing(connection: sa.Connection, session: Any) -> Standing:
    if session.closed_at is None:
        return "open"
    if session.status == "succeeded":
        return "succeeded"
    had_a_computer = session.held_since is not None
    return "sent input" if had_a_computer and _sent_input(connection, session.id) else "untouched"


def past_runs(journal: Journal, entries: Collection[Entry]) -> list[PastRun]:
    """A row that differs only in its dates' spelling or by new columns may be the same: a person must say."""
    alike, runs = defaultdict[str, set[str]](set), []
    for entry in entries:
        for likeness in (entry.key[:LIKENESS], *entry.narrower):
            alike[likeness].add(entry.key)
    with journal.database.reading() as connection:
        for session, key, _ in [each for each in _rows(connection) if each[1][:LIKENESS] in alike]:
            standing, candidates = _standing(connection, session), alike[key[:LIKENESS]]
            if key in candidates:
                runs.append(PastRun(key, session.id, standing))
            elif standing != "untouched":
                runs += [PastRun(each, session.id, "sent input") for each in candidates]
    return runs


def position(journal: Journal) -> int:
    with journal.database.reading() as connection:
        return last(connection)[0]


def is_taken(connection: sa.Connection, row: Row) -> bool:
    """Whether the row is open elsewhere, or has done anything since its list was looked up."""
    since = sa.select(ledger.c.session).where(ledger.c.seq > row.task_list.looked_up)
    unforeseen = sessions.c.id.in_(since.union(sa.select(sessions.c.id).filter_by(closed_at=None)))
    found = list(_rows(connection, unforeseen, START.contains(row.key)))
    return any(key == row.key and _standing(connection, session) != "untouched" for session, key, _ in found)


def sessions_of(journal: Journal, task_list: str) -> list[str]:
    with journal.database.reading() as connection:
        return [session.id for session, _, list_id in _rows(connection) if list_id == task_list]


def rows_run_by(journal: Journal, ids: Collection[str]) -> dict[str, Row]:
    """Leaves out the sessions that are not of a list, and those whose first event is damaged."""
    listed = sa.select(sessions.c.id).where(sessions.c.id.in_(ids), START.contains(_OF_A_LIST))
    rows = {}
    with journal.database.reading() as connection:
        for session in connection.scalars(listed).all():
            with suppress(JournalError), closing(read_records(connection, session)) as records:
                if isinstance(event := next(records).event, e.Started) and event.spec.row:
                    rows[session] = event.spec.row
    return rows
