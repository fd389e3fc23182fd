"""The risk of pressing a control, from its words and those of the page around it."""

import re
from typing import NamedTuple

from handrail.review import vocabulary as words
from handrail.review.findings import Finding, high, low
from handrail.review.phrases import Phrases, fold
from handrail.review.places import split_address

_NAME_CHARACTERS = 120
_LABEL_CHARACTERS = 40
_PATH_CHARACTERS = 300
# A longer link or row is a headline or a subject, not an order.
_COMMAND_WORDS = 6
_BUTTONS = ("button", "menu item", "menu")
_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?(?:€|zł|kr\b|USD|EUR|GBP)")
_FOR_GOOD = "Confirms something that may not be undone"
_UNNAMED = "The control has no name, so its effect is unknown"
_CHOICES = ("checkbox", "option", "list item")
_PASSIVE = (
    "field",
    "drop-down",
    "document",
    "tab",
    "tree item",
    "row",
    "column heading",
    "slider",
    "heading",
)


class Control(NamedTuple):
    role: str  # in plain words
    name: str
    context: str = ""  # the words of its dialog or form
    address: str = ""
    title: str = ""
    in_form: bool = False  # or in a dialog


def rate_press(control: Control) -> list[Finding]:
    # An icon or a checkbox often has no name but the few words beside it.
    label = control.name or (control.context if len(control.context) <= _LABEL_CHARACTERS else "")
    name = fold(label[:_NAME_CHARACTERS])
    if control.role in _PASSIVE:
        return []
    if control.role in _CHOICES:
        return _rate_choice(control, name)
    context = fold(control.context)
    if _only_leads(control.role, name):
        return [] if control.name else low(_UNNAMED)
    reason = _commitment(control.role, name)
    if words.COOKIES.within(f"{name} {context}") and _may_be_about_cookies(control, name, reason):
        return low("Answers a question about cookies")
    if reason:
        return [] if reason == words.SUBMITS and _searches(name, context) else high(reason)
    if words.SEARCHING.within(name):
        return []
    if control.role == "button" and words.EMAIL.equals(name):
        return high(words.SENDS)
    for reason, phrases in words.CHANGING.items():
        if phrases.starts(name) and len(name.split()) <= _COMMAND_WORDS:
            return high(_FOR_GOOD) if words.NO_WAY_BACK.within(context) else low(reason)
    if control.role == "button" and _PRICE.search(control.name):
        return high(words.PAYS)
    return _rate_by_page(control, name, context)


def _only_leads(role: str, name: str) -> bool:
    """True of “View invoice”, but not of “Preview and send” or “No, delete it”."""
    if role in _BUTTONS and not name.startswith(("don t", "do not")):
        rest = re.split(r"^no | and | then | y | et | und ", name)[1:]
        if any(_commitment("link", part) for part in rest):
            return False
    return words.LEADS.starts(name) or words.NOUNS.equals(name) or words.DISMISSING.equals(name)


def _may_be_about_cookies(control: Control, name: str, reason: str) -> bool:
    """A checkout's small print may mention cookies too, so that alone lowers no commitment."""
    if reason in (words.AGREES, words.SUBMITS, words.ACCOUNT):
        return words.COOKIES.within(name) or words.COOKIES.within(fold(control.context[:_NAME_CHARACTERS]))
    return not reason and (words.COOKIES.within(name) or words.CONSENTING.starts(name))


def _searches(name: str, context: str) -> bool:
    return words.SEARCHING.within(name) or words.SEARCHING.starts(context)


def _commitment(role: str, name: str) -> str:
    pressed = role in _BUTTONS
    if words.NOUNS.equals(name) or (not pressed and len(name.split()) > _COMMAND_WORDS):
        return ""
    for reason, phrases in words.COMMITTING.items():
        if phrases.starts(name):
            return reason
    if not pressed:
        return ""
    alone = (reason for reason, phrases in words.COMMITTING_ALONE.items() if phrases.equals(name))
    return next(alone, "") or _first_within(words.COMMITTING, name)


def _first_within(table: dict[str, Phrases], text: str) -> str:
    return next((reason for reason, phrases in table.items() if phrases.within(text)), "")


def _rate_choice(control: Control, name: str) -> list[Finding]:
    if words.POWERS.within(name) and len(name.split()) <= _COMMAND_WORDS:
        return low("Chooses wide access")
    if control.role == "checkbox" and words.CONSENT.within(name):
        return low("Agrees to terms")
    if control.role == "list item" and words.COMMITTING[words.DELETES].starts(name):
        return high(words.DELETES)
    reason = _commitment(control.role, name)
    return low(reason) if reason else []


def _rate_by_page(control: Control, name: str, context: str) -> list[Finding]:
    """For Next, Save, OK and buttons with no name or an unfamiliar one, which do whatever the page is for."""
    pressed = control.role == "button"
    saving = words.SAVING.starts(name) and (pressed or words.SAVING.equals(name))
    onward = words.ONWARD.starts(name) and (pressed or words.ONWARD.equals(name))
    if not (saving or onward or pressed):
        return [] if control.name else low(_UNNAMED)
    if words.SEARCHING.starts(context) or (control.name and words.OPENING.starts(name)):
        return []
    if words.NO_WAY_BACK.within(context):
        return high(_first_within(words.COMMITTING, context) or _FOR_GOOD)
    host, rest = split_address(control.address)
    path = fold(rest[:_PATH_CHARACTERS])
    subdomains = " ".join(host.split(".")[:-2])  # checkout.shop.example says as much as shop.example/checkout
    page = f"{path} {fold(control.title[:_NAME_CHARACTERS])} {fold(subdomains)}"
    if name and control.name and not (saving or onward):
        if name.replace(" ", "").isdigit():
            return []
        if words.FINAL_PAGES.within(path):
            return high(
                f"{_first_within(words.COMMITTING_PAGES, path) or words.SUBMITS}, judging by the page"
            )
        return low("May submit its form or answer its dialog") if control.in_form else []
    if words.SIGN_IN_PAGES.within(page):
        return low("Signs in or out")
    reason = _first_within(words.COMMITTING_PAGES, page) or _first_within(words.COMMITTING_FORMS, context)
    if not reason and words.ONWARD.equals(name):
        reason = _first_within(words.COMMITTING, context)
    if reason:
        return high(f"{reason}, judging by the page")
    if saving:
        return low("Saves a change")
    return low("Goes on to whatever comes next" if control.name else _UNNAMED)
