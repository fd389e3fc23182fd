"""Decides which proposal the approval dialog shows, and whether it may take the keyboard."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from handrail.domain.session import Session
from handrail.ui.approval.dialog import ApprovalDialog
from handrail.ui.board import Board, in_control

# After a decision the dialog stays this long, so that it does not blink between quick steps.
_LINGER_MS = 1200


def _pending(session: Session) -> str:
    return session.proposal.id if session.proposal and session.need == "proposal" else ""


def _item(session: Session) -> tuple[str, str]:
    """Names one waiting thing."""
    return session.id, _pending(session) or f"{session.need} {session.waiting_since}"


class ReviewQueue(QObject):
    visited = Signal(str)  # the reviewer asked for this session's waiting thing
    emptied = Signal()  # the dialog had the keyboard, and has gone
    showing = Signal(str)  # the session whose proposal is open, or ""

    def __init__(self, board: Board, dialog: ApprovalDialog) -> None:
        super().__init__(board)
        self._board, self._dialog = board, dialog
        self._shown: Session | None = None
        self._insisted: tuple[str, str] | None = None  # opened on purpose, though left to others
        self._aside: set[tuple[str, str]] = set()
        self._seen: set[tuple[str, str]] = set()  # in this round of Ctrl+R
        self._linger = QTimer(self, singleShot=True, interval=_LINGER_MS)
        self._linger.timeout.connect(self._dismiss)
        board.changed.connect(self._advance)
        dialog.put_aside.connect(self._put_aside)

    def reviewer_is_busy(self) -> bool:
        """Typing, answering another dialog, or in control of a computer."""
        field = QApplication.focusWidget()
        typing = isinstance(field, QLineEdit | QPlainTextEdit) and not field.isReadOnly()
        return (
            typing
            or bool(QApplication.activeModalWidget() or QApplication.activePopupWidget())
            or any(map(in_control, self._board.open_sessions()))
        )

    def review_next(self) -> None:
        """Go to what has waited longest. Pressed again, go round the rest."""
        waiting = self._board.waiting()
        if not waiting:
            return
        if all(_item(session) in self._seen for session in waiting):
            self._seen.clear()
        unseen = [session for session in waiting if _item(session) not in self._seen]
        showing = [session for session in unseen if self._shown and session.id == self._shown.id]
        self.review((showing or unseen)[0])

    def review(self, session: Session) -> None:
        self._seen.add(_item(session))
        self.visited.emit(session.id)
        if _pending(session):
            self._aside.discard(_item(session))
            self._insisted = _item(session) if session.left_to_others else None
            self._present(session, activate=True)

    def raise_dialog(self) -> None:
        if self._shown:
            self._present(self._shown, activate=True)

    def close(self) -> None:
        self._board.changed.disconnect(self._advance)
        self._dismiss()

    def _put_aside(self) -> None:
        if self._shown:
            self._aside.add(_item(self._shown))
        self._shown = None
        if QApplication.focusWindow() is self._dialog.windowHandle():
            self.emptied.emit()
        self._advance()

    def _advance(self) -> None:
        waiting = self._board.waiting()
        items = set(map(_item, waiting))
        self._aside &= items
        self._seen &= items
        latest = self._shown and self._board.snapshots[self._shown.id].session
        if self._shown and latest and _item(self._shown) == _item(latest) in (*items, self._insisted):
            if latest is not self._shown:
                self._present(latest, activate=False)
            return
        self._shown = self._insisted = None
        ready = [session for session in waiting if _pending(session) and _item(session) not in self._aside]
        if ready:
            # A paused session cannot be approved, so it must not hold up the others.
            first = min(ready, key=lambda session: session.control == "paused")
            in_front, busy = QApplication.focusWindow(), self.reviewer_is_busy()
            self._present(first, activate=in_front is not None and not busy)
            if in_front and busy:
                # A new window opens on top, and some desktops give it the keyboard unasked.
                in_front.raise_()
                in_front.requestActivate()
            return
        self.showing.emit("")
        if not self._more_is_coming():
            self._dismiss()
        elif not self._linger.isActive():
            self._linger.start()

    def _more_is_coming(self) -> bool:
        last = self._board.snapshots.get(self._dialog.session_id or "")
        return last is not None and last.session.status in ("acting", "thinking")

    def _present(self, session: Session, *, activate: bool) -> None:
        self._linger.stop()
        self._shown = session
        self._dialog.present(session, activate=activate)
        self.showing.emit(session.id)

    def _dismiss(self) -> None:
        self._linger.stop()
        if self._dialog.session_id is None and not self._dialog.isVisible():
            return
        had_keyboard = self._dialog.isActiveWindow()
        self._dialog.dismiss()
        if had_keyboard:
            self.emptied.emit()
