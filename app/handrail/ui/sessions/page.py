"""Everything about the selected session."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from handrail.domain.desk import Desk, Snapshot
from handrail.domain.practice import PracticeTask
from handrail.domain.screen import Frame
from handrail.domain.session import Session
from handrail.ui.details import StoredFrame
from handrail.ui.lists.bar import ListBar
from handrail.ui.sessions.card import Card
from handrail.ui.sessions.card_content import Wish, give_back_content, need_content
from handrail.ui.sessions.header import SessionHeader
from handrail.ui.sessions.timeline_panel import TimelinePanel
from handrail.ui.viewer.live_screen import LiveScreen
from handrail.ui.widgets import column, row, spawn


class SessionPage(QWidget):
    practice_requested = Signal(object)
    replay_requested = Signal()

    def __init__(self, desk: Desk, list_bar: ListBar) -> None:
        super().__init__()
        self._desk = desk
        self._list_bar = list_bar
        self._snapshot: Snapshot | None = None
        self._whole: Session | None = None  # a closed session, read back from its record

        self._header = SessionHeader(desk)
        self._warning, self._need = Card(desk), Card(desk)
        self.live = LiveScreen(desk)
        # Qt remakes the native window that a first webview appears in. Were that the main window, it
        # would blink and take the keyboard, so the screen has one of its own.
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)
        self.live.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self._last_screen = QWidget()
        self._stage = QStackedWidget()
        self._stage.addWidget(self.live)
        self._stage.addWidget(self._last_screen)
        self.timeline = TimelinePanel(desk)

        middle = column(self._warning, self._need, spacing=10)
        middle.addWidget(self._stage, 1)
        body = row(spacing=14)
        body.addLayout(middle, 1)
        body.addWidget(self.timeline)
        layout = column(list_bar, self._header, spacing=12, margin=14)
        layout.addLayout(body, 1)
        self.setLayout(layout)
        self.live.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)

        self._header.control_requested.connect(self.live.toggle_control)
        self._header.replay_requested.connect(self.replay_requested)
        self._warning.wished.connect(self._carry_out)
        self._need.wished.connect(self._carry_out)
        self.timeline.closed_session_read.connect(self._show_closed)

    def show_session(self, snapshot: Snapshot) -> None:
        session = snapshot.session
        if self._whole and self._whole.id == session.id:
            snapshot = Snapshot(self._whole)
        else:
            self._whole = None
            self._stage.setCurrentWidget(self.live)
        self._snapshot = snapshot
        self._list_bar.show_session(snapshot.session)
        self._header.show_session(snapshot)
        self._warning.show_content(give_back_content(snapshot))
        self._need.show_content(need_content(snapshot.session))
        self.timeline.show_session(snapshot)
        self.live.show_session(snapshot)

    def forget(self, session_id: str) -> None:
        """Its content has been erased, so what was read of it is read again when it is next shown."""
        if self._whole and self._whole.id == session_id:
            self._whole = None
        self.timeline.forget(session_id)

    def tick(self) -> None:
        if self._snapshot:
            self._header.tick(self._snapshot)
            self.timeline.grants.show_session(self._snapshot.session)

    def focus_need(self) -> None:
        """Never on a button, so that a stray key decides nothing."""
        if self._snapshot and self._snapshot.session.need == "question":
            self.timeline.box.setFocus()
        elif card := next((card for card in (self._warning, self._need) if card.isVisible()), None):
            card.setFocus()

    def shut_down(self) -> None:
        self.timeline.stop()
        self.live.shut_down()

    def _show_closed(self, session: Session, frame: Frame | None) -> None:
        self._whole = session
        self._stage.removeWidget(self._last_screen)
        self._last_screen.deleteLater()
        self._last_screen = (
            StoredFrame(self._desk, session.id, frame, "The last screen") if frame else QWidget()
        )
        self._last_screen.setObjectName("lastScreen")
        self._stage.addWidget(self._last_screen)
        self._stage.setCurrentWidget(self._last_screen)
        self.show_session(Snapshot(session))

    def _carry_out(self, wish: Wish) -> None:
        if wish == "control":
            self.live.toggle_control()
        elif isinstance(wish, str):
            self.timeline.box.setFocus()
        elif isinstance(wish, PracticeTask):
            self.practice_requested.emit(wish)
        else:
            spawn(self._desk.send(wish))
