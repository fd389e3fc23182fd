"""The History tab: the search, or the replay of one session."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QWidget

from handrail.domain.archive import Archive
from handrail.domain.desk import Desk
from handrail.ui.history.jobs import Jobs
from handrail.ui.history.replay_page import ReplayPage
from handrail.ui.history.search_page import SearchPage
from handrail.ui.widgets import column


class HistoryTab(QWidget):
    def __init__(self, desk: Desk, archive: Archive) -> None:
        super().__init__()
        self._go_back: Callable[[], object] | None = None
        jobs = Jobs(archive)
        self._search = SearchPage(archive, jobs)
        self.replay = ReplayPage(desk, archive, jobs)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._search)
        self._pages.addWidget(self.replay)
        layout = column(self._pages, jobs, margin=14)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFocusProxy(self._search)
        self._search.chosen.connect(self.open_replay)
        self.replay.left.connect(self._leave_replay)

    def open_replay(self, session: str, step: int = 0, go_back: Callable[[], object] | None = None) -> None:
        """`go_back` returns to where the reviewer came from, if that was another tab."""
        self._go_back = go_back
        self._pages.setCurrentWidget(self.replay)
        self.setFocusProxy(self.replay)
        self.replay.open(session, step)

    def _leave_replay(self) -> None:
        if self._go_back:
            self._go_back()
        self._pages.setCurrentWidget(self._search)
        self.setFocusProxy(self._search)
        self.replay.let_go()
        if not self._go_back:
            self._search.take_focus()
