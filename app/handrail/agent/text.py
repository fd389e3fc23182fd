"""Text from models and functions, made safe to store and send."""

from handrail.domain import limits


def whole(text: str) -> str:
    """Without lone surrogates, which JSON allows and UTF-8 does not."""
    return text.encode(errors="replace").decode()


def bounded(text: str, limit: int = limits.TEXT_CHARACTERS) -> str:
    if len(text) > limit:
        mark = f"… [cut: {len(text):,} characters in all]"
        text = text[: limit - len(mark)] + mark
    return whole(text)
