"""Setting the database up, and who may use it. All of this is for its owner."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

import psycopg
from psycopg.sql import SQL, Identifier
from psycopg.sql import Literal as Text

from handrail.domain.errors import HandrailError
from handrail.domain.wording import excerpt
from handrail.journal.database import migrate
from handrail.resources import RESOURCES
from handrail.team.database import TeamDatabase, explained

Role = Literal["viewer", "reviewer", "worker"]
ROLES: tuple[Role, ...] = get_args(Role)
_LONGEST_NAME = 63  # bytes; PostgreSQL would cut a longer one short


def set_up(database: TeamDatabase) -> None:
    """Safe to run again, as an update needs."""
    from procrastinate.schema import SchemaManager

    with database.writing() as outer:
        outer.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        migrate(outer)
        connection: Any = outer.connection.driver_connection
        if not connection.execute("SELECT to_regclass('procrastinate_jobs')").fetchone()[0]:
            connection.execute(SchemaManager.get_schema())
        groups = _groups(connection)
        for role, group in groups.items():
            if not _exists(connection, group):
                connection.execute(SQL("CREATE ROLE {}").format(Identifier(group)))
            if role != "viewer":
                connection.execute(SQL("GRANT {} TO {}").format(*map(Identifier, (groups["viewer"], group))))
        connection.execute(_script("tables"))
        ours = "SELECT policyname, tablename FROM pg_policies WHERE tablename = ANY(%s)"
        for policy in connection.execute(ours, [["orders", "sessions", "events"]]).fetchall():
            connection.execute(SQL("DROP POLICY {} ON {}").format(*map(Identifier, policy)))
        names = {"database": connection.info.dbname, **groups}
        connection.execute(SQL(_script("rights")).format(**{key: Identifier(names[key]) for key in names}))


def add_user(database: TeamDatabase, name: str, role: Role) -> str:
    """Returns a new login's password. A login that exists keeps its own, and has this role only."""
    password = ""
    with _administering(database, name) as (connection, groups):
        if not _exists(connection, name):
            password = secrets.token_urlsafe(24)
            # Hashed here, so that the server's log never has it.
            hashed = connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256")
            create = SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(Identifier(name), Text(hashed.decode()))
            connection.execute(create)
        _revoke(connection, groups, name)
        connection.execute(SQL("GRANT {} TO {}").format(Identifier(groups[role]), Identifier(name)))
    return password


def remove_user(database: TeamDatabase, name: str) -> None:
    """It takes effect on open connections too. The login stays, so nobody else gets a name in the record."""
    with _administering(database, name) as (connection, groups):
        if not _exists(connection, name):
            raise HandrailError(f"There is no login “{excerpt(name)}”.")
        _revoke(connection, groups, name)
        connection.execute("DELETE FROM orders WHERE author = %s AND refusal IS NULL", [name])


def reviewers(database: TeamDatabase) -> list[str]:
    rows = database.run(
        "SELECT rolname FROM pg_roles WHERE rolcanlogin AND NOT rolsuper "
        "AND pg_has_role(oid, current_database() || '_reviewer', 'USAGE') ORDER BY 1"
    )
    return [row.rolname for row in rows]


@contextmanager
def _administering(
    database: TeamDatabase, name: str
) -> Iterator[tuple[psycopg.Connection[Any], dict[str, str]]]:
    if not (name.isprintable() and name == name.strip() and 0 < len(name.encode()) <= _LONGEST_NAME):
        raise HandrailError(f"A login's name is 1 to {_LONGEST_NAME} bytes of plain text.")
    with explained("changed"), database.connect() as connection, connection.transaction():
        groups = _groups(connection)
        if not _exists(connection, groups["viewer"]):
            raise HandrailError("The team's database is not set up. First run: handrail team init")
        if name in groups.values():
            raise HandrailError(f"“{name}” is the name of a role. Choose another for the login.")
        yield connection, groups


def _groups(connection: psycopg.Connection[Any]) -> dict[str, str]:
    """Roles belong to the whole server, so the database's name keeps two teams apart."""
    groups: dict[str, str] = {role: f"{connection.info.dbname}_{role}" for role in ROLES}
    if len(groups["reviewer"].encode()) > _LONGEST_NAME:
        raise HandrailError("The database's name is too long to name its roles after. Use a shorter one.")
    return groups


def _exists(connection: psycopg.Connection[Any], name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [name]).fetchone())


def _revoke(connection: psycopg.Connection[Any], groups: dict[str, str], name: str) -> None:
    every = SQL(", ").join(map(Identifier, groups.values()))
    connection.execute(SQL("REVOKE {} FROM {}").format(every, Identifier(name)))


def _script(name: str) -> str:
    return (RESOURCES / "team" / f"{name}.sql").read_text(encoding="utf-8")
