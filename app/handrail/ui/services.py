"""Everything that the window is handed once the engine is up."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from handrail.domain.archive import Archive
from handrail.domain.desk import Desk
from handrail.domain.team import Team
from handrail.lists.orders import Order
from handrail.ui.admin.protocol import Admin


@dataclass(frozen=True)
class Services:
    desk: Desk
    admin: Admin
    # From the command line: a started session's id, a list to run, or "" when only the window is wanted.
    requests: AsyncIterator[str | Order]
    archive: Archive
    team: Team | None = None
