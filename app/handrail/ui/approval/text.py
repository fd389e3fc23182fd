"""Untrusted text, made fit to read: nothing invisible, and no secret in clear."""

import json
import re
from collections.abc import Iterable

from handrail.domain.actions import CallFunction
from handrail.domain.wording import MASK, visible

MARKERS = re.compile(r"␣+|[⏎⇥]|⟨(?:CR|U\+[0-9A-F]+)⟩")
_OUTER_SPACES = re.compile(r"^ +|(?<! ) ++(?=⏎?$)", re.MULTILINE)
_LONG_RUN = re.compile(r"\S{24}(?=\S{4})")
_NUMBER = re.compile(r"[0-9][0-9 -]{7,30}")
# Anything shorter turns up inside ordinary words, and masking it there would give it away.
_SHORTEST_SECRET = 3


def exact(text: str) -> str:
    """Text that is to be typed, with the spaces at the ends of its lines shown too."""
    return _OUTER_SPACES.sub(lambda spaces: "␣" * len(spaces[0]), visible(text))


def prose(text: str) -> str:
    """Text that is only read, where a line break needs no mark."""
    return "\n".join(map(visible, text.strip().replace("\r\n", "\n").split("\n")))


def argument_lines(call: CallFunction) -> str:
    """One argument a line. A value's further lines are indented, so that none can pose as an argument."""
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return call.arguments
    if not isinstance(arguments, dict):
        return call.arguments
    lines = []
    for name, value in arguments.items():
        shown = f"“{value}”" if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines.append(f"{name}: {shown}".replace("\n", "\n    "))
    return "\n".join(lines)


def mask(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted({each.strip() for each in secrets}, key=len, reverse=True):
        if _NUMBER.fullmatch(secret):  # a card number, however it is grouped
            text = re.sub("[ -]?".join(filter(str.isdigit, secret)), MASK, text)
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return text


def breakable(text: str) -> str:
    """A label cuts off a word that is wider than itself, so a long one is given places to wrap."""
    return _LONG_RUN.sub("\\g<0>\u200b", text)


def numbers(indexes: list[int]) -> str:
    """Such as "action 2" or "actions 2, 5 and 9"."""
    *others, last = [str(index + 1) for index in indexes[:6]] + (
        [f"{len(indexes) - 6} more"] if len(indexes) > 6 else []
    )
    return f"actions {', '.join(others)} and {last}" if others else f"action {last}"


def span(seconds: int) -> str:
    number, unit = (seconds // 3600, "hour") if seconds % 3600 == 0 else (round(seconds / 60), "minute")
    return f"{number} {unit}{'' if number == 1 else 's'}"
