"""Appending to the record, and reading it back."""

import json
from collections.abc import Callable
from pathlib import Path

import msgspec
import sqlalchemy as sa

from handrail.domain import events as e
from handrail.domain.errors import JournalError
from handrail.domain.ports import AgentStore
from handrail.domain.session import Session
from handrail.domain.spec import ComputerKind
from handrail.domain.value import Value
from handrail.journal import chain
from handrail.journal.agent_store import JournalAgentStore
from handrail.journal.database import Database
from handrail.journal.frames import Frames
from handrail.journal.schema import checkpoints, events, ledger, sessions
from handrail.journal.store import Folder, FrameStore

_HEAD = sa.select(sessions.c.seq, sessions.c.head).where(sessions.c.id == sa.bindparam("session"))
_UPDATE_SESSION = sessions.update().where(sessions.c.id == sa.bindparam("session"))


class Summary(Value, frozen=True):
    id: str
    task: str
    computer: ComputerKind
    status: str
    steps: int
    started_at: float
    closed_at: float | None


class Journal:
    def __init__(self, home: Path, database: Database | None = None, store: FrameStore | None = None) -> None:
        """The database and the frames are in `home` unless others are given."""
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if database is None:
                (home / "journal.db").touch(mode=0o600)
        except OSError as error:
            raise JournalError(f"The journal in {home} cannot be opened: {error.strerror}.") from error
        self.database = database or Database(home / "journal.db")
        self.frames = Frames(store or Folder(home / "frames"))

    def append(self, session: Session, record: e.Record) -> None:
        """Store a record durably. `session` is the state that it leads to."""
        with self.database.writing() as connection:
            _append(connection, session, record)

    def redact(self, session: Session, at: float, before: int, mask: Callable[[str], str]) -> e.Record:
        """Mask secrets in the texts of the records before `before`, and append the record that says so."""
        replaced = []
        earlier = (events.c.session == session.id) & (events.c.seq < before)
        with self.database.writing() as connection:
            for seq, stored in connection.execute(
                sa.select(events.c.seq, events.c.texts).where(earlier)
            ).all():
                texts: chain.Texts = json.loads(stored)
                # A new salt too: with the old one, the old hash would let the secret be guessed.
                masked = {
                    name: chain.salted(new)
                    for name, (_, text) in texts.items()
                    if (new := mask(text)) != text
                }
                if masked:
                    replaced += [(name, new_name) for name, (new_name, _) in masked.items()]
                    texts |= {name: entry for name, (_, entry) in masked.items()}
                    connection.execute(
                        events.update().where(earlier, events.c.seq == seq), {"texts": json.dumps(texts)}
                    )
            row = sessions.c.id == session.id
            task = connection.execute(sa.select(sessions.c.task).where(row)).scalar_one()
            connection.execute(sessions.update().where(row), {"task": mask(task)})
            record = e.Record(session.seq + 1, at, e.Redacted(tuple(replaced)))
            _append(connection, session, record)
        self.database.purge()
        return record

    def records(self, session: str, after: int = 0) -> list[e.Record]:
        query = sa.select(events.c.body, events.c.texts).where(
            events.c.session == session, events.c.seq > after
        )
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(events.c.seq)).all()
        try:
            return [chain.unlink(body, json.loads(texts)) for body, texts in rows]
        except (ValueError, LookupError, TypeError) as error:
            raise JournalError(f"The record of session {session} is damaged. Run: handrail verify") from error

    def summaries(self, closed_limit: int | None = None) -> list[Summary]:
        """Every open session and the latest closed ones, oldest first."""
        query = sa.select(*(sessions.c[name] for name in Summary.__struct_fields__))
        closed = query.where(sessions.c.closed_at.is_not(None)).order_by(sessions.c.closed_at.desc())
        with self.database.reading() as connection:
            rows = [
                *connection.execute(query.where(sessions.c.closed_at.is_(None))),
                *connection.execute(closed.limit(closed_limit)),
            ]
        found = msgspec.convert(rows, list[Summary], from_attributes=True)
        return sorted(found, key=lambda summary: summary.started_at)

    def agent_store(self, session: str) -> AgentStore:
        return JournalAgentStore(self.database, self.frames, session)

    def close(self) -> None:
        self.database.close()


def _append(connection: sa.Connection, session: Session, record: e.Record) -> None:
    last_seq, previous = connection.execute(_HEAD, {"session": session.id}).first() or (0, "")
    if record.seq != last_seq + 1:
        raise JournalError("Something else has written to this session's record.")
    body, texts = chain.link(session.id, record, previous)
    head = chain.digest("event", body)
    connection.execute(
        events.insert(),
        {"session": session.id, "seq": record.seq, "body": body, "hash": head, "texts": json.dumps(texts)},
    )
    row = {
        "status": session.status,
        "steps": session.steps,
        "closed_at": record.at if session.closed else None,
        "seq": record.seq,
        "head": head,
    }
    if record.seq == 1:
        spec = session.spec
        begun = {"id": session.id, "task": spec.task, "computer": spec.computer, "started_at": record.at}
        connection.execute(sessions.insert(), row | begun)
    else:
        connection.execute(_UPDATE_SESSION, row | {"session": session.id})
    if record.seq == 1 or session.closed:
        _add_to_ledger(connection, session.id, record.seq, head)
    if isinstance(record.event, e.Replied | e.Ended):
        needed = "" if session.outcome else session.checkpoint
        connection.execute(
            checkpoints.delete().where(checkpoints.c.session == session.id, checkpoints.c.name != needed)
        )


def _add_to_ledger(connection: sa.Connection, session: str, length: int, head: str) -> None:
    last = sa.select(ledger.c.seq, ledger.c.hash).order_by(ledger.c.seq.desc()).limit(1)
    seq, previous = connection.execute(last).first() or (0, "")
    body = chain.canonical(
        {
            "v": chain.VERSION,
            "seq": seq + 1,
            "prev": previous,
            "session": session,
            "length": length,
            "head": head,
        }
    )
    connection.execute(ledger.insert(), {"seq": seq + 1, "body": body, "hash": chain.digest("ledger", body)})
