"""Says who has control, and hands it back."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from handrail.ui.viewer.keyboard import FreshPresses, is_ctrl
from handrail.ui.widgets import Label, button, column, restyle, row

_NOTE_CHARACTERS = 2_000


class ControlBanner(QFrame):
    handed_back = Signal(str)  # with the note
    kept = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("controlBanner")
        restyle(self, kind="banner", tone="warning")
        self._title = Label(kind="heading", tone="warning", name="controlTitle")
        self._hint = Label(wrap=True, name="controlHint")
        self._open = button(
            "Hand back",
            self.ask,
            kind="primary",
            icon_name="robot-outline",
            name="handBack",
            tooltip="Ctrl+T",
        )
        self._note = QLineEdit(placeholderText="Note for the agent (optional)", maxLength=_NOTE_CHARACTERS)
        self._note.setObjectName("handBackNote")
        self._note.setAccessibleName(self._note.placeholderText())
        self._presses = FreshPresses()
        self._note.installEventFilter(self)
        self._strip = QWidget()
        self._strip.setObjectName("handBackStrip")
        keep = button("Keep control", self._keep, name="keepControl", tooltip="Esc")
        confirm = button("Hand back", self.confirm, kind="primary", name="confirmHandBack", tooltip="Enter")
        self._strip.setLayout(row(self._note, keep, confirm))
        self._strip.hide()
        words = column(self._title, self._hint, spacing=2)
        top = row(words, self._open)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._strip, margin=10))
        self._ready = self._typing = False
        self.hide()

    @property
    def asking(self) -> bool:
        return not self._strip.isHidden()

    def show_control(self, *, ready: bool, typing: bool) -> None:
        """Not `ready`: the agent's last action is still in flight."""
        self._ready, self._typing = ready, typing
        self._word()
        self.show()

    def put_away(self) -> None:
        self._strip.hide()
        self._note.clear()
        self.hide()

    def ask(self) -> None:
        self._strip.show()
        self._note.setFocus()
        self._word()

    def confirm(self) -> None:
        self.handed_back.emit(self._note.text().strip())

    def focus_hand_back(self) -> None:
        (self._note if self.asking else self._open).setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter or Ctrl+T in the note hands back, but never a key that is still held from before."""
        if not isinstance(event, QKeyEvent):
            return False
        confirms = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or is_ctrl(event, Qt.Key.Key_T)
        if event.type() != QEvent.Type.ShortcutOverride and self._presses.is_fresh(event) and confirms:
            self.confirm()
        if confirms:
            event.accept()
        return confirms

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.asking:
            self._keep()
        else:
            event.ignore()

    def _keep(self) -> None:
        self.kept.emit()
        self._strip.hide()
        self._word()

    def _word(self) -> None:
        self._title.setText("You have control" if self._ready else "Taking control…")
        self._open.setVisible(not self.asking)
        self._open.setEnabled(self._ready)
        if not self._ready:
            hint = "The agent is finishing the action that it had begun."
        elif self.asking:
            hint = "The agent will see whatever is on the screen, so close anything private first."
        elif self._typing:
            hint = "Your keys go to the computer, unrecorded. Ctrl+. pauses all and frees the keyboard."
        else:
            hint = "The agent is on hold. Click the screen to type into it."
        self._hint.setText(hint)
