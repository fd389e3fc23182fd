"""Sizes past which input is refused. Each is well above real use."""

from handrail.domain.errors import NotAllowed

ACTIONS_PER_REPLY = 100
CHECKS_PER_REPLY = 20
TEXT_CHARACTERS = 100_000
KEYS_PER_CHORD = 8
DRAG_POINTS = 1_000
ARGUMENT_NESTING = 32
MOST_AT_ONCE = 50  # rows of one task list
FRAME_BYTES = 32 * 2**20
FRAME_PIXELS = 7680 * 4320


def require_short(text: str, what: str) -> str:
    """For what a person typed. Bytes that were not text reach Python as lone surrogates."""
    if len(text) > TEXT_CHARACTERS:
        raise NotAllowed(f"{what} is longer than {TEXT_CHARACTERS:,} characters.")
    try:
        text.encode()
    except UnicodeError:
        raise NotAllowed(f"{what} holds characters that are not valid text.") from None
    return text
