"""The dialog's keys.

Qt's shortcuts need an active window, which a display without a window manager never has, and text
fields claim some of the same chords. So key presses are read directly.
"""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

_Modifier = Qt.KeyboardModifier


def native(keys: str) -> str:
    """As this system writes it: Ctrl is ⌘ on macOS."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def _chord(event: QKeyEvent) -> int:
    key = Qt.Key.Key_Enter.value if event.key() == Qt.Key.Key_Return else event.key()
    modifiers = event.modifiers() & ~(_Modifier.KeypadModifier | _Modifier.GroupSwitchModifier)
    if Qt.Key.Key_Period <= key <= Qt.Key.Key_9:  # some layouts need Shift for these
        modifiers &= ~_Modifier.ShiftModifier
    return key | int(modifiers.value)


class Keys(QObject):
    """Calls a handler once for each fresh press. Install it on the window and on each text field."""

    def __init__(self, window: QWidget, handlers: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(window)
        self._handlers = {QKeySequence(keys)[0].toCombined(): each for keys, each in handlers.items()}  # type: ignore[index]
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not (handler := self._handlers.get(_chord(event))):
            return False
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            handler()
        event.accept()
        return True
