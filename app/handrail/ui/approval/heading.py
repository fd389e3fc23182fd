"""The dialog's top line: whose step this is, and what else is going on behind the dialog."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from handrail.domain.session import Session
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys, keyed, native
from handrail.ui.approval.parts import Quoted
from handrail.ui.approval.text import prose
from handrail.ui.widgets import Label, button, restyle, row


def _computer(session: Session) -> str:
    if session.spec.practice:
        return "Local computer · scripted practice"
    if session.spec.computer != "w365":
        return "Local computer"
    return f"Cloud PC {session.lease.session_id[:8]}" if session.lease else "Cloud PC"


class Heading(QWidget):
    reveal_toggled = Signal()
    pause_all_requested = Signal()

    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self._session_id = ""
        self._title = Label("Task", kind="heading", name="taskTitle")
        self._task = Quoted("task", "Task", keys, lines=2)
        self._task.setProperty("kind", "bare")
        self._reveal = button("", self.reveal_toggled.emit, name="reveal")
        self._computer = Label(tone="muted", name="computer")
        self._others = Label(tone="accent", kind="heading", name="others")
        self._pause = button(
            "Pause all",
            self.pause_all_requested.emit,
            kind="flat",
            icon_name="pause",
            name="pauseAll",
            tooltip=f"At once, and nothing is lost ({native('Ctrl+.')})",
        )
        self.setLayout(
            row(self._title, self._task, self._reveal, self._computer, self._others, self._pause, spacing=12)
        )
        self.show_others(0)

    def show_session(self, session: Session) -> None:
        """Steps of different sessions follow one another in the same window, so a change is pointed out."""
        switched = self._session_id not in ("", session.id)
        self._session_id = session.id
        self._title.setText("Another task" if switched else "Task")
        restyle(self._title, tone="accent" if switched else "")
        self._computer.setText(_computer(session))

    def show_others(self, count: int) -> None:
        self._others.setText(f"{count:,} more waiting")
        self._others.setVisible(bool(count))

    def refresh(self, session: Session, draft: Draft) -> None:
        self._task.show_text(prose(draft.masked(session.spec.task)))
        texts = session.spec.task, session.step.text if session.step else ""
        self._reveal.setHidden(all(draft.always_masked(text) == text for text in texts))
        self._reveal.setText(keyed("Mask" if draft.revealed else "Reveal", "Ctrl+S"))
