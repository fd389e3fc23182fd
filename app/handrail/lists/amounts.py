"""Whether typed text is one of a row's values. When in doubt, it is not."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

_CURRENCY = r"[$€£¥₹]|USD|EUR|GBP|CAD|AUD|CHF|JPY|INR"
_AMOUNT = re.compile(
    rf"(?P<sign>-?)(?:(?P<before>{_CURRENCY})\s?)?"
    r"(?P<whole>0|[1-9][0-9]{0,14}|[1-9][0-9]{0,2}"
    r"(?P<group>[,.'’ \xa0\u202f])[0-9]{3}(?:(?P=group)[0-9]{3}){0,3})"
    rf"(?:(?P<point>[.,])(?P<cents>[0-9]{{1,2}}))?(?:\s?(?P<after>{_CURRENCY}))?"
)
_MONEY_HEADING = re.compile(r"\b(amount|total|subtotal|price|cost|sum|balance|fee|salary)\b", re.IGNORECASE)


class Amount(NamedTuple):
    value: Decimal
    currency: str
    point: str  # the decimal mark that its spelling shows or implies
    money: bool  # no version, phone number or code is spelt like it


def amount(text: str) -> Amount | None:
    """None unless it can be read in only one way: 1.240 is about one in Ohio and a thousand in Bavaria."""
    found = _AMOUNT.fullmatch(text)
    if not found or (found["before"] and found["after"]):
        return None
    currency, group, point = found["before"] or found["after"] or "", found["group"], found["point"]
    if group and group == point:
        return None
    point = point or {",": ".", ".": ","}.get(group, "")
    dollars = found["before"] in ("$", "£")
    if dollars and point == ",":
        return None
    if point and not found["cents"] and found["whole"].count(group) == 1 and not dollars:
        return None
    digits = re.sub(r"\D", "", found["whole"])
    value = Decimal(f"{found['sign']}{digits}.{found['cents'] or 0}")
    return Amount(value, currency, "." if dollars else point, bool(currency or (group and found["cents"])))


def _same_amount(typed: str, heading: str, value: str) -> bool:
    ours, theirs = amount(typed), amount(value)
    if not (ours and theirs and ours.value == theirs.value):
        return False
    # A form that expects the other decimal mark would take the amount for a hundred times as much.
    clash = any(a and b and a != b for a, b in ((ours.currency, theirs.currency), (ours.point, theirs.point)))
    return not clash and bool(ours.money or theirs.money or _MONEY_HEADING.search(heading.replace("_", " ")))


def matching(typed: str, details: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The columns that hold this text, or this amount. A closing Enter or Tab is no part of it."""
    typed = typed.rstrip("\n\t")
    return [
        (heading, value)
        for heading, value in details
        if typed and (typed == value or _same_amount(typed, heading, value))
    ]
