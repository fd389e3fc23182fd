"""The History tab: the search, or the replay of one session."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from handrail.domain.archive import Archive
from handrail.domain.desk import Desk
from handrail.ui.history.jobs import Jobs
from handrail.ui.history.search_page import SearchPage
from handrail.ui.widgets import column

if TYPE_CHECKING:
    from handrail.ui.history.replay_page import ReplayPage


class HistoryTab(QWidget):
    erased = Signal(object)  # the session as it now reads

    def __init__(self, desk: Desk, archive: Archive) -> None:
        super().__init__()
        self._desk, self._archive = desk, archive
        self._go_back: Callable[[], object] | None = None
        self._jobs = Jobs(archive)
        self._search = SearchPage(archive, self._jobs)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._search)
        layout = column(self._pages, self._jobs, margin=14)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFocusProxy(self._search)
        self._search.chosen.connect(self.open_replay)

    @cached_property
    def _replay(self) -> "ReplayPage":
        """Built when first wanted, so that History opens sooner."""
        from handrail.ui.history.replay_page import ReplayPage

        page = ReplayPage(self._desk, self._archive, self._jobs)
        page.left.connect(self._leave_replay)
        page.erased.connect(self.erased)
        self._pages.addWidget(page)
        return page

    def open_replay(self, session: str, step: int = 0, go_back: Callable[[], object] | None = None) -> None:
        """`go_back` returns to where the reviewer came from, if that was another tab."""
        self._go_back = go_back
        self._pages.setCurrentWidget(self._replay)
        self.setFocusProxy(self._replay)
        self._replay.open(session, step)

    def _leave_replay(self) -> None:
        if self._go_back:
            self._go_back()
        self._pages.setCurrentWidget(self._search)
        self.setFocusProxy(self._search)
        self._replay.let_go()
        if not self._go_back:
            self._search.take_focus()
