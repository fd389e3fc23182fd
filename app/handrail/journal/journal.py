"""Appending to the record, and reading it back."""

import shutil
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from handrail.domain import events as e
from handrail.domain.archive import ERASED
from handrail.domain.errors import HandrailError, JournalError, NotAllowed
from handrail.domain.ports import AgentStore
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.journal import chain, index, ledger
from handrail.journal.agent_store import JournalAgentStore
from handrail.journal.database import Database
from handrail.journal.frames import Frames
from handrail.journal.layout import FILE_NAME
from handrail.journal.schema import checkpoints, decisions, events, sessions, uploads, words
from handrail.journal.signing import Signer
from handrail.journal.store import Folder, FrameStore
from handrail.journal.summaries import FIELDS, Summary, oldest_first
from handrail.settings.home import make_private

# Disk space that is kept for the sessions under way.
RESERVE = 500 * 2**20
RESERVE_PER_SESSION = 50 * 2**20

_THIS = sessions.c.id == sa.bindparam("session")
_ROW = sa.select(*(column for column in sessions.c if column.name != "task")).where(_THIS)
_UPDATE = sessions.update().where(_THIS)
_INSERT_EVENT, _INSERT_WORDS, _INSERT_DECISION = events.insert(), words.insert(), decisions.insert()


class Journal:
    login = ""  # to a team's database

    def __init__(self, home: Path, database: Database | None = None, store: FrameStore | None = None) -> None:
        """The database and the frames are in `home` unless others are given."""
        self.home = home
        self.shared = database is not None
        make_private(home)
        try:
            if not (self.shared or (home / FILE_NAME).exists()):
                (home / FILE_NAME).touch(mode=0o600)
        except OSError as error:
            raise JournalError(f"The journal in {home} cannot be opened: {error.strerror}.") from error
        self.database = database or Database(home / FILE_NAME)
        self.frames = Frames(store or Folder(home / "frames"))
        self.signer = Signer(home)
        self.witness = ledger.Witness(home / ("team-heads.txt" if self.shared else "heads.txt"))
        self.rebuilding = threading.Lock()  # held while the database file is rewritten

    def admit(self) -> None:
        """Call on a thread before a new session, so that nothing is left to wait for on the engine's loop."""
        self.signer.load()
        with self.rebuilding:
            room = self.room()
        if room is not None and room < 0:
            raise HandrailError(
                f"The disk that holds {self.home} is nearly full, and what is left is kept for the sessions "
                f"under way. Free at least {-room // 2**20 + 1:,} MB, or erase old sessions in History."
            )

    def room(self) -> int | None:
        """The bytes that new sessions may still use. None if the record is on a server."""
        if self.shared:
            return None
        running = sessions.c.closed_at.is_(None) & sessions.c.held_since.is_not(None)
        with self.database.reading() as connection:
            count = connection.execute(sa.select(sa.func.count()).where(running)).scalar_one()
        return shutil.disk_usage(self.home).free - RESERVE - count * RESERVE_PER_SESSION

    def append(self, session: Session, record: e.Record) -> None:
        """Store a record durably. `session` is the state that it leads to."""
        with self.database.writing() as connection:
            head = self._append(connection, session, record)
        if head:
            self.witness.note(head)

    def redact(self, session: Session, at: float, before: int, mask: Callable[[str], str]) -> e.Record:
        """Mask secrets in the texts of the records before `before`, and append the record that says so."""
        replaced, indexed = [], False
        earlier = (events.c.session == session.id) & (events.c.seq < before)
        with self.database.writing() as connection:
            for seq, stored in connection.execute(
                sa.select(events.c.seq, events.c.texts).where(earlier)
            ).all():
                texts = chain.read_texts(stored)
                # A new salt too: with the old one, the old hash would let the secret be guessed.
                masked = {
                    name: chain.salted(new)
                    for name, (_, text) in texts.items()
                    if (new := mask(text)) != text
                }
                if not masked:
                    continue
                replaced += [(name, new_name) for name, (new_name, _) in masked.items()]
                now = texts | {name: entry for name, (_, entry) in masked.items()}
                this = earlier & (events.c.seq == seq)
                connection.execute(events.update().where(this), {"texts": chain.write_texts(now)})
                body = connection.execute(sa.select(events.c.body).where(this)).scalar_one()
                old, fresh = (index.searchable(chain.unlink(body, each).event) for each in (texts, now))
                indexed |= old != fresh
            if indexed:
                _rebuild_index(connection, session.id)
            record = e.Record(session.seq + 1, at, e.Redacted(tuple(replaced)))
            head = self._append(connection, session, record)
        if head:
            self.witness.note(head)
        # The record stands even if a reader holds the log open. The next purge catches up.
        with suppress(JournalError):
            self.database.purge()
        return record

    def erase_texts(self, session: str, at: float, by: str) -> None:
        """The database's part of `erasure.erase`. It needs no fold, so it works on a damaged session."""
        self.signer.load()
        with self.database.writing() as connection:
            row = row_of(connection, session)
            if row["closed_at"] is None:
                raise NotAllowed("A session's content can be erased only after it has ended.")
            if row["erased"]:
                return
            connection.execute(events.update().where(events.c.session == session), {"texts": "{}"})
            for table in (words, checkpoints, uploads):
                connection.execute(table.delete().where(table.c.session == session))
            record = e.Record(row["seq"] + 1, at, e.Erased(by))
            head = self._link(connection, session, row, record, index.erased(record))
            noted = ledger.add(connection, self.signer, session, record.seq, head)
        self.witness.note(noted)

    def records(self, session: str, after: int = 0) -> list[e.Record]:
        with self.database.reading() as connection:
            return list(read_records(connection, session, after))

    def summaries(self, closed_limit: int | None = None) -> list[Summary]:
        """Every open session and the latest closed ones, oldest first."""
        query = sa.select(*(sessions.c[name] for name in FIELDS))
        closed = query.where(sessions.c.closed_at.is_not(None)).order_by(sessions.c.closed_at.desc())
        with self.database.reading() as connection:
            rows = [
                *connection.execute(query.where(sessions.c.closed_at.is_(None))),
                *connection.execute(closed.limit(closed_limit)),
            ]
        return oldest_first(rows)

    def agent_store(self, session: str) -> AgentStore:
        return JournalAgentStore(self.database, self.frames, session)

    def close(self) -> None:
        self.database.close()

    def _append(self, connection: sa.Connection, session: Session, record: e.Record) -> ledger.Head | None:
        row = connection.execute(_ROW, {"session": session.id}).mappings().first()
        if record.seq != (row["seq"] if row else 0) + 1:
            raise JournalError("Something else has written to this session's record.")
        changed = index.changes(row, session, record)
        head = self._link(connection, session.id, row, record, changed)
        if text := index.joined(index.searchable(record.event)):
            connection.execute(_INSERT_WORDS, {"session": session.id, "seq": record.seq, "text": text})
        if decided := index.decision(session, record):
            connection.execute(_INSERT_DECISION, decided)
        if isinstance(record.event, e.Replied | e.Ended):
            needed = "" if session.outcome else session.checkpoint
            connection.execute(
                checkpoints.delete().where(checkpoints.c.session == session.id, checkpoints.c.name != needed)
            )
        if session.closed:
            texts = connection.scalars(sa.select(words.c.text).where(words.c.session == session.id))
            _replace_words(connection, session.id, {index.MERGED: index.joined(texts)})
        if record.seq == 1 or session.closed:
            return ledger.add(connection, self.signer, session.id, record.seq, head)
        return None

    def _link(
        self,
        connection: sa.Connection,
        session: str,
        row: Mapping[Any, Any] | None,
        record: e.Record,
        changed: index.Row,
    ) -> str:
        body, texts = chain.link(session, record, row["head"] if row else "")
        head = chain.digest("event", body)
        stored = {"body": body, "hash": head, "texts": chain.write_texts(texts)}
        connection.execute(_INSERT_EVENT, stored | {"session": session, "seq": record.seq})
        changed = changed | {"head": head} | self.signer.sign("event", head)
        if row:
            connection.execute(_UPDATE, changed | {"session": session})
        else:
            connection.execute(sessions.insert(), changed)
        return head


def row_of(connection: sa.Connection, session: str) -> sa.RowMapping:
    """A session's row in the index, without its task."""
    row = connection.execute(_ROW, {"session": session}).mappings().first()
    if row is None:
        raise HandrailError(f"There is no session “{excerpt(session)}”.")
    return row


def read_records(connection: sa.Connection, session: str, after: int = 0) -> Generator[e.Record, None, None]:
    erased = connection.scalar(sa.select(sessions.c.erased).where(sessions.c.id == session))
    query = sa.select(events.c.body, events.c.texts).where(events.c.session == session, events.c.seq > after)
    with connection.execute(query.order_by(events.c.seq)) as rows:
        try:
            for body, texts in rows:
                if erased:
                    yield chain.record_of(chain.parse(body, lambda _: ERASED))
                else:
                    yield chain.unlink(body, chain.read_texts(texts))
        except chain.UNREADABLE:
            raise JournalError(f"The record of session {session} is damaged. Run: handrail verify") from None


def _replace_words(connection: sa.Connection, session: str, texts: dict[int, str]) -> None:
    connection.execute(words.delete().where(words.c.session == session))
    if rows := [{"session": session, "seq": seq, "text": text} for seq, text in texts.items()]:
        connection.execute(_INSERT_WORDS, rows)


def _rebuild_index(connection: sa.Connection, session: str) -> None:
    fresh = index.Index(session, read_records(connection, session))
    connection.execute(_UPDATE, {"session": session, "task": fresh.row["task"], "sites": fresh.row["sites"]})
    _replace_words(connection, session, fresh.words)
