"""The bar across the top: starting things, the tabs, and what applies to every session."""

from collections.abc import Callable

from PySide6.QtWidgets import QButtonGroup, QFrame

from handrail.domain.practice import PracticeTask
from handrail.ui.board import Board
from handrail.ui.sessions.welcome import practice_menu
from handrail.ui.tabs import TITLES
from handrail.ui.theme import icon
from handrail.ui.widgets import button, restyle, row


class TopBar(QFrame):
    def __init__(self, board: Board, start_practice: Callable[[PracticeTask], object]) -> None:
        super().__init__()
        self._board = board
        self.setProperty("kind", "bar")
        self.new_session = button("New session", icon_name="plus", name="newSession", tooltip="Ctrl+N")
        practice = button("Practice  ", name="practice", tooltip="Tasks with a scripted agent")
        practice.setMenu(practice_menu(self, start_practice))
        self.tabs = QButtonGroup(self)
        for index, title in enumerate(TITLES):
            tab = button(title, kind="tab", name=f"tab{title}", tooltip=f"Ctrl+{index + 1}")
            tab.setCheckable(True)
            tab.setChecked(index == 0)
            self.tabs.addButton(tab, index)
        self.review = button("", name="review", tooltip="Go to what has waited longest (Ctrl+R)")
        self.review.setAccessibleName("")  # its text says more than its tooltip
        self.resume_all = button("Resume all", icon_name="play", name="resumeAll")
        self.pause_all = button(
            "Pause all", icon_name="pause", name="pauseAll", tooltip="At once, and nothing is lost (Ctrl+.)"
        )
        self.settings = button(
            "", kind="flat", icon_name="cog-outline", name="settings", tooltip="Settings (Ctrl+,)"
        )
        # Resume all appears on the far side, so that a second click on Pause all never lands on it.
        layout = row(self.new_session, practice, row(*self.tabs.buttons(), spacing=2), None, margin=8)
        layout.insertSpacing(2, 16)
        layout.addLayout(row(self.resume_all, self.review, self.pause_all, self.settings))
        self.setLayout(layout)
        board.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        waiting = len(self._board.waiting())
        self.review.setText(f"{waiting} waiting · Review" if waiting else "Nothing waiting")
        self.review.setIcon(icon("hand-back-right", "on_accent") if waiting else icon("check"))
        self.review.setEnabled(bool(waiting))
        restyle(self.review, kind="primary" if waiting else "flat")
        self.pause_all.setEnabled(bool(self._board.running()))
        self.resume_all.setVisible(bool(self._board.paused()))
