"""Passwords, keys and card numbers in what an agent types or passes to a function."""

import re
from itertools import pairwise

import msgspec

from handrail.domain.actions import Action, CallFunction, Type
from handrail.domain.assessment import Assessment
from handrail.review.phrases import fold
from handrail.review.vocabulary import SECRET_FIELDS

_CARD = re.compile(
    r"(?<![\w.])[2-6]\d{3}(?:\d{9,15}|(?:[ .\xa0-]\d{4}){3}|[ .\xa0-]\d{6}[ .\xa0-]\d{4,5})(?!\w)", re.ASCII
)
_TOKEN = re.compile(r"[\w+=-]{16,}(?:\.[\w+=-]{10,}){0,2}", re.ASCII)
_KNOWN_KEY = re.compile(
    r"(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[abeprs]-|hf_|npm_|pypi-|whsec_)(?=.*[\dA-Z]).{14}"
    r"|A[KS]IA[A-Z\d]{16}|AIza.{30}|eyJ.+\."
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,40}-----|\Z)", re.DOTALL
)
_LABELLED = re.compile(
    r"(?:password|passwd|pwd|secret|api[_ -]?key|token|accountkey)\"? ?[:=] ?\"?([^\s\"&;]{6,})"
)
_IN_ADDRESS = re.compile(r"://[^\s/:@]{1,100}:([^\s/@]{4,200})@")
_HEX_KEY = re.compile(r"[\da-f]{32}|[\da-f]{64}")
_BASE64 = re.compile(r"[A-Za-z\d+/]{40,}={0,2}")
# A shorter piece of a secret would match, and so erase, ordinary words.
_SHORTEST_PIECE = 4


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _looks_random(token: str) -> bool:
    """Names and words keep to one kind of character for several letters; keys keep switching."""
    kinds = [letter.isdigit() + 2 * letter.isupper() for letter in token[:200] if letter.isalnum()]
    switches = sum(one != other for one, other in pairwise(kinds))
    return len(kinds) >= 24 and len(set(kinds)) == 3 and switches >= 0.47 * len(kinds)


def cards_in(text: str) -> list[str]:
    return [number for number in _CARD.findall(text) if _passes_luhn(number)]


def keys_in(text: str) -> list[str]:
    found = [*_PRIVATE_KEY.findall(text), *_IN_ADDRESS.findall(text)]
    lowered = text.encode("ascii", "replace").decode().lower()  # the same length as the text
    found += [text[match.start(1) : match.end(1)] for match in _LABELLED.finditer(lowered)]
    for match in _TOKEN.finditer(text):
        token = match[0]
        # Addresses are full of random identifiers that open nothing.
        in_path = text[match.start() - 1 : match.start()] == "/"
        if _KNOWN_KEY.match(token.rpartition("=")[2] or token) or (not in_path and _looks_random(token)):
            found.append(token)
    whole = text.strip()
    if _HEX_KEY.fullmatch(whole) or (_BASE64.fullmatch(whole) and _looks_random(whole)):
        found.append(whole)
    return found


def names_a_secret(label: str) -> bool:
    return SECRET_FIELDS.within(fold(label[:120]))


def in_arguments(arguments: str) -> list[str]:
    try:
        waiting: list[tuple[str, object]] = [("", msgspec.json.decode(arguments))]
    except (ValueError, RecursionError):
        waiting = [("", arguments)]
    found = []
    while waiting:
        label, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(label, item) for item in value]
        elif isinstance(value, str | int) and not isinstance(value, bool):
            text = str(value)
            named = len(text) >= _SHORTEST_PIECE and names_a_secret(label)
            found += [text] if named else [*cards_in(text), *keys_in(text)]
    return found


def secrets_in(action: Action, assessment: Assessment) -> tuple[str, ...]:
    """The strings to erase from disk, longest first, since the agent may also quote a part."""
    found: list[str] = []
    if isinstance(action, CallFunction):
        found = in_arguments(action.arguments)
    elif isinstance(action, Type) and assessment.secret and action.text.strip():
        text = action.text
        cards = cards_in(text)
        pieces = [*cards, *(re.sub(r"\D", "", card) for card in cards), *keys_in(text)]
        pieces = pieces or [piece.strip() for piece in re.split(r"[\t\r\n]", text)]
        found = [text, text.strip(), *(piece for piece in pieces if len(piece) >= _SHORTEST_PIECE)]
    return tuple(sorted(dict.fromkeys(found), key=len, reverse=True))
