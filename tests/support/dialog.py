"""Works the approval dialog as a reviewer does, with key presses and clicks.

The waits run on asyncio and pump Qt's events themselves, so they work on any event loop.
"""

import asyncio
import time

import qasync
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel, QPlainTextEdit, QWidget

from handrail.ui.approval.dialog import ApprovalDialog


async def until(condition, what="a condition", seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what() if callable(what) else what}"
        if not isinstance(asyncio.get_running_loop(), qasync.QEventLoop):
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        await asyncio.sleep(0.002)
    return result


class DialogDriver:
    def __init__(self, dialog: ApprovalDialog):
        self.dialog = dialog

    @classmethod
    async def opened(cls):
        """The driver of whichever approval dialog is, or next comes, on the screen."""

        def showing():
            windows = QApplication.topLevelWidgets()
            return next(
                (each for each in windows if isinstance(each, ApprovalDialog) and each.isVisible()), None
            )

        return cls(await until(showing, "the approval dialog"))

    def __getitem__(self, name):
        found = self.dialog.findChildren(QWidget, name)
        assert found, f"The dialog has no {name}"
        return found[-1]

    def shows(self, name):
        return any(each.isVisible() for each in self.dialog.findChildren(QWidget, name))

    def text(self, name):
        widget = self[name]
        return widget.toPlainText() if isinstance(widget, QPlainTextEdit) else widget.text()

    def all_text(self):
        labels = [each.text() for each in self.dialog.findChildren(QLabel) if each.isVisible()]
        boxes = [each.toPlainText() for each in self.dialog.findChildren(QPlainTextEdit) if each.isVisible()]
        return "\n".join([self.dialog.windowTitle(), *labels, *boxes])

    @property
    def checks(self):
        return self["checks"].findChildren(QCheckBox)

    @property
    def pending(self):
        """A proposal is showing, and can be decided."""
        return self.dialog.isVisible() and self["deny"].isEnabled()

    def _focus(self):
        return self.dialog.focusWidget() or self.dialog

    def press(self, keys):
        chord = QKeySequence(keys)[0]
        QTest.keyClick(self._focus(), chord.key(), chord.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(self._focus(), text)

    def click(self, name):
        QTest.mouseClick(self[name], Qt.MouseButton.LeftButton)

    async def proposal(self):
        await until(lambda: self.pending, "a proposal")

    async def ready(self):
        """Wait out the input guard."""
        await until(
            lambda: self.dialog.isVisible() and self["approve"].isEnabled(),
            lambda: f"Approve to come on. The dialog says: {self.all_text()}",
        )

    async def tick(self):
        """Tick every safety check."""
        await self.proposal()
        for number, box in enumerate(self.checks, 1):
            if not box.isChecked() and number <= 9:
                self.press(f"Alt+{number}")
            elif not box.isChecked():
                QTest.keyClick(box, Qt.Key.Key_Space)

    async def approve(self, keys="Ctrl+Return"):
        """Approve, and confirm a high risk. It ticks nothing. Other keys step, or make a grant."""
        await self.ready()
        self.press(keys)
        if self.pending:
            self.press(keys)
        assert not self.pending, f"{keys} decided nothing: {self.text('status')}"

    async def deny(self, reason=""):
        await self.proposal()
        self.press("Ctrl+D")
        self.type(reason)
        self.press("Return")
