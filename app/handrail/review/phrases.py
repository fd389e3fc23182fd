"""Matching words on a screen, whatever their case, accents and punctuation."""

import re
import unicodedata

_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_FIRST_UNSPACED_LETTER = "\u0e00"  # Thai, Korean, Japanese and Chinese phrases match inside words


def fold(text: str) -> str:
    """Lower-case words with single spaces between."""
    text = _CAMEL.sub(" ", text).casefold()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    return " ".join(_WORD.findall(text))


class Phrases:
    """A comma-separated list of phrases. The methods take folded text."""

    def __init__(self, listed: str) -> None:
        self._all = frozenset(filter(None, map(fold, listed.split(","))))
        self._unspaced = tuple(phrase for phrase in self._all if phrase >= _FIRST_UNSPACED_LETTER)
        self._by_first_word: dict[str, list[str]] = {}
        for phrase in self._all:
            self._by_first_word.setdefault(phrase.partition(" ")[0], []).append(f" {phrase} ")

    def equals(self, text: str) -> bool:
        return text in self._all

    def starts(self, text: str) -> bool:
        phrases = self._by_first_word.get(text.partition(" ")[0], ())
        return f" {text} ".startswith(tuple(phrases)) or self._in_unspaced(text[:12])

    def within(self, text: str) -> bool:
        padded = f" {text} "
        words = self._by_first_word.keys() & text.split()
        found = any(phrase in padded for word in words for phrase in self._by_first_word[word])
        return found or self._in_unspaced(text)

    def _in_unspaced(self, text: str) -> bool:
        return not text.isascii() and any(phrase in text for phrase in self._unspaced)
