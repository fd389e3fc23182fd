"""What fills the main window: it joins the list, the selected session, the queue and the keys."""

import asyncio
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QSplitter, QStackedWidget, QWidget

from handrail.domain.commands import Resume
from handrail.domain.desk import Snapshot
from handrail.domain.practice import PracticeTask
from handrail.domain.session import Session
from handrail.domain.spec import SessionSpec
from handrail.lists.orders import Order
from handrail.ui.admin.sign_in import show_sign_in_prompts
from handrail.ui.approval.dialog import ApprovalDialog
from handrail.ui.attention import Attention
from handrail.ui.board import Board, in_control, queued
from handrail.ui.lists.bar import ListBar
from handrail.ui.lists.importer import Importer
from handrail.ui.new_session import NewSessionDialog
from handrail.ui.quitting import ask_to_quit
from handrail.ui.review_queue import ReviewQueue
from handrail.ui.services import Services
from handrail.ui.sessions.page import SessionPage
from handrail.ui.sessions.session_list import SessionList
from handrail.ui.sessions.welcome import Welcome
from handrail.ui.team_bar import TeamBar
from handrail.ui.top_bar import TABS, TopBar
from handrail.ui.viewer.wall import Wall
from handrail.ui.widgets import answer_of, column, shortcut, spawn

if TYPE_CHECKING:
    from handrail.ui.history.tab import HistoryTab
    from handrail.ui.main_window import MainWindow

_SESSIONS, _WALL, _POOLS, _HISTORY, _OVERSIGHT = range(len(TABS))


class Workspace(QWidget):
    quit_requested = Signal()

    def __init__(self, services: Services, window: "MainWindow") -> None:
        super().__init__()
        self._services, self._desk, self._window = services, services.desk, window
        self.selected = ""
        self._wanted = ""  # to be selected once its first snapshot is here
        self._listening: asyncio.Task[None] | None = None
        self._starting: asyncio.Task[None] | None = None
        self._new_session: NewSessionDialog | None = None

        self.board = Board(self)
        self.dialog = ApprovalDialog(self._desk)
        self._bar = TopBar(self.board, self.start_practice)
        self._list = SessionList(self.board)
        self._importer = Importer(self._desk, services.archive, self.board, window)
        self._page = SessionPage(self._desk, ListBar(self._importer, services.archive, self.board))
        self._welcome = Welcome(self.start_practice, self._open_new_session)
        self._wall = Wall(self._desk)
        self._team_bar = TeamBar(services.team, self._desk, self.board) if services.team else None
        self.board.changed.connect(self._redraw)
        self._queue = ReviewQueue(self.board, self.dialog)
        self.attention = Attention(self.board, window, self._tray_menu())
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        side = QWidget(minimumWidth=180)
        side.setLayout(column(self._list, margin=6))
        self._split = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._split.addWidget(side)
        self._split.addWidget(self._page)
        self._split.setStretchFactor(1, 1)
        self._split.setSizes([250, 1000])
        self._sessions = QStackedWidget()
        self._sessions.addWidget(self._welcome)
        self._sessions.addWidget(self._split)
        self._tabs = QStackedWidget()
        self._tabs.addWidget(self._sessions)
        self._tabs.addWidget(self._wall)
        self._tab_pages: dict[int, QWidget] = {_SESSIONS: self._sessions, _WALL: self._wall}
        self.setLayout(column(*filter(None, (self._bar, self._team_bar, self._tabs)), spacing=0))

    def _connect(self) -> None:
        bar, page, dialog, queue = self._bar, self._page, self.dialog, self._queue
        for signal, slot in (
            (bar.new_session.clicked, self._open_new_session),
            (bar.tabs.idClicked, self._show_tab),
            (bar.review.clicked, queue.review_next),
            (bar.pause_all.clicked, self._pause_all),
            (bar.resume_all.clicked, self._resume_all),
            (bar.settings.clicked, self._open_settings),
            (self.board.ticked, page.tick),
            (self._list.chosen, self._show_session),
            (self._importer.begun, self._show_started),
            (self._wall.chosen, self.select),
            (page.practice_requested, self.start_practice),
            (page.replay_requested, lambda: self._replay(self.selected)),
            (page.live.pause_all_requested, self._pause_all),
            (page.timeline.review_requested, self._review_selected),
            (page.timeline.told, self.take_focus),
            (queue.visited, self._visit),
            (queue.emptied, self._take_keyboard_back),
            (dialog.take_control_requested, self._take_control),
            (dialog.pause_all_requested, self._pause_all),
            (dialog.quit_requested, self.quit_requested),
            (self.attention.answered, self._answer_call),
        ):
            signal.connect(slot)
        shortcut(self, "Ctrl+N", self._open_new_session)
        shortcut(self, "Ctrl+R", queue.review_next)
        shortcut(self, ("Ctrl+Return", "Ctrl+Enter"), queue.raise_dialog)
        shortcut(self, "Ctrl+T", self._toggle_control)
        shortcut(self, "Ctrl+.", self._pause_all)
        shortcut(self, "Ctrl+,", self._open_settings)
        for index in range(len(TABS)):
            shortcut(self, f"Ctrl+{index + 1}", partial(self._show_tab, index))
        shortcut(dialog, "Ctrl+R", queue.review_next)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusWindowChanged.connect(self._keep_pause_key)

    def _tray_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Review", self._answer_call)
        menu.addAction("Pause all", self._pause_all)
        menu.addAction("Quit", self.quit_requested.emit)
        return menu

    async def open(self) -> None:
        show_sign_in_prompts(self._services.admin, self._window)
        if (team := self._services.team) and self._team_bar:
            team.follow_shift(self._team_bar.show_shift)
            self._queue.showing.connect(team.claim)
            self.dialog.not_taken.connect(self._team_bar.tell_if_overtaken)
        await self._desk.watch(self.board.receive)
        self.board.flush()  # so that the welcome page does not flash up before the sessions
        self._listening = spawn(self._follow_requests())

    async def ask_to_quit(self) -> bool | None:
        """Whether to keep the Cloud PCs, or None to stay."""
        if self._services.team:
            return True  # the sessions are the workers', so nothing is lost
        self.board.flush()
        sessions = [session for session in self.board.open_sessions() if session.outcome is None]
        if not sessions:
            return False
        self._window.bring_forward()
        return await ask_to_quit(self._window, sessions)

    async def shut_down(self, *, keep: bool) -> list[str]:
        try:
            if self._listening:
                self._listening.cancel()
            self.board.changed.disconnect(self._redraw)
            self._importer.close()
            self._queue.close()
            self.attention.close()
            self._page.shut_down()
            for dialog in self._window.findChildren(QDialog):
                dialog.reject()
        finally:  # whatever became of the window, the computers go back
            problems = await self._desk.shut_down(keep=keep)
        return problems

    def take_focus(self) -> None:
        (self._list if self.selected else self._welcome.start).setFocus()

    def select(self, session_id: str) -> None:
        if snapshot := self.board.snapshots.get(session_id):
            self._wanted = ""
            self._list.select(snapshot.session)
            self._show_tab(_SESSIONS)
        else:
            self._wanted = session_id

    def start_practice(self, task: PracticeTask) -> None:
        async def start() -> None:
            self.select(await self._desk.start(SessionSpec(task.task, practice=task.id)))

        if self._starting is None or self._starting.done():
            self._starting = spawn(start())

    async def _follow_requests(self) -> None:
        async for request in self._services.requests:
            if isinstance(request, Order):
                self._importer.start(request)
            elif request:
                self._show_started(request)
            else:
                self._window.bring_forward()

    def _show_started(self, session_id: str) -> None:
        if not self._queue.reviewer_is_busy():
            self.select(session_id)
            if not self.dialog.isVisible():
                self._window.bring_forward()

    def _redraw(self, snapshots: list[Snapshot]) -> None:
        for snapshot in snapshots:
            self._wall.update_session(snapshot)
            if snapshot.session.id == self.selected:
                self._show_selected(snapshot)
        if self._wanted:
            self.select(self._wanted)
        if snapshots and not self.selected:
            sessions = self.board.open_sessions() or [snapshot.session for snapshot in snapshots]
            self._list.select(max(sessions, key=lambda session: (not queued(session), session.started_at)))

    def _show_selected(self, snapshot: Snapshot) -> None:
        self._page.show_session(snapshot)
        if self._team_bar:
            self._team_bar.show_session(snapshot.session)

    def _show_session(self, session_id: str) -> None:
        self.selected = session_id
        self._show_selected(self.board.snapshots[session_id])
        if self._sessions.currentWidget() is self._welcome:
            self._sessions.setCurrentWidget(self._split)
            self.take_focus()

    def _show_tab(self, index: int) -> None:
        if index not in self._tab_pages:
            self._tab_pages[index] = self._build_tab(index)
            self._tabs.addWidget(self._tab_pages[index])
        self._bar.tabs.button(index).setChecked(True)
        self._tabs.setCurrentWidget(self._tab_pages[index])
        if index in (_HISTORY, _OVERSIGHT):
            self._tab_pages[index].setFocus()

    def _build_tab(self, index: int) -> QWidget:
        """These are imported and built only when first shown."""
        if index == _HISTORY:
            return self._history
        if index == _POOLS:
            from handrail.ui.admin.pools_page import PoolsPage

            return PoolsPage(self._services.admin)
        from handrail.ui.history.oversight_page import OversightPage

        oversight = OversightPage(self._services.archive)
        oversight.replay_requested.connect(self._replay)
        return oversight

    @cached_property
    def _history(self) -> "HistoryTab":
        from handrail.ui.history.tab import HistoryTab

        history = HistoryTab(self._desk, self._services.archive)
        history.erased.connect(self._show_erased)
        return history

    def _replay(self, session_id: str, step: int = 0) -> None:
        self._history.open_replay(session_id, step, partial(self._show_tab, self._bar.tabs.checkedId()))
        self._show_tab(_HISTORY)

    def _show_erased(self, session: Session) -> None:
        self._page.forget(session.id)
        if session.id in self.board.snapshots:
            self.board.receive(Snapshot(session))

    def _visit(self, session_id: str) -> None:
        snapshots = self.board.snapshots
        if snapshots[session_id].session.need != "proposal":
            self.select(session_id)
            self._window.bring_forward()
            self._page.focus_need()
        elif not in_control(snapshots[self.selected].session):  # leaving its screen would end that
            self.select(session_id)

    def _review_selected(self) -> None:
        self._queue.review(self.board.snapshots[self.selected].session)

    def _answer_call(self) -> None:
        self._window.bring_forward()
        self._queue.review_next()

    def _take_keyboard_back(self) -> None:
        """Otherwise it could go to another program, and the next step would open without it."""
        if not self._window.isMinimized():
            self._window.activateWindow()
            self._window.update()  # with no window manager, nothing repaints what the dialog covered

    def _take_control(self, session_id: str) -> None:
        self.select(session_id)
        self._window.bring_forward()
        self._toggle_control()

    def _toggle_control(self) -> None:
        if self.selected:
            self._show_tab(_SESSIONS)
            self._page.live.toggle_control()

    def _pause_all(self) -> None:
        spawn(self._desk.pause_all())

    def _resume_all(self) -> None:
        async def resume() -> None:
            await asyncio.gather(*(self._desk.send(Resume(session.id)) for session in self.board.paused()))

        spawn(resume())

    def _keep_pause_key(self) -> None:
        """A modal dialog blocks the window's keys, and Pause all must never be out of reach."""
        modal = QApplication.activeModalWidget()
        if modal and not modal.property("pausesAll"):
            modal.setProperty("pausesAll", True)
            shortcut(modal, "Ctrl+.", self._pause_all)

    def _open_new_session(self) -> None:
        if self._new_session is None:
            self._new_session = NewSessionDialog(self._services, self._window)
            self._new_session.list_chosen.connect(self._importer.start)
            self._new_session.started.connect(self.select)
            self._new_session.settings_requested.connect(self._open_settings)
        self._new_session.present()

    def _open_settings(self) -> None:
        async def edit() -> None:
            from handrail.ui.admin.settings_dialog import SettingsDialog

            form = self._new_session if self._new_session and self._new_session.isVisible() else None
            await answer_of(SettingsDialog(self._services.admin, form or self._window))
            if form:
                form.read_settings()

        spawn(edit())
