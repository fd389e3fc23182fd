"""Notices when retention, the command line or a team's owner has erased a listed session.

They write to the journal and not through the desk, so no snapshot tells of it.
"""

import asyncio
import logging
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from handrail.domain.archive import ERASED, PAGE, Archive, Query
from handrail.domain.desk import Desk
from handrail.domain.errors import JournalError
from handrail.domain.fold import fold
from handrail.ui.board import Board
from handrail.ui.widgets import application, spawn

LOOK_EVERY_MS = 60_000
_log = logging.getLogger(__name__)


class Erasures(QObject):
    noticed = Signal(object)  # the session as it now reads

    def __init__(self, desk: Desk, archive: Archive, board: Board) -> None:
        super().__init__(board)
        self._desk, self._archive, self._board = desk, archive, board
        self._looking: asyncio.Task[None] | None = None
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        application().applicationStateChanged.connect(self._state_changed)

    def close(self) -> None:
        self._timer.stop()
        application().applicationStateChanged.disconnect(self._state_changed)
        if self._looking:
            self._looking.cancel()

    def _state_changed(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:  # perhaps back from a terminal
            self._look()

    def _look(self) -> None:
        if self._looking is None or self._looking.done():
            self._looking = spawn(self._report(), _log.info)  # the next look tries again

    async def _report(self) -> None:
        sessions = (snapshot.session for snapshot in self._board.snapshots.values())
        intact = {each.id: each.started_at for each in sessions if each.closed and each.spec.task != ERASED}
        if not intact:
            return
        query = Query(since=min(intact.values()), until=max(intact.values()) + 1)
        first = await self._archive.search(query)
        rest = [await self._archive.search(query, offset) for offset in range(PAGE, first.total, PAGE)]
        for found in (found for page in (first, *rest) for found in page.sessions):
            if found.erased and found.id in intact:
                with suppress(JournalError):  # one damaged session must not hide the others
                    records = await self._desk.records(found.id)
                    self.noticed.emit(await asyncio.to_thread(fold, found.id, records))
