"""Checking that the journal is as it was written. Each check raises `Broken` at the first fault."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

import sqlalchemy as sa

from handrail.domain import events as e
from handrail.domain.archive import Progress
from handrail.domain.errors import JournalError, NotAllowed
from handrail.journal import chain
from handrail.journal.checking import Broken, Walk
from handrail.journal.index import Index
from handrail.journal.journal import Journal, row_of
from handrail.journal.schema import decisions, events, ledger, sessions, words
from handrail.journal.signing import is_signed

_BATCH = 500
_LEDGER = "The ledger of sessions"
# Built once: building a query takes longer than running it.
_SESSION = sa.bindparam("session", type_=sa.Text)
_ROW = sa.select(sessions).filter_by(id=_SESSION)
_ENTRIES = sa.select(ledger).filter_by(session=_SESSION)
_EVENTS = (
    sa.select(events.c.seq, events.c.body, events.c.hash, events.c.texts)
    .filter_by(session=_SESSION)
    .order_by(events.c.seq)
)
_DECISIONS = sa.select(decisions).filter_by(session=_SESSION).order_by(decisions.c.seq)
_WORDS = sa.select(words).filter_by(session=_SESSION)


def verify_journal(
    journal: Journal,
    progress: Progress = lambda done, total: None,
    keys: Collection[str] = (),
    head: str = "",
) -> int:
    """Returns the number of sessions checked. `keys` take the place of the signers that are known here.

    `head` is one that an earlier check gave. Reads are short, so sessions can run meanwhile.
    """
    trusted = keys or journal.signer.known()
    _verify_ledger(journal, trusted)
    _verify_witnesses(journal, head)
    with journal.database.reading() as connection:
        named = sa.select(ledger.c.session)
        for column in (sessions.c.id, events.c.session, decisions.c.session, words.c.session):
            if (added := connection.scalar(sa.select(column).except_(named).limit(1))) is not None:
                raise Broken(f"Session {added} was added, or cut out of the ledger of sessions.")
        order = named.group_by(ledger.c.session).order_by(sa.func.min(ledger.c.seq))
        listed = connection.scalars(order).all()
    for done, session in enumerate(listed):
        progress(done, len(listed))
        with journal.database.reading() as connection:
            walk = check_session(connection, session, trusted)
        try:
            for _ in journal.frames.checked(session, walk.frames, walk.attachments):
                progress(done, len(listed))
        except Broken:
            with journal.database.reading() as connection:
                if not row_of(connection, session)["erased"]:  # meanwhile
                    raise
        if walk.erased and journal.frames.store.names(session):
            raise walk.broken("it was erased, yet screenshots of it remain. Erase it again")
    progress(len(listed), len(listed))
    return len(listed)


def verify_session(journal: Journal, session: str) -> None:
    """Its chain only. In a team, other machines' keys have signed too."""
    with journal.database.reading() as connection:
        check_session(connection, session, None if journal.shared else journal.signer.known())


def require_trusted(signer: str, trusted: Collection[str] | None, what: str) -> None:
    if trusted is not None and signer not in trusted:
        raise Broken(f"{what} was signed by an unknown signer: {signer}.")


def _verify_ledger(journal: Journal, trusted: Collection[str]) -> None:
    previous = ""
    for seq, row in enumerate(_ledger_rows(journal), 1):
        if row.seq != seq:
            raise Broken(f"{_LEDGER}: entry {seq} is missing.")
        entry = _entry(row)
        if (entry["seq"], entry["prev"]) != (seq, previous):
            raise Broken(f"{_LEDGER}: entry {seq} does not follow from the one before it.")
        require_trusted(row.signer, trusted, f"{_LEDGER}: entry {seq}")
        previous = row.hash


def _ledger_rows(journal: Journal) -> Iterator[Any]:
    query = first = sa.select(ledger).order_by(ledger.c.seq).limit(_BATCH)
    while True:
        with journal.database.reading() as connection:
            rows = connection.execute(query).all()
        if not rows:
            return
        yield from rows
        query = first.where(ledger.c.seq > rows[-1].seq)


def _entry(row: Any) -> dict[str, Any]:
    if chain.digest("ledger", row.body) == row.hash and is_signed(
        "ledger", row.hash, row.signer, row.signature
    ):
        try:
            entry = json.loads(row.body)
            if entry["session"] == row.session:
                return {name: entry[name] for name in ("seq", "prev", "length", "head")}
        except chain.UNREADABLE:
            pass
    raise Broken(f"{_LEDGER}: entry {row.seq} or its signature was changed.")


def _verify_witnesses(journal: Journal, head: str) -> None:
    heads = journal.witness.heads()
    while noted := list(islice(heads, _BATCH)):
        query = sa.select(ledger.c.seq, ledger.c.hash).where(ledger.c.seq.in_([seq for seq, _ in noted]))
        with journal.database.reading() as connection:
            found = {seq: digest for seq, digest in connection.execute(query)}  # noqa: C416
        for seq, digest in noted:
            if found.get(seq) != digest:
                raise Broken(
                    f"{_LEDGER} was cut off at entry {seq}, which {journal.witness.path} lists: "
                    "sessions were deleted, or an older copy of the journal was put back."
                )
    with journal.database.reading() as connection:
        if head and connection.scalar(sa.select(ledger.c.seq).where(ledger.c.hash == head)) is None:
            raise Broken(f"{_LEDGER} does not hold the head {head}: it was cut off or rewritten.")


def check_session(connection: sa.Connection, session: str, trusted: Collection[str] | None) -> Walk:
    this = {"session": session}
    row = connection.execute(_ROW, this).mappings().first()
    if row is None:
        raise Broken(f"Session {session} was deleted.")
    entries = [_entry(entry) for entry in connection.execute(_ENTRIES, this)]
    sealed = {entry["length"]: entry["head"] for entry in entries}
    walk = Walk(session, row["seq"], row["head"])
    if not (isinstance(row["seq"], int) and is_signed("event", row["head"], row["signer"], row["signature"])):
        raise walk.broken("its signature does not fit: its last events were cut off or changed")
    require_trusted(row["signer"], trusted, f"Session {session}")
    if max(sealed, default=0) > row["seq"]:
        raise walk.broken("its last events were cut off")

    def bodies(rows: Iterable[Any]) -> Iterator[tuple[str, str]]:
        for expected, (seq, body, stored_hash, texts) in enumerate(rows, 1):
            if seq != expected:
                raise walk.broken(f"event {expected} is missing")
            if chain.digest("event", body) != stored_hash or sealed.get(seq, stored_hash) != stored_hash:
                raise walk.broken(f"event {seq} was changed")
            yield body, texts

    with connection.execute(_EVENTS, this) as rows:
        expected = _index(session, walk, walk.records(bodies(rows)))
    if 1 not in sealed or (expected.row["closed_at"] is not None and row["seq"] not in sealed):
        raise walk.broken("its entry was cut out of the ledger of sessions")
    for name, value in expected.row.items():
        if row[name] != value:
            raise walk.broken(f"its “{name}” in the index was changed")
    if [dict(each) for each in connection.execute(_DECISIONS, this).mappings()] != expected.decisions:
        raise walk.broken("its decisions in the index were changed")
    if {each.seq: each.text for each in connection.execute(_WORDS, this)} != expected.words:
        raise walk.broken("its words in the index were changed")
    return walk


def _index(session: str, walk: Walk, records: Iterator[e.Record]) -> Index:
    try:
        return Index(session, records)
    except Broken:
        raise
    except (NotAllowed, JournalError, AssertionError, LookupError):
        for _ in records:  # a fault in the chain says more, if there is one
            pass
        raise walk.broken("its events cannot have happened in that order") from None
