"""Names each action's target and rates its risk, from the computer's tree and never the model's claim."""

import re
from collections.abc import Sequence

from handrail.domain import actions as a
from handrail.domain.assessment import Assessment, Place
from handrail.domain.screen import Element, Point
from handrail.domain.wording import target_name
from handrail.review import keyboard, places, secrets
from handrail.review import vocabulary as words
from handrail.review.controls import Control, rate_press
from handrail.review.findings import Finding, high, low, reasons, worst
from handrail.review.functions import rate_function
from handrail.review.phrases import fold
from handrail.review.tree import FIELDS, Node, Tree

_RECENT = 12
_TOO_OFTEN = 4
# A field at least this tall takes Enter as a new line.
_MANY_LINES_HEIGHT = 64
_NOT_A_SITE = re.compile(r"\s*(javascript|data|file|vbscript|edge|chrome|ms-[\w-]+):", re.IGNORECASE)
_COMMANDS = "Types into a terminal or Run box, which can run any command"


def assess(
    actions: Sequence[a.Action], tree: Element | None, *, sites: Sequence[str], recent: Sequence[a.Action]
) -> tuple[Place, tuple[Assessment, ...]]:
    batch = _Batch(Tree(tree), sites, recent)
    return batch.tree.place, tuple(map(batch.assess_next, actions))


def _has_many_lines(field: Node | None) -> bool:
    return field is not None and field.role in FIELDS and field.element.box.height >= _MANY_LINES_HEIGHT


def _repetition(action: a.Action, earlier: Sequence[a.Action]) -> list[Finding]:
    times = earlier[-_RECENT:].count(action) + 1
    chord = keyboard.chord_of(action) if isinstance(action, a.Keypress) else ""
    routine = (
        isinstance(action, a.Look | a.Scroll) or keyboard.only_moves(chord) or keyboard.edits_text(chord)
    )
    if times > _RECENT if routine else times >= _TOO_OFTEN:
        return low(f"The same action {times} times, so the agent may be stuck")
    return []


class _Batch:
    """Goes through actions in order, following the keyboard's focus."""

    def __init__(self, tree: Tree, sites: Sequence[str], recent: Sequence[a.Action]) -> None:
        self.tree = tree
        self._sites = sites
        self._earlier = list(recent)
        self._focus: Node | None = None
        self._in_run_box = False
        self._typed = ""  # into the field that has the focus
        if tree.reports_focus:
            self._focus = tree.focused
        else:
            for action in recent:
                self._follow(action)
                if isinstance(action, a.Scroll):
                    self._focus = None  # something else is at the clicked point now

    def assess_next(self, action: a.Action) -> Assessment:
        spots = a.points(action)
        node = self.tree.at(spots[0]) if spots else None
        secret = False
        findings: list[Finding] = []
        match action:
            case a.Click(button="left" | "wheel") | a.DoubleClick():
                findings = self._press(node)
            case a.Drag():
                findings = self._drag(node, self.tree.at(spots[-1]))
            case a.Type():
                node = self._focus
                findings = self._secret(action.text)
                secret = bool(findings)
                findings += self._type(action.text, secret=secret)
            case a.Keypress():
                node = self._focus
                findings = self._key(keyboard.chord_of(action))
            case a.CallFunction():
                secret = bool(secrets.in_arguments(action.arguments))
                findings = rate_function(action) + (high("Is given a password, key or card number") * secret)
        if isinstance(action, a.ComputerAction) and not isinstance(action, a.Look | a.Scroll):
            findings += self._visit(self.tree.place.site, "This is")
            if places.is_system_tool(self.tree.place):
                findings += high(f"Works in {self.tree.place.app}, which can damage the system")
        findings += _repetition(action, self._earlier)
        self._earlier.append(action)
        self._follow(action)
        return Assessment(
            worst(findings), reasons(findings), self.tree.target(node) if node else None, secret
        )

    def _follow(self, action: a.Action) -> None:
        if keyboard.keeps_focus(action, many_lines=_has_many_lines(self._focus)):
            self._typed += action.text if isinstance(action, a.Type) else ""
            return
        chord = keyboard.chord_of(action) if isinstance(action, a.Keypress) else ""
        self._focus, self._typed, self._in_run_box = None, "", chord == "win+r"
        if chord in keyboard.ADDRESS_SHORTCUTS:
            self._focus = self.tree.address_bar
        elif isinstance(action, a.DoubleClick) or (isinstance(action, a.Click) and action.button == "left"):
            node = self.tree.at(Point(action.x, action.y))
            self._focus = node if node and node.role in FIELDS else None

    @property
    def _runs_commands(self) -> bool:
        return self._in_run_box or places.runs_commands(self.tree.place)

    def _visit(self, site: str, lead: str) -> list[Finding]:
        if not site or not self._sites or any(places.same_site(site, known) for known in self._sites):
            return []
        return low(f"{lead} {site}, a site that this task has not been on")

    def _rate(self, role: str, name: str, near: Node | None) -> list[Finding]:
        context = self.tree.context(near) if near else ""
        in_form = near is not None and self.tree.in_form(near)
        return rate_press(Control(role, name, context, self.tree.address, self.tree.place.title, in_form))

    def _press(self, node: Node | None) -> list[Finding]:
        if not node:
            return []
        if (
            self._runs_commands
            and node.role == "button"
            and not words.DISMISSING.equals(fold(node.element.name))
        ):
            return high("May run a command")
        name, address = self.tree.name(node), node.element.value
        if node.role != "link" or "://" not in address:
            return self._rate(node.role, name, node)
        leaving = self._visit(places.split_address(address)[0], "Leads to")
        # A link to its own page is a button in disguise.
        here = "#" in address or places.split_address(address) == places.split_address(self.tree.address)
        if not here and words.TO_A_FORM.equals(fold(name)):
            return leaving
        return self._rate(node.role, name, node) + leaving

    def _drag(self, start: Node | None, end: Node | None) -> list[Finding]:
        if end and end is not start and words.BINS.starts(fold(self.tree.name(end))):
            return high("Drags something into the bin")
        # A drag that stays on one control is a click on it.
        pressed = self._press(start) if end is start else []
        return pressed if start and start.role in FIELDS else pressed + low("Moves something")

    def _secret(self, text: str) -> list[Finding]:
        field = self._focus
        if not text.strip():
            return []
        if secrets.cards_in(text):
            return high("Types what looks like a card number")
        if field and field.element.password:
            return high("Types a password")
        if field and field.role in FIELDS and secrets.names_a_secret(field.element.name):
            return high("Types into a field that asks for a secret")
        if secrets.keys_in(text):
            return high("Types what looks like a key or password")
        lands_elsewhere = not field or not keyboard.keeps_focus(a.Type(text.rstrip()), many_lines=False)
        if lands_elsewhere and self.tree.shows_password_field:
            return high("May be typing a password: there is a password field on the screen")
        return []

    def _type(self, text: str, *, secret: bool) -> list[Finding]:
        field = self._focus
        if self._runs_commands:
            return high(_COMMANDS)
        findings = high("Types what looks like a system command") if keyboard.looks_like_command(text) else []
        if field and field is self.tree.address_bar:
            return findings + ([] if secret else self._address(self._typed + text))
        if field and field.role not in FIELDS:
            findings += low("Types outside a field, where letters can act as shortcuts")
            findings += self._press(field) if " " in text else []
        elif field:
            findings += _rate_field(fold(field.element.name), fold(text[:80]), field.role)
        if "\t" in text:
            findings += low("The text holds a Tab, so part of it may land in another field")
        if "\n" in text or "\r" in text:
            findings += self._enter(after_tab="\t" in text)
        return findings

    def _address(self, typed: str) -> list[Finding]:
        if _NOT_A_SITE.match(typed):
            return high("Opens a script, a file or the browser's settings instead of a site")
        return self._visit(places.split_address(typed[:2000])[0], "Goes to")

    def _key(self, chord: str) -> list[Finding]:
        field = self._focus
        in_field = field is not None and field.role in FIELDS
        if self._runs_commands and not keyboard.only_moves(chord):
            return high(_COMMANDS)
        if field and field.element.password and (keyboard.is_character(chord) or chord in keyboard.PASTES):
            return high("Enters a password")
        if findings := keyboard.rate_shortcut(chord):
            return findings
        if chord in ("enter", "shift+enter"):
            return self._enter()
        if keyboard.only_moves(chord) or (in_field and keyboard.edits_text(chord)):
            return []
        if chord == "space":
            return self._press(field) if field else self._enter()
        if chord in keyboard.DELETES and not in_field:
            return high("May delete whatever is selected")
        return low("What this key does depends on the app")

    def _enter(self, *, after_tab: bool = False) -> list[Finding]:
        field = self._focus
        if not field:
            return self._rate("button", "Continue", None)
        if field.role not in FIELDS:
            return self._press(field)
        if field is self.tree.address_bar:
            typed = self._typed or field.element.value
            return [] if secrets.keys_in(typed) else self._address(typed)
        name = fold(field.element.name)
        if not after_tab:
            if words.SEARCHING.within(name):
                return []
            if _has_many_lines(field) and "chat" not in name:
                return []
            if words.MESSAGE_FIELDS.within(name):
                return high("Enter may send the message")
        buttons = self.tree.submit_buttons(field)
        if len(buttons) == 1 and words.SEARCHING.within(fold(self.tree.name(buttons[0]))):
            return []
        for button in buttons:
            if worst(findings := self._press(button)) == "high":
                return findings + high(f"Enter may press {target_name(self.tree.target(button))}")
        # The form's own button may be out of sight, so the page counts too.
        on_page = self._rate("button", "Continue", field)
        return (on_page if worst(on_page) == "high" else []) + low("Enter submits the form")


def _rate_field(name: str, text: str, role: str) -> list[Finding]:
    if words.SEARCHING.within(name):
        return []
    if words.BANK_FIELDS.within(name):
        return low("Sets where money goes")
    return low("Chooses wide access") if role == "drop-down" and words.POWERS.starts(text) else []
