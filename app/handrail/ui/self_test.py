"""Works the real window through one practice session, for `handrail self-test`."""

import asyncio

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from handrail.domain.errors import HandrailError
from handrail.domain.session import Session
from handrail.ui.approval.dialog import ApprovalDialog
from handrail.ui.main_window import MainWindow

_PATIENCE_SECONDS = 120


async def approve_practice(session_id: str) -> Session:
    """Approve each step, close the session as the site judged it, and quit."""
    window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
    loop, last = asyncio.get_running_loop(), None
    deadline = loop.time() + _PATIENCE_SECONDS
    try:
        while loop.time() < deadline:
            await asyncio.sleep(0.1)
            snapshot = window.workspace.board.snapshots.get(session_id) if window.workspace else None
            if snapshot is None:
                continue
            if snapshot.session.closed:
                return snapshot.session
            if last is None or snapshot.session.steps > last.steps:
                deadline = loop.time() + _PATIENCE_SECONDS
            last = snapshot.session
            _attend(window, last)
        raise HandrailError(f"The practice session is stuck: {last.status if last else 'it never showed'}.")
    finally:
        window.interrupt()


def _attend(window: MainWindow, session: Session) -> None:
    if not session.spec.practice:
        raise HandrailError("The self-test approves practice only.")
    if session.need == "proposal" and session.proposal and not session.proposal.checks:
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, ApprovalDialog) and dialog.session_id == session.id:
                _approve(dialog)
    elif session.need == "answer" and session.score:
        window_shows = window.workspace and window.workspace.selected == session.id
        name = "succeeded" if session.score.succeeded else "failed"
        if window_shows and (button := _ready_button(window, name)):
            button.click()
    elif session.need:
        raise HandrailError(session.failure or "This practice task has a step that only a person may decide.")


def _approve(dialog: ApprovalDialog) -> None:
    if _ready_button(dialog, "approve"):
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            QApplication.sendEvent(
                dialog, QKeyEvent(kind, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
            )


def _ready_button(parent: QWidget, name: str) -> QAbstractButton | None:
    buttons = parent.findChildren(QAbstractButton, name)
    return next((button for button in buttons if button.isVisible() and button.isEnabled()), None)
