"""Key names: the spellings that models use, and the one spelling that computers get."""

from handrail.domain.errors import InvalidAction

MODIFIERS = ("ctrl", "alt", "shift", "win")

_SPELLINGS = {
    "ctrl": ("control",),
    "alt": ("option",),
    "shift": (),
    "win": ("meta", "cmd", "command", "super", "windows"),
    "up": ("arrowup",),
    "down": ("arrowdown",),
    "left": ("arrowleft",),
    "right": ("arrowright",),
    "enter": ("return",),
    "escape": ("esc",),
    "space": (),
    "tab": (),
    "backspace": ("bksp",),
    "delete": ("del",),
    "insert": ("ins",),
    "home": (),
    "end": (),
    "page_up": ("pageup", "pgup"),
    "page_down": ("pagedown", "pgdn"),
    "printscreen": ("prtsc",),
    "menu": ("contextmenu",),
    "pause": (),
    "capslock": (),
    "numlock": (),
    "scrolllock": (),
    **{f"f{number}": () for number in range(1, 25)},
}
_NAMES = {" ": "space"} | {
    spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)
}


def key_name(spelling: str) -> str:
    lowered = spelling.lower()
    if lowered in _NAMES:
        return _NAMES[lowered]
    if len(lowered) == 1 and lowered.isprintable():
        return lowered
    raise InvalidAction(f"There is no key called {spelling[:40]!r}.")
