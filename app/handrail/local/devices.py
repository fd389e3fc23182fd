"""A session's mouse and keyboard. Pages see their events as a person's."""

import time
from collections.abc import Callable, Sequence
from typing import ClassVar

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
    QWindow,
)

from handrail.local.screen import Screen

Key = Qt.Key
Modifier = Qt.KeyboardModifier
Button = Qt.MouseButton

BUTTONS = {
    "Left": Button.LeftButton,
    "Right": Button.RightButton,
    "Middle": Button.MiddleButton,
    "Forward": Button.ForwardButton,
    "Backward": Button.BackButton,
}
_MODIFIERS = {
    "ctrl": Modifier.ControlModifier,
    "alt": Modifier.AltModifier,
    "shift": Modifier.ShiftModifier,
    "win": Modifier.MetaModifier,
}
_SAME_IN_QT = (
    *("up", "down", "left", "right", "home", "end", "tab", "escape", "space", "backspace", "delete"),
    *("insert", "menu", "pause", *(f"f{number}" for number in range(1, 25))),
)
_KEYS = {
    "ctrl": Key.Key_Control,
    "alt": Key.Key_Alt,
    "shift": Key.Key_Shift,
    "win": Key.Key_Meta,
    "enter": Key.Key_Return,
    "page_up": Key.Key_PageUp,
    "page_down": Key.Key_PageDown,
    "printscreen": Key.Key_Print,
    "capslock": Key.Key_CapsLock,
    "numlock": Key.Key_NumLock,
    "scrolllock": Key.Key_ScrollLock,
    **{name: Qt.Key[f"Key_{name.title()}"] for name in _SAME_IN_QT},
}
_TEXT_OF = {"enter": "\r", "tab": "\t", "space": " "}
_KEY_FOR = {"\n": "enter", "\t": "tab"}
_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?', strict=True))
_SHORTCUTS = {
    frozenset(chord.split("+")): command
    for command, chords in {
        "address": "ctrl+l alt+d f6",
        "back": "alt+left",
        "forward": "alt+right",
        "reload": "f5 ctrl+r ctrl+f5 ctrl+shift+r",
        "home": "alt+home",
        "newTab": "ctrl+t ctrl+n",
        "closeTab": "ctrl+w ctrl+f4",
        "nextTab": "ctrl+tab ctrl+page_down",
        "previousTab": "ctrl+shift+tab ctrl+page_up",
    }.items()
    for chord in chords.split()
}
# Qt scrolls 60 pixels for an angle of 120. A notch on Windows scrolls about 100.
PIXELS_PER_NOTCH, _ANGLE_PER_PIXEL = 100, 2


class UnknownKeyError(ValueError):
    pass


class Devices:
    _clipboard_user: ClassVar["Devices | None"] = None

    def __init__(self, screen: Screen, command: Callable[[str], None]) -> None:
        self._screen = screen
        self._command = command
        self.position = QPoint(0, 0)
        self._held = Button.NoButton
        self._clock_skew = 0
        self._copied = ""

    def move(self, x: int, y: int, modifiers: Sequence[str] = ()) -> None:
        self.position = QPoint(x, y)
        self._mouse(QEvent.Type.MouseMove, Button.NoButton, modifiers)

    def press(self, button: str, modifiers: Sequence[str] = ()) -> None:
        self._held |= BUTTONS[button]
        self._mouse(QEvent.Type.MouseButtonPress, BUTTONS[button], modifiers)

    def release(self, button: str, modifiers: Sequence[str] = ()) -> None:
        if self._held & BUTTONS[button]:
            self._held &= ~BUTTONS[button]
            self._mouse(QEvent.Type.MouseButtonRelease, BUTTONS[button], modifiers)

    def release_all(self) -> None:
        for button in BUTTONS:
            self.release(button)

    def begin_gesture(self) -> None:
        """Keep the next press from joining the last one as a double click."""
        self._clock_skew += 2000

    def scroll(self, right: int, down: int) -> None:
        """Turn the wheel where the pointer is, by so many pixels."""
        window, point = self._under_pointer()
        # Chromium follows only one axis of a wheel event.
        for turn in (QPoint(-right, 0), QPoint(0, -down)):
            if not turn.isNull():
                event = QWheelEvent(
                    point,
                    QPointF(self.position),
                    QPoint(),
                    turn * _ANGLE_PER_PIXEL,
                    self._held,
                    Modifier.NoModifier,
                    Qt.ScrollPhase.NoScrollPhase,
                    False,
                )
                event.setTimestamp(self._now())
                QGuiApplication.sendEvent(window, event)

    def chord(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in _KEYS and len(name) != 1:
                raise UnknownKeyError(f"Unknown key name: {name}")
        if command := _SHORTCUTS.get(frozenset(names)):
            self._command(command)
            return
        self._claim_clipboard()
        ordered = sorted(names, key=lambda name: name not in _MODIFIERS)
        for count, name in enumerate(ordered, 1):
            self._key(QEvent.Type.KeyPress, name, ordered[:count])
        for count, name in reversed(list(enumerate(ordered))):
            self._key(QEvent.Type.KeyRelease, name, ordered[:count])

    def type(self, character: str) -> None:
        self.chord([_KEY_FOR.get(character, character)])

    def paste(self, text: str) -> None:
        event = QInputMethodEvent()
        event.setCommitString(text)
        QGuiApplication.sendEvent(self._screen.window, event)

    def _claim_clipboard(self) -> None:
        """The process has one clipboard, apart from the reviewer's. Sessions take turns with it."""
        previous, clipboard = Devices._clipboard_user, QGuiApplication.clipboard()
        if previous is not self:
            if previous:
                previous._copied = clipboard.text()
            clipboard.setText(self._copied)
            Devices._clipboard_user = self

    def _key(self, kind: QEvent.Type, name: str, held: Sequence[str]) -> None:
        text = _TEXT_OF.get(name, "") if name in _KEYS else name
        if "shift" in held and name not in _KEYS:
            text = _SHIFTED.get(text, text.upper())
        key = _KEYS[name].value if name in _KEYS else ord(text.upper()) if " " <= text <= "~" else 0
        if {"ctrl", "alt", "win"}.intersection(held):
            text = ""
        event = QKeyEvent(kind, key, _flags(held), text)
        event.setTimestamp(self._now())
        QGuiApplication.sendEvent(self._screen.window, event)

    def _mouse(self, kind: QEvent.Type, button: Button, modifiers: Sequence[str]) -> None:
        if button in (Button.BackButton, Button.ForwardButton):
            if kind == QEvent.Type.MouseButtonRelease:
                self._command("back" if button == Button.BackButton else "forward")
            return
        window, point = self._under_pointer()
        event = QMouseEvent(kind, point, point, QPointF(self.position), button, self._held, _flags(modifiers))
        event.setTimestamp(self._now())
        QGuiApplication.sendEvent(window, event)

    def _under_pointer(self) -> tuple[QWindow, QPointF]:
        popup = self._screen.popup
        window = popup if popup and popup.geometry().contains(self.position) else self._screen.window
        return window, QPointF(self.position - window.position())

    def _now(self) -> int:
        return int(time.monotonic() * 1000) + self._clock_skew


def _flags(names: Sequence[str]) -> Modifier:
    flags = Modifier.NoModifier
    for name in names:
        flags |= _MODIFIERS.get(name, Modifier.NoModifier)
    return flags
