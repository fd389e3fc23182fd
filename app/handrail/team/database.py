"""The journal's database on PostgreSQL."""

import ipaddress
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy.exc import DBAPIError

from handrail.domain.errors import HandrailError, JournalError, Unreachable
from handrail.journal.database import Database

# A process that freezes in mid-write must not hold its locks for long.
_WRITER = "-c idle_in_transaction_session_timeout=5s -c lock_timeout=15s -c synchronous_commit=on"
_PATIENCE = {
    "connect_timeout": 5,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
}


def parameters(url: str) -> dict[str, Any]:
    """For libpq. Anything but this machine gets verified TLS."""
    try:
        given: dict[str, Any] = conninfo_to_dict(url)
    except psycopg.Error:
        # libpq's own message may quote the password.
        raise HandrailError(
            "HANDRAIL_DATABASE_URL is not a PostgreSQL address such as "
            "postgresql://LOGIN@db.contoso.example/handrail."
        ) from None
    host, address, service = (
        given.get(key) or os.environ.get(f"PG{key.upper()}", "") for key in ("host", "hostaddr", "service")
    )
    if service or not all(map(_is_here, f"{host},{address}".split(","))):
        if given.setdefault("sslmode", "verify-full") != "verify-full":
            raise HandrailError(
                "A database on another machine needs verified TLS. In HANDRAIL_DATABASE_URL, use "
                "sslmode=verify-full, and sslrootcert to name the authority that signed its certificate."
            )
        given["gssencmode"] = "disable"  # or it would be tried in place of TLS
    return _PATIENCE | {"application_name": "handrail", "client_encoding": "utf8"} | given


def _is_here(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host in ("", "localhost") or host.startswith("/")


@contextmanager
def explained(doing: str) -> Iterator[None]:
    try:
        yield
    except sa.exc.TimeoutError:
        raise Unreachable("The team's database is too busy to answer.") from None
    except (DBAPIError, psycopg.Error) as raised:
        error = raised.orig if isinstance(raised, DBAPIError) else raised
        # Further lines may quote the row, and with it typed text.
        cause = str(error).partition("\n")[0].rpartition("failed: ")[2].rstrip(".")
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            raise JournalError(f"Your login to the team's database may not do that: {cause}.") from None
        if isinstance(error, psycopg.OperationalError) or getattr(raised, "connection_invalidated", False):
            raise Unreachable(f"The team's database cannot be reached: {cause}.") from None
        raise JournalError(f"The team's database cannot be {doing}: {cause}.") from None


class TeamDatabase(Database):
    def __init__(self, url: str) -> None:
        self.parameters = parameters(url)
        # Not a snapshot: each statement stands alone, which saves two round trips.
        self._at_once = self._pool("AUTOCOMMIT")
        self._reader = self._pool("REPEATABLE READ")
        self._writer = self._pool("READ COMMITTED", _WRITER)
        self._riders = threading.local()

    def _pool(self, isolation: str, options: str = "") -> sa.Engine:
        arguments = self.parameters | {"options": f"{self.parameters.get('options', '')} {options}".strip()}
        return sa.create_engine(
            "postgresql+psycopg://",
            connect_args=arguments,
            isolation_level=isolation,
            hide_parameters=True,
            pool_size=2,
            max_overflow=6,
            pool_pre_ping=True,
        )

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with explained("read"), self._reader.begin() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        rider, self._riders.next = getattr(self._riders, "next", None), None
        with explained("written"), self._writer.begin() as connection:
            if rider:
                rider(connection)
            yield connection

    @contextmanager
    def along_with(self, rider: Callable[[sa.Connection], None]) -> Iterator[None]:
        """This thread's next write commits together with `rider`, or neither does. Do not await inside."""
        self._riders.next = rider
        try:
            yield
        finally:
            self._riders.next = None

    def run(self, statement: str, **values: object) -> list[Any]:
        with explained("used"), self._at_once.connect() as connection:
            result = connection.execute(sa.text(statement), values)
            return list(result) if result.returns_rows else []

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(autocommit=True, **self.parameters)

    def purge(self) -> None:
        """Old row versions stay until the server vacuums them."""

    def close(self) -> None:
        for engine in (self._at_once, self._reader, self._writer):
            engine.dispose()
