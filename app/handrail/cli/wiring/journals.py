"""Which journal is in use: the home folder's, or a team's."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.domain.errors import HandrailError
from handrail.journal.layout import FILE_NAME
from handrail.settings.environment import variable

if TYPE_CHECKING:
    from handrail.journal.journal import Journal


def team_url() -> str:
    return variable("HANDRAIL_DATABASE_URL")


def require_team() -> str:
    """The team's URL. Call it before importing `handrail.team`."""
    if not team_url():
        raise HandrailError("Set HANDRAIL_DATABASE_URL to the team's PostgreSQL database.")
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise HandrailError('HANDRAIL_DATABASE_URL needs the team extra: in a clone, pip install ".[team]"')
    return team_url()


def open_journal(home: Path) -> "Journal":
    if not team_url():
        from handrail.journal.journal import Journal

        return Journal(home)
    url = require_team()
    from handrail.team.journal import TeamJournal

    return TeamJournal(home, url)


def existing_journal(home: Path) -> "Journal | None":
    """For commands that must not make one."""
    return open_journal(home) if team_url() or (home / FILE_NAME).exists() else None
