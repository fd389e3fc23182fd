"""Opening the journal's database, and bringing it to the current format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from handrail.domain.errors import JournalError
from handrail.journal.layout import REVISION


class Database:
    """SQLite. A team's PostgreSQL is a subclass."""

    def __init__(self, path: Path) -> None:
        # Without hide_parameters, an error's text would carry typed text into the log.
        self._engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), hide_parameters=True)
        sa.event.listen(self._engine, "connect", _configure)
        # Python's driver begins no transaction for a read or a schema change unless told.
        sa.event.listen(self._engine, "begin", _begin)
        with self.reading() as connection:
            found = revision(connection)
            if not found and sa.inspect(connection).get_table_names():
                raise JournalError(f"{path} is not a Handrail journal.")
        if found != REVISION:
            with self.writing() as connection:
                migrate(connection)
        # Only now, so that a file which is refused stays as it was.
        with self.reading() as connection:
            connection.exec_driver_sql("COMMIT")
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise JournalError(f"The journal cannot be read: {error.orig}.") from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect().execution_options(writes=True) as connection, connection.begin():
                yield connection
        except DBAPIError as error:
            raise JournalError(f"The journal cannot be written: {error.orig}.") from error

    def purge(self) -> None:
        """Drop the old copies of pages that the write-ahead log still holds."""
        with self.reading() as connection:
            connection.exec_driver_sql("COMMIT")
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if busy:
            raise JournalError("Erased text cannot be cleared from the disk while the journal is being read.")

    def close(self) -> None:
        self._engine.dispose()


def migrate(connection: sa.Connection) -> None:
    from alembic import command, config, util

    setup = config.Config()
    setup.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    setup.attributes["connection"] = connection
    try:
        command.upgrade(setup, REVISION)
    except util.CommandError:
        raise JournalError("The journal was written by a newer Handrail. Update Handrail.") from None


def take_turns(connection: sa.Connection) -> None:
    """Keep other callers waiting until this transaction ends. SQLite has one writer anyway."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('handrail ledger'))")


def _configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("synchronous=FULL", "fullfsync=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: sa.Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.scalar(sa.text("SELECT version_num FROM alembic_version")))
