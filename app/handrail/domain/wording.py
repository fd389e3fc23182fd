"""Actions and grants as plain sentences, for the reviewer and for the agent."""

import unicodedata

from handrail.domain import actions as a
from handrail.domain.assessment import Grant, GrantScope, Place, Target

MASK = "••••••••"
_EXCERPT = 60
_BUTTONS = {
    "left": "Click",
    "right": "Right-click",
    "wheel": "Middle-click",
    "back": "Back-button click",
    "forward": "Forward-button click",
}
_NAMED = {"\n": "⏎\n", "\t": "⇥", "\r": "⟨CR⟩"}
# Letters, marks and symbols that draw nothing: fillers, the grapheme joiner, variation selectors.
_BLANK = {0x34F, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x2800, 0x3164, 0xFFA0, 0xFFFC}
_BLANK |= {*range(0x180B, 0x1810), *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)}


def _shown(character: str) -> str:
    if character in _NAMED:
        return _NAMED[character]
    hidden = unicodedata.category(character)[0] in "CZ" or ord(character) in _BLANK
    return f"⟨U+{ord(character):04X}⟩" if hidden and character != " " else character


def visible(text: str) -> str:
    """The text with every character that would be invisible, or would reorder others, spelt out."""
    return text if text.isascii() and text.isprintable() else "".join(map(_shown, text))


def excerpt(text: str, length: int = _EXCERPT) -> str:
    """One visible line, marked if cut."""
    return visible(text[:length]).replace("\n", "") + ("…" if len(text) > length else "")


def chord(keys: tuple[str, ...]) -> str:
    return "+".join(key.replace("_", " ").title() for key in keys)


def target_name(target: Target) -> str:
    return f"{target.role} “{excerpt(target.name)}”" if target.name else f"an unnamed {target.role}"


def place_name(place: Place) -> str:
    return excerpt(", ".join(filter(None, (place.app, place.site))), 120)


def _scroll_direction(action: a.Scroll) -> str:
    ways = [
        f"{forward if distance > 0 else back} {abs(distance)} pixels"
        for distance, forward, back in ((action.scroll_y, "down", "up"), (action.scroll_x, "right", "left"))
        if distance
    ]
    return " and ".join(ways) or "nowhere"


def sentence(action: a.Action, target: Target | None = None, *, secret: bool = False) -> str:
    """One line. Long text is cut, so whoever asks for approval also shows it whole."""
    spots = [f"({point.x}, {point.y})" for point in a.points(action)]
    named = target_name(target) if target else ""
    match action:
        case a.Click():
            return f"{_BUTTONS[action.button]} {named or 'at ' + spots[0]}"
        case a.DoubleClick():
            return f"Double-click {named or 'at ' + spots[0]}"
        case a.Move():
            return f"Move the pointer to {named or spots[0]}"
        case a.Drag():
            return f"Drag {named or 'from ' + spots[0]} to {spots[-1]}"
        case a.Scroll():
            return f"Scroll {_scroll_direction(action)} at {spots[0]}"
        case a.Keypress():
            return f"Press {chord(action.keys)}" + (named and f" in {named}")
        case a.Type():
            return f"Type “{MASK if secret else excerpt(action.text)}”" + (named and f" into {named}")
        case a.Wait():
            return "Wait a moment"
        case a.Screenshot():
            return "Take a screenshot"
        case a.CallFunction():
            return f"Run the function {excerpt(action.name)}"
        case a.AskQuestion():
            return f"Ask: {excerpt(action.question)}"
        case a.AskTakeover():
            return f"Ask you to take control: {excerpt(action.reason)}"


def scope_name(scope: GrantScope, place: Place, whole_list: bool = False) -> str:
    if scope == "looking":
        return f"looking and scrolling in this {'task list' if whole_list else 'session'}"
    return f"safe actions on {excerpt(place.site)}" if place.site else f"safe actions in {excerpt(place.app)}"


def grant_name(grant: Grant) -> str:
    return f"{scope_name(grant.scope, grant.place, grant.whole_list)}, allowed by {grant.by}"
