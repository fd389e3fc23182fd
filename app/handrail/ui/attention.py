"""Calls the reviewer back when something waits: the title, a badge, and a desktop notification."""

import shutil
import time

from PySide6.QtCore import QObject, QProcess, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPainter
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from handrail.domain.desk import Snapshot
from handrail.ui.board import Board, giving_back, waits
from handrail.ui.theme import LIGHT
from handrail.ui.widgets import application, counted

_QUIET_SECONDS = 15  # between notifications


def _badged(count: int) -> QIcon:
    pixmap = QApplication.windowIcon().pixmap(64, 64)
    pixmap.setDevicePixelRatio(1)
    if count:
        size = pixmap.width() * 2 // 3
        badge = QRect(pixmap.width() - size, pixmap.height() - size, size, size)
        font = QFont()
        font.setBold(True)
        font.setPixelSize(size * 2 // 3)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(LIGHT.danger))
            painter.drawEllipse(badge)
            painter.setFont(font)
            painter.setPen(QColor("white"))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(count) if count < 10 else "9+")
    return QIcon(pixmap)


class Attention(QObject):
    answered = Signal()
    notified = Signal(str)

    def __init__(self, board: Board, window: QWidget, tray_menu: QMenu) -> None:
        super().__init__(window)
        self._board, self._window = board, window
        self._count = 0
        self._known: dict[str, tuple[float, bool]] = {}
        self._quiet_until = 0.0
        self._tray = QSystemTrayIcon(_badged(0), self)
        self._tray.setToolTip("Handrail")
        self._tray.setContextMenu(tray_menu)
        self._tray.messageClicked.connect(self.answered)
        self._tray.activated.connect(
            lambda reason: (
                self.answered.emit() if reason == QSystemTrayIcon.ActivationReason.Trigger else None
            )
        )
        self._tray.setVisible(QSystemTrayIcon.isSystemTrayAvailable())
        board.changed.connect(self._update)

    def close(self) -> None:
        self._board.changed.disconnect(self._update)
        self._tray.hide()

    def _update(self, snapshots: list[Snapshot]) -> None:
        count = len(self._board.waiting())
        if count != self._count:
            self._count = count
            title = f"Handrail · {count} waiting" if count else "Handrail"
            self._window.setWindowTitle(title)
            self._tray.setToolTip(title)
            self._tray.setIcon(_badged(count))
            application().setBadgeNumber(count)
        news = []
        for session in (snapshot.session for snapshot in snapshots):
            before = self._known.pop(session.id, None)
            if waits(session):
                self._known[session.id] = session.waiting_since, giving_back(session)
                if self._known[session.id] != before:
                    news.append(session)
        if not news or QApplication.activeWindow():
            return
        # Notifications show on lock screens and are read as markup, so they quote no task.
        if any(map(giving_back, news)):
            self._notify("A computer will soon be given back and wiped, unless you keep it.")
        elif time.monotonic() >= self._quiet_until:
            self._notify(f"{counted(count, 'session')} waiting for you.")

    def _notify(self, text: str) -> None:
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        QApplication.alert(self._window)
        if self._tray.isVisible():
            self._tray.showMessage("Handrail", text, QApplication.windowIcon())
        elif program := shutil.which("notify-send"):  # GNOME has notifications and no tray
            QProcess.startDetached(program, ["--app-name=Handrail", "--icon=handrail", "Handrail", text])
        self.notified.emit(text)
