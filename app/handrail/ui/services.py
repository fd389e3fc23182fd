"""Everything that the window is handed once the engine is up."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from handrail.domain.archive import Archive
from handrail.domain.desk import Desk
from handrail.ui.admin.protocol import Admin


@dataclass(frozen=True)
class Services:
    desk: Desk
    admin: Admin
    # The id of each session started from the command line, or "" when only the window is wanted.
    requests: AsyncIterator[str]
    archive: Archive
