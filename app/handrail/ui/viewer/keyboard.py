"""While a person types into the live screen, the window keeps only Ctrl+. for itself."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent

_MODIFIER_KEYS = frozenset(
    (Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)
)


def is_ctrl(event: QKeyEvent, key: Qt.Key) -> bool:
    # Some layouts need Shift for a full stop.
    held = event.modifiers() & ~(Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier)
    return event.key() == key and held == Qt.KeyboardModifier.ControlModifier


class FreshPresses:
    """On a busy X11 desktop Qt misses some repeats. They come up and go down again in the same instant."""

    def __init__(self) -> None:
        self._released: tuple[int, int] | None = None

    def is_fresh(self, event: QKeyEvent) -> bool:
        """Give it every press and release."""
        stroke, pressed = (event.key(), event.timestamp()), event.type() == QEvent.Type.KeyPress
        repeat = event.isAutoRepeat() or stroke == self._released
        self._released = None if pressed else stroke
        return pressed and not repeat


class KeyboardClaim(QObject):
    """An event filter for whichever widget takes the person's keys."""

    pause_all = Signal()
    toggle_control = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active = False
        # Taking control moves the focus here, so until the first click or key Ctrl+T still undoes it.
        self.begun = False
        self._presses = FreshPresses()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.active:
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self.begun = True
        if not isinstance(event, QKeyEvent):
            return False
        fresh = self._presses.is_fresh(event)
        if is_ctrl(event, Qt.Key.Key_Period):
            ours = self.pause_all
        elif is_ctrl(event, Qt.Key.Key_T) and not self.begun:
            ours = self.toggle_control
        else:
            self.begun |= fresh and event.key() not in _MODIFIER_KEYS
            return False
        if fresh:
            ours.emit()
        return True
