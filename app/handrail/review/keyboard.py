"""What keys do, and where the keyboard's focus is after them."""

import re

from handrail.domain import actions as a
from handrail.domain.keys import MODIFIERS
from handrail.review.findings import Finding, high, low

_SHORTCUTS = {
    "win+r": high("Opens the Run box, which can run any command"),
    "win+x": high("Opens the menu of system tools"),
    "win+l": high("Locks the computer"),
    "ctrl+alt+t": high("Opens a terminal"),
    "ctrl+alt+delete": high("Opens the security screen"),
    "ctrl+shift+escape": high("Opens Task Manager"),
    "ctrl+shift+delete": high("Opens the box that erases browsing data"),
    "ctrl+shift+enter": high("May send a message, or run a program as administrator"),
    **dict.fromkeys(("ctrl+enter", "win+enter", "alt+s"), high("This shortcut often sends or submits")),
    **dict.fromkeys(
        ("alt+f4", "ctrl+q", "ctrl+shift+q", "ctrl+shift+w"),
        high("Closes the window, and may lose unsaved work"),
    ),
    **dict.fromkeys(
        ("f12", "ctrl+shift+i", "ctrl+shift+j"), high("May open developer tools, which can run any script")
    ),
    "shift+delete": high("Deletes without using the Recycle Bin"),
    **dict.fromkeys(("ctrl+w", "ctrl+f4"), low("Closes the tab or document")),
    **dict.fromkeys(("ctrl+v", "ctrl+shift+v", "shift+insert"), low("Pastes text that is not shown here")),
    **dict.fromkeys(("f5", "ctrl+r"), low("Reloads the page, which can send a form again")),
    "ctrl+s": low("Saves a change"),
    "ctrl+p": low("Prints"),
}
ADDRESS_SHORTCUTS = ("ctrl+l", "alt+d", "ctrl+t")
PASTES = ("ctrl+v", "ctrl+shift+v", "shift+insert")
DELETES = ("delete", "ctrl+d")
_CARET_KEYS = ("left", "right", "home", "end", "backspace", "delete", "space")
_EDITING = ("ctrl+a", "ctrl+c", "ctrl+x", "ctrl+z", "ctrl+y", *PASTES)
_MOVING = (
    *("tab", "shift+tab", "escape", "up", "down", "left", "right", "home", "end", "page_up", "page_down"),
    *("ctrl+home", "ctrl+end", "ctrl+a", "ctrl+c", "ctrl+f", "ctrl+tab", "ctrl+shift+tab", "alt+left"),
    *("alt+right", "alt+down", "ctrl+0", "ctrl+-", "ctrl+=", "ctrl++", *ADDRESS_SHORTCUTS),
)
_COMMAND = re.compile(
    r"\b(?:rm -[rf]|sudo [a-z]|del /[fsq]|r(?:m)?dir /s|rd /s|format [a-z]:|reg (?:add|delete) |net user "
    r"|shutdown [/-]|(?:powershell|pwsh)(?:\.exe)? +[-/]|cmd(?:\.exe)? +/[ck]|mshta |certutil -|remove-item "
    r"|invoke-(?:expression|webrequest)|drop (?:table|database) "
    r"|(?:curl|wget|iwr|irm) [^|\n]{1,300}\| ?(?:sh|bash|iex))"
)


def chord_of(press: a.Keypress) -> str:
    held = [key for key in MODIFIERS if key in press.keys]
    return "+".join([*held, *(key for key in press.keys if key not in MODIFIERS)])


def rate_shortcut(chord: str) -> list[Finding]:
    return list(_SHORTCUTS.get(chord, ()))


def is_character(chord: str) -> bool:
    return len(chord.removeprefix("shift+")) == 1


def only_moves(chord: str) -> bool:
    return chord in _MOVING


def edits_text(chord: str) -> bool:
    key = chord.removeprefix("ctrl+").removeprefix("shift+")
    return is_character(chord) or chord in _EDITING or key in _CARET_KEYS


def looks_like_command(text: str) -> bool:
    return bool(_COMMAND.search(text.lower()))


def keeps_focus(action: a.Action, *, many_lines: bool) -> bool:
    """Whether a field that had the keyboard surely still has it."""
    if isinstance(action, a.Type):
        return not any(key in action.text for key in ("\t" if many_lines else "\t\r\n"))
    if isinstance(action, a.Keypress):
        chord = chord_of(action)
        return edits_text(chord) or chord in ("up", "down") or (many_lines and chord.endswith("enter"))
    return isinstance(action, a.Look | a.Move | a.Scroll)
