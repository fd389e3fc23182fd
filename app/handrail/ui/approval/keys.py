"""The dialog's keys.

Qt's shortcuts need an active window, which a display without a window manager never has, and text
fields claim some of the same chords. So key presses are read directly.
"""

from collections.abc import Callable, Iterator, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QLayout, QScrollArea, QWidget

from handrail.ui.viewer.keyboard import FreshPresses

_Modifier = Qt.KeyboardModifier


def native(keys: str) -> str:
    """As this system writes it: Ctrl is ⌘ on macOS."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def keyed(text: str, keys: str) -> str:
    return f"{text} ({native(keys)})"


def _chord(event: QKeyEvent) -> int:
    key = Qt.Key.Key_Enter.value if event.key() == Qt.Key.Key_Return else event.key()
    modifiers = event.modifiers() & ~(_Modifier.KeypadModifier | _Modifier.GroupSwitchModifier)
    if Qt.Key.Key_Period <= key <= Qt.Key.Key_9:  # some layouts need Shift for these
        modifiers &= ~_Modifier.ShiftModifier
    return key | int(modifiers.value)


def _tab_stops(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _tab_stops(item.widget() or item.layout())
    elif part and part.isVisible() and part.isEnabled():
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        yield from _tab_stops(part.widget() if isinstance(part, QScrollArea) else part.layout())


def move_focus(window: QWidget, forward: bool) -> bool:
    """Tab follows the layout. Qt's own order is that of creation, which puts each proposal's rows last."""
    stops, focused = list(_tab_stops(window.layout())), window.focusWidget()
    at = stops.index(focused) if focused in stops else -1
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    if stops:
        stops[(at + 1 if forward else at - 1) % len(stops)].setFocus(reason)
    return bool(stops)


class _Presses(FreshPresses):
    def is_fresh(self, event: QKeyEvent) -> bool:
        """Events that the program itself sends carry no time to go by."""
        if event.timestamp():
            return super().is_fresh(event)
        return event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat()


class Keys(QObject):
    """Calls a handler for each fresh press. It goes on the window, text fields and approving buttons."""

    def __init__(self, window: QWidget, handlers: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(window)
        self._handlers = {QKeySequence(keys)[0].toCombined(): each for keys, each in handlers.items()}  # type: ignore[index]
        self._presses = _Presses()
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        fresh = event.type() != QEvent.Type.ShortcutOverride and self._presses.is_fresh(event)
        if not (handler := self._handlers.get(_chord(event))):
            # A held Space must not press the focused button over and over.
            held = event.type() == QEvent.Type.KeyPress and not fresh
            return held and event.key() == Qt.Key.Key_Space and isinstance(watched, QAbstractButton)
        if fresh:
            handler()
        event.accept()
        return True
