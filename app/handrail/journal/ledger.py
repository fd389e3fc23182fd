"""The journal-wide chain, which holds each session's first and final hash."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from handrail.domain.errors import JournalError
from handrail.journal import chain
from handrail.journal.database import take_turns
from handrail.journal.schema import ledger
from handrail.journal.signing import Signer

Head = tuple[int, str]  # a chain's length and last hash

_LAST = sa.select(ledger.c.seq, ledger.c.hash).order_by(ledger.c.seq.desc()).limit(1)
_LINE = re.compile(r"(\d{1,9}) ([0-9a-f]{64})")


def last(connection: sa.Connection) -> Head:
    seq, head = connection.execute(_LAST).first() or (0, "")
    return seq, head


def add(connection: sa.Connection, signer: Signer, session: str, length: int, head: str) -> Head:
    """Only inside `Database.writing`."""
    take_turns(connection)
    seq, previous = last(connection)
    place = {"v": chain.VERSION, "seq": seq + 1, "prev": previous}
    body = chain.canonical(place | {"session": session, "length": length, "head": head})
    digest = chain.digest("ledger", body)
    row = {"seq": seq + 1, "session": session, "body": body, "hash": digest}
    connection.execute(ledger.insert(), row | signer.sign("ledger", digest))
    return seq + 1, digest


class Witness:
    """The ledger's hashes, noted outside the database so that a cut-off or older copy of it shows."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def note(self, head: Head) -> None:
        # The entry is already committed, so a full disk must not make the append look failed.
        with suppress(OSError), self.path.open("a", encoding="ascii") as file:
            file.write(f"\n{head[0]} {head[1]}")

    def heads(self) -> Iterator[Head]:
        """A line that a crash tore is passed over."""
        try:
            with suppress(FileNotFoundError), self.path.open(encoding="ascii", errors="replace") as file:
                for line in file:
                    if found := _LINE.fullmatch(line.strip()):
                        yield int(found[1]), found[2]
        except OSError as error:
            raise JournalError(f"{self.path} cannot be read: {error.strerror}.") from None
