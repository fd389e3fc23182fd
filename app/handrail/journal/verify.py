"""Checking that the record is as it was written. Each check raises `JournalError` at the first fault."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

import sqlalchemy as sa

from handrail.domain.errors import HandrailError, JournalError
from handrail.domain.pixels import decode
from handrail.journal import chain
from handrail.journal.journal import Journal
from handrail.journal.schema import events, ledger, sessions


def verify_journal(journal: Journal) -> int:
    """Returns the number of sessions checked."""
    heads: dict[str, dict[int, str]] = defaultdict(dict)
    with journal.database.reading() as connection:
        rows = connection.execute(sa.select(ledger).order_by(ledger.c.seq))
        for _, entry in _links(rows, "ledger", "The list of sessions"):
            heads[entry["session"]][entry["length"]] = entry["head"]
        listed = set(connection.scalars(sa.select(sessions.c.id).union(sa.select(events.c.session))))
        for session in sorted(listed - heads.keys()):
            raise JournalError(f"Session {session} was added: the list of sessions does not name it.")
        for session, known in heads.items():
            for frame in _verify_chain(connection, session, known):
                _verify_frame(journal, session, frame)
    return len(heads)


def verify_session(journal: Journal, session: str) -> None:
    with journal.database.reading() as connection:
        _verify_chain(connection, session, {})


def _links(
    rows: sa.Result[Any], kind: Literal["event", "ledger"], what: str
) -> Iterator[tuple[Any, dict[str, Any]]]:
    previous = ""
    for seq, row in enumerate(rows, 1):
        if row.seq != seq:
            raise JournalError(f"{what}: entry {seq} is missing.")
        if chain.digest(kind, row.body) != row.hash:
            raise JournalError(f"{what}: entry {seq} was changed.")
        body = json.loads(row.body)
        if (body["seq"], body["prev"]) != (seq, previous):
            raise JournalError(f"{what}: entry {seq} does not follow from the one before it.")
        previous = row.hash
        yield row, body


def _verify_chain(connection: sa.Connection, session: str, known: dict[int, str]) -> set[str]:
    """Returns the hashes of the frames that the session names."""
    what = f"Session {session}"
    last = connection.execute(
        sa.select(sessions.c.seq, sessions.c.head).where(sessions.c.id == session)
    ).first()
    if last is None:
        raise JournalError(f"{what} was deleted.")
    expected = {last.seq: last.head} | known
    frames: set[str] = set()
    altered: dict[str, tuple[int, str]] = {}
    redacted: dict[str, str] = {}
    rows = connection.execute(sa.select(events).where(events.c.session == session).order_by(events.c.seq))
    for row, body in _links(rows, "event", what):
        if body["session"] != session or row.seq > last.seq or expected.pop(row.seq, row.hash) != row.hash:
            raise JournalError(f"{what}: entry {row.seq} is not the one that was written.")
        try:
            texts: chain.Texts = json.loads(row.texts)
            chain.unlink(row.body, texts)
            actual = {name: chain.text_hash(salt, text) for name, (salt, text) in texts.items()}
        except (ValueError, LookupError, TypeError):
            raise JournalError(f"{what}: the text of entry {row.seq} is damaged.") from None
        altered |= {name: (row.seq, found) for name, found in actual.items() if found != name}
        redacted |= dict(body["event"].get("hashes", ()))
        frames.update(_frames_in(body["event"]))
    if expected:
        raise JournalError(f"{what}: its last entries were cut off.")
    for name, (seq, found) in altered.items():
        if redacted.get(name) != found:
            raise JournalError(f"{what}: the text of entry {seq} was changed.")
    return frames


def _frames_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if "hash" in value:
            yield value["hash"]
        for item in value.values():
            yield from _frames_in(item)


def _verify_frame(journal: Journal, session: str, frame: str) -> None:
    try:
        intact = decode(journal.frames.get(session, frame)).frame.hash == frame
    except HandrailError:
        intact = False
    if not intact:
        raise JournalError(f"Session {session}: screenshot {frame[:12]} is missing or was changed.")
