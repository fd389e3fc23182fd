"""The rows by which starts, commands and a worker's word reach whichever worker has a session."""

import uuid
from collections.abc import Collection
from typing import Literal, TypeVar

import msgspec
import sqlalchemy as sa

from handrail.domain.commands import Command
from handrail.domain.errors import JournalError, NotAllowed
from handrail.domain.spec import SessionSpec
from handrail.domain.value import Value, prepared
from handrail.team.database import TeamDatabase

T = TypeVar("T")

# The body may hold typed text, so it goes as soon as it has been dealt with.
_ANSWER = "UPDATE orders SET refusal = :refusal, body = '' WHERE id = :id AND refusal IS NULL"


class Start(Value, frozen=True):
    spec: SessionSpec
    files: tuple[bytes, ...] = ()


class Word(Value, frozen=True):
    """What became of an intent, from the worker that could not journal it."""

    intent: int  # its place in the record
    ran: bool


class Order(Value, frozen=True):
    id: str
    author: str
    kind: Literal["start", "command", "word"]
    session: str
    lineup: str | None  # None if there is no such session
    unattended: bool  # closed, or not begun and in no worker's hands


class Orders:
    def __init__(self, database: TeamDatabase) -> None:
        self._run = database.run

    def submit(self, *orders: tuple[str, Start | Command | Word]) -> list[str]:
        """Each is a session and what is asked of it. Returns their ids."""
        ids = [uuid.uuid4().hex for _ in orders]
        self._run(
            "INSERT INTO orders (id, kind, session, body) SELECT * FROM unnest(CAST(:ids AS text[]), "
            "CAST(:kinds AS text[]), CAST(:sessions AS text[]), CAST(:bodies AS bytea[]))",
            ids=ids,
            kinds=[{Start: "start", Word: "word"}.get(type(body), "command") for _, body in orders],
            sessions=[session for session, _ in orders],
            bodies=[msgspec.msgpack.encode(body) for _, body in orders],
        )
        return ids

    def refusals(self, ids: Collection[str]) -> dict[str, str]:
        """Of those that have been answered. Empty for one that was carried out."""
        query = "SELECT id, refusal FROM orders WHERE id = ANY(:ids) AND refusal IS NOT NULL"
        return {row.id: row.refusal for row in self._run(query, ids=list(ids))} if ids else {}

    def withdraw(self, order: str) -> bool:
        return bool(self._run("DELETE FROM orders WHERE id = :id AND refusal IS NULL RETURNING 1", id=order))

    def waiting(self) -> list[Order]:
        rows = self._run(
            "SELECT o.id, author, kind, o.session, lineup, s.id IS NULL OR closed_at IS NOT NULL "
            "OR (held_since IS NULL AND s.status IN ('starting', 'queued', 'paused') AND NOT EXISTS "
            "(SELECT FROM procrastinate_jobs j WHERE lock = lineup AND j.status = 'doing')) AS unattended "
            "FROM orders o LEFT JOIN placements USING (session) LEFT JOIN sessions s ON s.id = o.session "
            "WHERE refusal IS NULL ORDER BY o.number"
        )
        return msgspec.convert(rows, prepared(list[Order]), from_attributes=True)

    def body(self, order: Order, decoder: "msgspec.msgpack.Decoder[T]") -> T:
        rows = self._run("SELECT body FROM orders WHERE id = :id", id=order.id)
        try:
            return decoder.decode(rows[0].body if rows else b"")
        except (msgspec.DecodeError, RecursionError):
            raise NotAllowed("The worker does not understand that. Are both on the same version?") from None

    def refuse(self, order: Order, reason: str, seq: int | None = None) -> bool:
        """With `seq`, only if the record is still that long: a worker that is behind must refuse nothing."""
        still = (
            "" if seq is None else f" AND {seq:d} = (SELECT seq FROM sessions WHERE sessions.id = session)"
        )
        return bool(self._run(f"{_ANSWER}{still} RETURNING 1", id=order.id, refusal=reason.replace("\0", "")))

    def forget_old(self) -> None:
        self._run("DELETE FROM orders WHERE refusal IS NOT NULL AND at < now() - interval '1 day'")


class Overtaken(JournalError):
    """The order was withdrawn, or another worker dealt with it."""


def mark_done(connection: sa.Connection, order: Order) -> None:
    """In the transaction that journals it, so that it is carried out exactly once."""
    if not connection.execute(sa.text(_ANSWER), {"id": order.id, "refusal": ""}).rowcount:
        raise Overtaken("That order is no longer waiting.")
