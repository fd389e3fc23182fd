"""The journal with everything in PostgreSQL: events, frames and the workers' public keys."""

from pathlib import Path

from handrail.domain.errors import HandrailError, JournalError
from handrail.journal.database import revision
from handrail.journal.journal import Journal
from handrail.journal.layout import REVISION
from handrail.journal.signing import Signer
from handrail.team.database import TeamDatabase
from handrail.team.logins import ROLES


class TeamJournal(Journal):
    database: TeamDatabase

    def __init__(self, home: Path, url: str) -> None:
        database = TeamDatabase(url)
        try:
            self.login, self.roles = _sign_in(database)
            super().__init__(home, database, _FrameTable(database))
        except HandrailError:
            database.close()
            raise
        self.signer = _TeamSigner(home, database)

    def publish_key(self) -> None:
        """So that colleagues can verify what is signed here."""
        self.database.run(
            "INSERT INTO signers (key) VALUES (:key) ON CONFLICT DO NOTHING", key=self.signer.load()
        )

    def erase_texts(self, session: str, at: float, by: str) -> None:
        if "owner" not in self.roles:
            raise HandrailError("In a team, only the database's owner can erase a session: handrail erase ID")
        self.publish_key()
        super().erase_texts(session, at, by)


def _sign_in(database: TeamDatabase) -> tuple[str, set[str]]:
    with database.reading() as connection:
        found = revision(connection)
    if not found:
        raise JournalError("The team's database is not set up. Its owner should run: handrail team init")
    if found != REVISION:
        raise JournalError(
            "The team's database is for another version of Handrail. Update Handrail, "
            "and have the database's owner run: handrail team init"
        )
    login, *held = database.run(
        "SELECT session_user, pg_has_role(relowner, 'USAGE'), "
        + ", ".join(f"pg_has_role(current_database() || '_{role}', 'USAGE')" for role in ROLES)
        + " FROM pg_class WHERE oid = 'events'::regclass"
    )[0]
    return login, {role for role, has in zip(("owner", *ROLES), held, strict=True) if has}


class _TeamSigner(Signer):
    def __init__(self, home: Path, database: TeamDatabase) -> None:
        super().__init__(home)
        self._database = database

    def known(self) -> set[str]:
        return super().known() | {key for (key,) in self._database.run("SELECT key FROM signers")}


class _FrameTable:
    def __init__(self, database: TeamDatabase) -> None:
        self._run = database.run

    def put(self, session: str, name: str, content: bytes) -> None:
        self._run(
            "INSERT INTO frames VALUES (:session, :name, :content) ON CONFLICT DO NOTHING",
            session=session,
            name=name,
            content=content,
        )

    def get(self, session: str, name: str) -> bytes | None:
        query = "SELECT content FROM frames WHERE session = :session AND name = :name"
        return next((row.content for row in self._run(query, session=session, name=name)), None)

    def names(self, session: str) -> list[str]:
        return [row.name for row in self._run("SELECT name FROM frames WHERE session = :it", it=session)]

    def erase(self, session: str, name: str = "") -> None:
        self._run("DELETE FROM frames WHERE session = :it AND :name IN (name, '')", it=session, name=name)

    def size(self, session: str) -> int:
        query = "SELECT coalesce(sum(length(content)), 0) FROM frames WHERE session = :it"
        return int(self._run(query, it=session)[0][0])
