"""What the window shows before there is a session, and the menu of practice tasks."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from handrail.domain.practice import PRACTICE_TASKS, PracticeTask
from handrail.ui.widgets import Label, button, column, row


def practice_menu(parent: QWidget, start: Callable[[PracticeTask], object]) -> QMenu:
    menu = QMenu(parent)
    menu.setAccessibleName("Practice tasks")
    for task in PRACTICE_TASKS:
        action = menu.addAction(task.title)
        action.setObjectName(task.id)
        action.triggered.connect(lambda _=False, task=task: start(task))
    return menu


class Welcome(QWidget):
    def __init__(self, start: Callable[[PracticeTask], object], new_session: Callable[[], object]) -> None:
        super().__init__()
        logo = Label()
        logo.setPixmap(QIcon(QApplication.windowIcon()).pixmap(72, 72))
        texts = (
            logo,
            Label("The agent proposes. You decide.", kind="title"),
            Label(
                "Handrail shows you each thing that an agent wants to do on a computer, "
                "and nothing runs until you approve it.",
                wrap=True,
            ),
        )
        note = Label(
            "Practice needs no account or key. A scripted agent works on made-up business sites "
            "in a real browser, and some of its tasks hold a mistake for you to catch.",
            tone="muted",
            wrap=True,
        )
        for text in (*texts, note):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.start = button(
            "&Start practice",
            lambda: start(PRACTICE_TASKS[0]),
            kind="primary",
            icon_name="play",
            name="startPractice",
        )
        self.start.setAutoDefault(True)  # Enter presses it
        real = button("New session…", new_session, name="welcomeNewSession")
        middle = QWidget()
        middle.setFixedWidth(480)
        middle.setLayout(
            column(None, *texts, row(None, self.start, real, None, margin=8), note, None, spacing=12)
        )
        self.setLayout(row(None, middle, None))
