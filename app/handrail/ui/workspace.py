"""What fills the main window. It joins the tabs, the queue and the dialog, and gives each key its action."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from handrail.domain.commands import Resume
from handrail.domain.desk import Snapshot
from handrail.domain.practice import PracticeTask
from handrail.domain.spec import SessionSpec
from handrail.lists.orders import Order
from handrail.ui.admin.sign_in import show_sign_in_prompts
from handrail.ui.approval.dialog import ApprovalDialog
from handrail.ui.attention import Attention
from handrail.ui.board import Board, in_control
from handrail.ui.lists.bar import ListBar
from handrail.ui.lists.importer import Importer
from handrail.ui.new_session import NewSessionDialog
from handrail.ui.quitting import ask_to_quit
from handrail.ui.review_queue import ReviewQueue
from handrail.ui.services import Services
from handrail.ui.sessions.erasures import Erasures
from handrail.ui.sessions.tab import SessionsTab
from handrail.ui.sessions.welcome import Welcome
from handrail.ui.tabs import SESSIONS, TITLES, Tabs
from handrail.ui.team_bar import TeamBar
from handrail.ui.top_bar import TopBar
from handrail.ui.viewer.wall import Wall
from handrail.ui.widgets import answer_of, application, column, shortcut, spawn

if TYPE_CHECKING:
    from handrail.ui.main_window import MainWindow


class Workspace(QWidget):
    quit_requested = Signal()

    def __init__(self, services: Services, window: "MainWindow") -> None:
        super().__init__()
        desk, archive = services.desk, services.archive
        self._services, self._desk, self._window = services, desk, window
        self._listening: asyncio.Task[None] | None = None
        self._starting: asyncio.Task[None] | None = None
        self._new_session: NewSessionDialog | None = None

        self.board = board = Board(self)
        self.dialog = ApprovalDialog(desk)
        self._bar = TopBar(board, self.start_practice)
        self._importer = Importer(desk, archive, board, window)
        self._team_bar = TeamBar(services.team, desk, board) if services.team else None
        welcome = Welcome(self.start_practice, self._open_new_session)
        self._sessions = SessionsTab(desk, board, welcome, ListBar(self._importer, archive, board))
        self._wall = Wall(desk)
        self._tabs = Tabs(services, self._bar.tabs, self._sessions, self._wall)
        self._erasures = Erasures(desk, archive, board)
        self._queue = ReviewQueue(board, self.dialog)
        self.attention = Attention(board, window, self._tray_menu())
        self.setLayout(column(*filter(None, (self._bar, self._team_bar, self._tabs)), spacing=0))
        self._connect()
        self._bind_keys()

    @property
    def selected(self) -> str:
        return self._sessions.selected

    def _connect(self) -> None:
        bar, page, dialog, queue = self._bar, self._sessions.page, self.dialog, self._queue
        for signal, slot in (
            (bar.new_session.clicked, self._open_new_session),
            (bar.review.clicked, queue.review_next),
            (bar.pause_all.clicked, self._pause_all),
            (bar.resume_all.clicked, self._resume_all),
            (bar.settings.clicked, self._open_settings),
            (self.board.changed, self._redraw),
            (self._sessions.asked_for, partial(self._tabs.show_tab, SESSIONS)),
            (self._tabs.erased, self._sessions.show_erased),
            (self._erasures.noticed, self._sessions.show_erased),
            (self._importer.begun, self._show_started),
            (self._wall.chosen, self.select),
            (page.practice_requested, self.start_practice),
            (page.replay_requested, lambda: self._tabs.replay(self.selected)),
            (page.live.pause_all_requested, self._pause_all),
            (page.timeline.review_requested, self._review_selected),
            (queue.visited, self._visit),
            (queue.emptied, self._take_keyboard_back),
            (queue.showing, self._count_others),
            (dialog.take_control_requested, self._take_control),
            (dialog.pause_all_requested, self._pause_all),
            (dialog.quit_requested, self.quit_requested),
            (self.attention.answered, self._answer_call),
            (application().focusWindowChanged, self._keep_pause_key),
        ):
            signal.connect(slot)

    def _bind_keys(self) -> None:
        shortcut(self, "Ctrl+N", self._open_new_session)
        shortcut(self, "Ctrl+R", self._queue.review_next)
        shortcut(self.dialog, "Ctrl+R", self._queue.review_next)
        shortcut(self, ("Ctrl+Return", "Ctrl+Enter"), self._queue.raise_dialog)
        shortcut(self, "Ctrl+T", self._toggle_control)
        shortcut(self, "Ctrl+.", self._pause_all)
        shortcut(self, "Ctrl+,", self._open_settings)
        shortcut(self._sessions, "Ctrl+PgUp", partial(self._sessions.select_neighbour, -1))
        shortcut(self._sessions, "Ctrl+PgDown", partial(self._sessions.select_neighbour, 1))
        for index in range(len(TITLES)):
            shortcut(self, f"Ctrl+{index + 1}", partial(self._tabs.show_tab, index))

    def _tray_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Review", self._answer_call)
        menu.addAction("Pause all", self._pause_all)
        menu.addAction("Quit", self.quit_requested.emit)
        return menu

    async def open(self) -> None:
        show_sign_in_prompts(self._services.admin, self._window)
        if (team := self._services.team) and self._team_bar:
            self._sessions.showing.connect(self._team_bar.show_session)
            team.follow_shift(self._team_bar.show_shift)
            self._queue.showing.connect(team.claim)
            self.dialog.not_taken.connect(self._team_bar.tell_if_overtaken)
        await self._desk.watch(self.board.receive)
        self.board.flush()
        self._sessions.begin()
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
            self._sessions.shut_down()
            self._erasures.close()
            self._importer.close()
            self._queue.close()
            self.attention.close()
            for dialog in self._window.findChildren(QDialog):
                dialog.reject()
        finally:  # whatever became of the window, the computers go back
            problems = await self._desk.shut_down(keep=keep)
        return problems

    def take_focus(self) -> None:
        self._sessions.take_focus()

    def select(self, session_id: str) -> None:
        self._sessions.select(session_id)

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
        self._count_others()

    def _count_others(self) -> None:
        self.dialog.show_others(sum(each.id != self.dialog.session_id for each in self.board.waiting()))

    def _visit(self, session_id: str) -> None:
        snapshots = self.board.snapshots
        if snapshots[session_id].session.need != "proposal":
            self.select(session_id)
            self._window.bring_forward()
            self._sessions.page.focus_need()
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
            self._tabs.show_tab(SESSIONS)
            self._sessions.page.live.toggle_control()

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
