"""The selected session's screen, and who has control of it."""

import shiboken6
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from handrail.domain.commands import LoseControl, ReturnControl, TakeControl
from handrail.domain.desk import Desk, Snapshot
from handrail.domain.session import Session
from handrail.ui.board import queued
from handrail.ui.viewer.banner import ControlBanner
from handrail.ui.viewer.own_window_host import OwnWindow
from handrail.ui.viewer.stage import Stage
from handrail.ui.widgets import Label, button, column, row, spawn

_HELD = ("fencing", "person")
_COMPLAINT_MS = 12_000
LOST = "The screen was lost while you had control, so the agent is paused. Take control again, or resume it."


def _has_screen(session: Session) -> bool:
    return session.lease_state == "ready" and session.lease is not None


def _needs_the_computer(session: Session) -> bool:
    """From an approval until the screen has settled."""
    return session.status == "acting" or (session.status == "thinking" and not session.observed)


def _why_no_screen(snapshot: Snapshot | None) -> str:
    if snapshot is None:
        return "Select a session to watch its screen."
    session = snapshot.session
    if session.lease_state == "released":
        return "The computer has been given back. The timeline keeps what was on its screen."
    if session.outcome or session.failure:
        return "This session has no computer."
    if queued(session):
        return "This row is queued. It gets a computer when its turn comes."
    return "" if _has_screen(session) else snapshot.activity or "Getting a computer…"


class LiveScreen(QWidget):
    pause_all_requested = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setObjectName("liveScreen")
        self._desk = desk
        self._session: Session | None = None
        self._stage: Stage | None = None
        self._own_window: OwnWindow | None = None
        self._in_control = False
        self._letting_go = False  # control is on its way back, so input has already stopped
        self._asked_for: str | None = None  # the session, until its snapshot shows control being taken
        self._closed = False

        self._banner = ControlBanner()
        self._banner.handed_back.connect(self._hand_back)
        self._banner.kept.connect(lambda: self._stage and self._stage.focus_screen())
        self._empty = Label(_why_no_screen(None), tone="muted", wrap=True, name="noScreen")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._problem = Label(tone="warning", wrap=True, name="screenProblem")
        self._caption = Label(tone="muted", name="pictureCaption")
        self._retry = button("Try video again", self._retry_video, kind="flat", name="retryVideo")
        self._pop_out = button("Open in own window", self._toggle_own_window, kind="flat", name="ownWindow")
        self._bar = QWidget()
        self._bar.setLayout(row(self._caption, None, self._retry, self._pop_out))
        self._column = column(self._banner, self._bar, self._empty, self._problem, spacing=4)
        self.setLayout(self._column)

        self._complaint = ""
        self._forget = QTimer(self, singleShot=True, interval=_COMPLAINT_MS)
        self._forget.timeout.connect(lambda: self._complain(""))
        self._ageing = QTimer(self, interval=500)
        self._ageing.timeout.connect(self._describe)
        # Qt hides and shows a window in one go when it changes how the window is drawn.
        self._visibility = QTimer(self, singleShot=True, interval=0)
        self._visibility.timeout.connect(self._sync)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._describe)
        self._describe()

    @property
    def typing_in_control(self) -> bool:
        return self._stage is not None and self._stage.has_keyboard

    def show_session(self, snapshot: Snapshot | None) -> None:
        session = snapshot.session if snapshot else None
        if self._session and (session is None or session.id != self._session.id):
            self._leave()
        if session is None or session.control not in _HELD:
            self._letting_go = False
        else:
            self._asked_for = None
        self._session = session
        self._empty.setText(_why_no_screen(snapshot))
        self._sync()

    def toggle_control(self) -> None:
        session = self._session
        if session is None or self._letting_go or session.control == "fencing":
            return
        if session.control != "person":
            self._complain("")
            self._asked_for = session.id
            spawn(self._desk.send(TakeControl(session.id)), self._not_taken)
        elif self._banner.asking:
            self._banner.confirm()
        else:
            self._banner.ask()

    def shut_down(self) -> None:
        """The engine is shutting down too, so it is told nothing."""
        self._closed, self._session = True, None
        self._sync()
        for window in self.findChildren(OwnWindow):
            window.wait_until_closed()
        for stage in self.findChildren(Stage):
            shiboken6.delete(stage)  # a webview must be gone before the application is

    def showEvent(self, _: object) -> None:
        self._visibility.start()

    def hideEvent(self, _: object) -> None:
        self._visibility.start()

    def _sync(self) -> None:
        session = self._session if self._session and _has_screen(self._session) and not self._closed else None
        on_show = self.isVisible() and not self.window().isMinimized()
        if session is None:
            self._close_own_window()
        if self._stage and not (session and on_show):
            self._close_stage()
            if session and not self._own_window:
                self._lose_control()
        if session and on_show and not self._stage:
            self._open_stage(session)

        in_control = session is not None and session.control == "person" and not self._letting_go
        if self._in_control and not in_control:
            self._park_focus()
        gained, self._in_control = in_control and not self._in_control, in_control
        if self._own_window:
            self._own_window.set_in_control(in_control)
        if self._stage and session:
            self._stage.set_agent_acting(_needs_the_computer(session))
            self._stage.set_in_control(in_control)
            if gained:
                self._stage.focus_screen()
        self._describe()

    def _open_stage(self, session: Session) -> None:
        assert session.lease
        self._stage = stage = Stage(self._desk, session.id, session.lease.screen)
        self._in_control = False
        stage.changed.connect(self._describe)
        stage.complained.connect(self._complain)
        stage.lost.connect(lambda: None if self._own_window else self._lose_control(LOST))
        stage.keyboard.pause_all.connect(self._pause_all)
        stage.keyboard.toggle_control.connect(self.toggle_control)
        self._column.insertWidget(2, stage, 1)
        stage.show()
        self._ageing.start()
        if not self._own_window:
            stage.start_video()

    def _park_focus(self) -> None:
        """Keys meant for the computer must not carry on into the next text box."""
        focus = self.window().focusWidget()
        if focus and self.isAncestorOf(focus):
            self.setFocus()

    def _close_stage(self) -> None:
        self._park_focus()
        stage, self._stage = self._stage, None
        self._ageing.stop()
        if stage:
            stage.shut_down()

    def _leave(self) -> None:
        self._close_stage()
        self._close_own_window()
        self._lose_control()
        self._banner.put_away()
        self._letting_go, self._asked_for, self._complaint = False, None, ""

    def _lose_control(self, sentence: str = "") -> None:
        session = self._session
        if session is None or self._letting_go:
            return
        if session.control in _HELD or self._asked_for == session.id:
            self._letting_go, self._asked_for = True, None
            # Refused only if control has already gone, which is what was wanted.
            spawn(self._desk.send(LoseControl(session.id)), lambda _: None)
            if sentence:
                self._complain(sentence)
                self._sync()

    def _not_taken(self, reason: str) -> None:
        self._letting_go, self._asked_for = False, None
        self._complain(reason)

    def _hand_back(self, note: str) -> None:
        async def finish(session: str, stage: Stage | None) -> None:
            if stage:
                await stage.finish_input()
            if self._in_control and self._session and self._session.id == session:
                self._letting_go = True
                self._sync()
                await self._desk.send(ReturnControl(session, note))

        def refused(reason: str) -> None:
            self._letting_go = False
            self._complain(reason)
            self._sync()

        if self._session:
            spawn(finish(self._session.id, self._stage), refused)

    def _pause_all(self) -> None:
        self.pause_all_requested.emit()
        if self._in_control:
            self._banner.focus_hand_back()  # the keyboard's way out of the screen

    def _retry_video(self) -> None:
        if self._stage:
            self._stage.start_video()

    def _toggle_own_window(self) -> None:
        if self._own_window:
            self._close_own_window()
            self._retry_video()
        elif self._session and self._stage:
            self._stage.stop_video()
            self._own_window = window = OwnWindow(self._desk, self._session, self)
            window.ended.connect(self._own_window_ended)
            window.dropped.connect(lambda: self._lose_control(LOST))
            window.pause_all.connect(self.pause_all_requested)
            window.control_toggled.connect(self._toggle_from_own_window)
        self._complain("")
        self._sync()

    def _toggle_from_own_window(self) -> None:
        if not self._in_control:
            self.toggle_control()
            return
        self.window().setWindowState(self.window().windowState() & ~Qt.WindowState.WindowMinimized)
        self.window().activateWindow()
        self._banner.ask()

    def _own_window_ended(self, reason: str, was_watched: bool) -> None:
        self._close_own_window()
        self._complain(reason)
        if was_watched or not self._stage:
            self._lose_control(f"{reason} {LOST}".strip())
        self._retry_video()

    def _close_own_window(self) -> None:
        window, self._own_window = self._own_window, None
        if window:
            window.close()

    def _complain(self, sentence: str) -> None:
        if not self._closed:
            self._complaint = sentence
            self._forget.start()
            self._describe()

    def _describe(self) -> None:
        session, stage = self._session, self._stage
        if session and session.control in _HELD and _has_screen(session):
            self._banner.show_control(ready=session.control == "person", typing=self.typing_in_control)
        else:
            self._banner.put_away()
        self._empty.setVisible(stage is None)
        self._bar.setVisible(stage is not None)
        problem = self._complaint
        if stage:
            problem = problem or ("" if stage.playing else stage.screenshot_problem) or stage.video_problem
            elsewhere = " · video is in its own window" if self._own_window else ""
            self._caption.setText(stage.caption + elsewhere)
            self._retry.setVisible(not stage.wants_video and not self._own_window)
            self._pop_out.setText("Close own window" if self._own_window else "Open in own window")
        self._problem.setText(problem)
        self._problem.setVisible(bool(problem))
