"""`handrail team`: what the owner of a team's database does."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from handrail.cli.wiring.journals import require_team
from handrail.domain.errors import HandrailError
from handrail.settings.home import home_folder

if TYPE_CHECKING:
    from handrail.team.database import TeamDatabase

app = typer.Typer(help="Set up a team's database. HANDRAIL_DATABASE_URL must sign in as its owner.")

Name = Annotated[str, typer.Argument(help="The login, which is also the name in the record.")]


@contextmanager
def _database() -> Iterator["TeamDatabase"]:
    url = require_team()
    from handrail.team.database import TeamDatabase

    with closing(TeamDatabase(url)) as database:
        yield database


@app.command()
def init() -> None:
    """Make the tables and roles, or bring them up to date."""
    with _database() as database:
        from handrail.team.logins import set_up

        set_up(database)
    print("The database is ready. Add logins with: handrail team add-user NAME --role reviewer|viewer|worker")


@app.command()
def add_user(
    name: Name,
    role: Annotated[
        Literal["viewer", "reviewer", "worker"], typer.Option(help="What it may do.")
    ] = "reviewer",
) -> None:
    """Make a login, or give one that exists this role."""
    with _database() as database:
        from handrail.team import logins

        password = logins.add_user(database, name, role)
    print(f"{name} is a {role}.")
    print(
        f"Password, shown only now: {password}" if password else "The login existed, and signs in as before."
    )


@app.command()
def remove_user(name: Name) -> None:
    """Take away all of a login's rights, at once."""
    with _database() as database:
        from handrail.team import logins

        logins.remove_user(database, name)
    print(f"{name} can no longer use this database.")


@app.command()
def tidy() -> None:
    """Erase sessions that are past the retention period, and compact the frames of the others."""
    url = require_team()
    from handrail.journal.upkeep import compact, expire
    from handrail.settings.store import SettingsStore
    from handrail.team.journal import TeamJournal

    days = SettingsStore(home_folder()).load().retention_days
    with closing(TeamJournal(home_folder(), url)) as journal:
        if "owner" not in journal.roles:
            raise HandrailError("Only the database's owner can tidy it.")
        for _ in chain(expire(journal, days, time.time()), compact(journal)):
            pass
    print("The database is tidy.")
