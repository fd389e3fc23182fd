"""The Sessions tab: a welcome until there is a session, and then the list beside the selected one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from handrail.domain.desk import Desk, Snapshot
from handrail.domain.session import Session
from handrail.ui.board import Board, queued
from handrail.ui.lists.bar import ListBar
from handrail.ui.sessions.page import SessionPage
from handrail.ui.sessions.session_list import SessionList
from handrail.ui.sessions.welcome import Welcome
from handrail.ui.widgets import column


class SessionsTab(QStackedWidget):
    asked_for = Signal()  # `select` was called, so this tab is wanted
    showing = Signal(object)  # the selected session, each time that it is drawn

    def __init__(self, desk: Desk, board: Board, welcome: Welcome, list_bar: ListBar) -> None:
        super().__init__()
        self._board, self._welcome = board, welcome
        self.selected = ""
        self._wanted = ""  # to be selected once its first snapshot is here
        self._list = SessionList(board)
        self.page = SessionPage(desk, list_bar)

        side = QWidget(minimumWidth=180)
        side.setLayout(column(self._list, margin=6))
        self._split = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._split.addWidget(side)
        self._split.addWidget(self.page)
        self._split.setStretchFactor(1, 1)
        self._split.setSizes([250, 1000])
        self.addWidget(welcome)
        self.addWidget(self._split)

        board.ticked.connect(self.page.tick)
        self._list.chosen.connect(self._chosen)
        self.page.timeline.told.connect(self.take_focus)

    def begin(self) -> None:
        """Call it once the board has every session, so that the right one is selected first."""
        self._board.changed.connect(self._redraw)
        self._redraw(list(self._board.snapshots.values()))

    def take_focus(self) -> None:
        (self._list if self.selected else self._welcome.start).setFocus()

    def select(self, session_id: str) -> None:
        self._wanted = session_id
        self._select_wanted()
        self.asked_for.emit()

    def _select_wanted(self) -> None:
        if snapshot := self._board.snapshots.get(self._wanted):
            self._wanted = ""
            self._list.select(snapshot.session)

    def select_neighbour(self, rows: int) -> None:
        if self.selected:
            self.select(self._list.neighbour(rows).id)

    def show_erased(self, session: Session) -> None:
        self.page.forget(session.id)
        if session.id in self._board.snapshots:
            self._board.receive(Snapshot(session))

    def shut_down(self) -> None:
        self._board.changed.disconnect(self._redraw)
        self.page.shut_down()

    def _redraw(self, snapshots: list[Snapshot]) -> None:
        if any(snapshot.session.id == self.selected for snapshot in snapshots):
            self._show_selected()
        self._select_wanted()
        if snapshots and not self.selected:
            sessions = self._board.open_sessions() or [snapshot.session for snapshot in snapshots]
            self._list.select(max(sessions, key=lambda session: (not queued(session), session.started_at)))

    def _chosen(self, session_id: str) -> None:
        self.selected = session_id
        self._show_selected()
        if self.currentWidget() is self._welcome:
            self.setCurrentWidget(self._split)
            self.take_focus()

    def _show_selected(self) -> None:
        snapshot = self._board.snapshots[self.selected]
        self.page.show_session(snapshot)
        self.showing.emit(snapshot.session)
