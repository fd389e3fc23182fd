"""A key press on this machine, as an action for the computer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from handrail.domain.actions import Keypress, Type

_Key, _Held = Qt.Key, Qt.KeyboardModifier
_MODIFIERS = {
    _Held.ControlModifier: "ctrl",
    _Held.AltModifier: "alt",
    _Held.ShiftModifier: "shift",
    _Held.MetaModifier: "win",
}
_NAMES: dict[int, str] = {
    _Key.Key_Return: "enter", _Key.Key_Enter: "enter", _Key.Key_Tab: "tab", _Key.Key_Backtab: "tab",
    _Key.Key_Escape: "escape", _Key.Key_Backspace: "backspace", _Key.Key_Delete: "delete",
    _Key.Key_Insert: "insert", _Key.Key_Home: "home", _Key.Key_End: "end", _Key.Key_PageUp: "page_up",
    _Key.Key_PageDown: "page_down", _Key.Key_Up: "up", _Key.Key_Down: "down", _Key.Key_Left: "left",
    _Key.Key_Right: "right", _Key.Key_Print: "printscreen", _Key.Key_Menu: "menu", _Key.Key_Pause: "pause",
    _Key.Key_Space: "space", **{_Key.Key_F1 + index: f"f{index + 1}" for index in range(24)},
}  # fmt: skip


def key_action(event: QKeyEvent) -> Keypress | Type | None:
    """None for a modifier, a dead key or a lock key: they show in the text of the keys that follow."""
    key, text = event.key(), event.text()
    held = tuple(name for flag, name in _MODIFIERS.items() if event.modifiers() & flag)
    chord = set(held) - {"shift"}
    # AltGr arrives as Ctrl+Alt on Windows, and Option shapes characters on a Mac.
    shaped = (chord == {"ctrl", "alt"} and not text.isalnum()) or ("alt" in chord and not text.isascii())
    if text and text.isprintable() and (shaped or not chord):
        return Type(text)
    if key in _NAMES:
        return Keypress((*held, _NAMES[key]))
    if chord and 0 < key < 0x10000 and chr(key).isprintable():
        return Keypress((*held, chr(key).lower()[0]))
    return None
