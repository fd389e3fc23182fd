"""What the pages of History and Oversight share."""

import time
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QPushButton, QTreeView

from handrail.ui.widgets import button


def dated(moment: float, *, seconds: bool = False) -> str:
    return time.strftime("%d %b %Y, %H:%M:%S" if seconds else "%d %b %Y, %H:%M", time.localtime(moment))


def lasting(seconds: float) -> str:
    """As precisely as matters at that length: 0.4 s, 12 s, 3 min 20 s, 2 h 5 min."""
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, second = divmod(round(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {second} s" if minutes else f"{second} s"
    return f"{minutes // 60:,} h {minutes % 60} min"


def menu_button(
    text: str, icon_name: str, name: str, items: Mapping[str, Callable[[], object]]
) -> QPushButton:
    made = button(f"{text}  ", icon_name=icon_name, name=name)
    menu = QMenu(made)
    for title, act in items.items():
        menu.addAction(title, act)
    made.setMenu(menu)
    return made


class Table(QTreeView):
    """Enter activates a row, on macOS too."""

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.setProperty("kind", "table")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.currentIndex().isValid():
            self.activated.emit(self.currentIndex())
