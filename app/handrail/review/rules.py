"""An organisation's rules file: allow, ask or deny by action, app, site and risk."""

import difflib
import tomllib
from collections.abc import Collection
from typing import Any, get_args

from handrail.domain import actions as a
from handrail.domain.assessment import Assessment, Place, Risk
from handrail.domain.errors import HandrailError
from handrail.domain.value import Value
from handrail.domain.wording import excerpt
from handrail.review import places

MAX_CHARACTERS = 1_000_000
_DECISIONS = ("allow", "ask", "deny")
_ACTIONS = {kind.__struct_config__.tag: kind for kind in get_args(a.ComputerAction | a.CallFunction)}
_CONDITIONS = ("action", "app", "site", "risk")


class Rule(Value, frozen=True):
    """An empty condition matches anything."""

    name: str
    decision: str
    reason: str = ""
    actions: tuple[str, ...] = ()
    apps: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    two_people: bool = False
    not_starter: bool = False

    def matches(self, action: a.Action, found: Assessment, place: Place) -> bool | None:
        """None if it depends on an app or site that is unknown."""
        if self.actions and not any(isinstance(action, _ACTIONS[name]) for name in self.actions):
            # A rule that holds back clicks would be no use if a double click got past it.
            guards_clicks = self.decision != "allow" and "click" in self.actions
            if not (guards_clicks and isinstance(action, a.DoubleClick)):
                return False
        if self.risks and found.risk not in self.risks:
            return False
        if self.apps and not place.app:
            return None
        if self.apps and place.app.casefold() not in self.apps:
            return False
        if self.sites and not places.is_known(place):
            return None
        return not self.sites or any(_is_on(place.site, site) for site in self.sites)


class Rules(Value, frozen=True):
    rules: tuple[Rule, ...] = ()


NO_RULES = Rules()


def _is_on(host: str, site: str) -> bool:
    if site.startswith("*."):
        return host.endswith(site[1:])
    return places.same_site(host, site) or host.endswith(f".{site}")


def parse_rules(text: str) -> Rules:
    if len(text) > MAX_CHARACTERS:
        raise HandrailError(f"The rules file is longer than {MAX_CHARACTERS:,} characters.")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise HandrailError(f"The rules file is not valid TOML: {error}.") from None
    except (RecursionError, ValueError):
        raise HandrailError("The rules file holds a value that is too long or too deeply nested.") from None
    tables = document.pop("rule", [])
    if document or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        stray = f"“{excerpt(next(iter(document)))}” is not part of a rule. " if document else ""
        raise HandrailError(f"{stray}Each rule in the rules file must start with the line [[rule]].")
    rules: dict[str, Rule] = {}
    for number, table in enumerate(tables, 1):
        try:
            rule = _parse_rule(table)
            if rules.setdefault(rule.name, rule) is not rule:
                raise HandrailError("an earlier rule has the same name.")
        except HandrailError as error:
            name = f" (“{excerpt(table['name'])}”)" if isinstance(table.get("name"), str) else ""
            raise HandrailError(f"Rule {number}{name}: {error}") from None
    return Rules(tuple(rules.values()))


def _parse_rule(table: dict[str, object]) -> Rule:
    for key in table:
        _require_one_of(
            key, ("name", "decision", "reason", "approvers", "not_starter", *_CONDITIONS), "a setting"
        )
    name, decision, reason = (_text(table, key) for key in ("name", "decision", "reason"))
    if not name:
        raise HandrailError("it needs a name, which the record gives for each decision that it makes.")
    if not decision:
        raise HandrailError("it needs a decision: allow, ask or deny.")
    actions, apps, sites, risks = (_words(table, key) for key in _CONDITIONS)
    rule = Rule(
        name,
        _require_one_of(decision.lower(), _DECISIONS, "a decision"),
        reason,
        tuple(_require_one_of(action, list(map(str, _ACTIONS)), "an action") for action in actions),
        tuple(places.app_name(app).casefold() for app in apps),
        tuple(_site(site, allows=decision.lower() == "allow") for site in sites),
        tuple(_require_one_of(risk, get_args(Risk), "a risk") for risk in risks),
        *_signoff(table),
    )
    if any("*" in app for app in apps):
        raise HandrailError("write an app's name in full, without “*”.")
    if (rule.two_people or rule.not_starter) and rule.decision != "ask":
        raise HandrailError('approvers and not_starter belong in a rule with decision = "ask".')
    if rule.decision == "allow":
        if "high" in risks or "function" in actions:
            raise HandrailError("no rule can allow a high risk or a function; a person decides those.")
        if not (actions or apps or sites or risks):
            raise HandrailError("a rule that allows must name an action, app, site or risk.")
    return rule


def _signoff(table: dict[str, object]) -> tuple[bool, bool]:
    approvers, not_starter = table.get("approvers", 1), table.get("not_starter", False)
    if type(approvers) is not int or approvers not in (1, 2):
        raise HandrailError("approvers must be 1 or 2, without quotes.")
    if not isinstance(not_starter, bool):
        raise HandrailError("not_starter must be true or false, without quotes.")
    return approvers == 2, not_starter


def _text(table: dict[str, object], key: str) -> str:
    value = table.get(key, "")
    if not isinstance(value, str):
        raise HandrailError(f"{key} must be text in quotes.")
    return value.strip()


def _words(table: dict[str, object], key: str) -> list[str]:
    if key not in table:
        return []
    value = table[key]
    values: list[Any] = value if isinstance(value, list) else [value]
    if not values or not all(isinstance(word, str) and word.strip() for word in values):
        raise HandrailError(f"{key} must be text in quotes, or a list of such, and not empty.")
    if any("," in word for word in values):
        raise HandrailError(f'{key} holds a comma. Write several as a list: ["one", "two"].')
    return [" ".join(word.lower().split()) for word in values]


def _require_one_of(word: str, known: Collection[str], what: str) -> str:
    if word in known:
        return word
    close = difflib.get_close_matches(word[:40], known, n=1)
    hint = f"Did you mean “{close[0]}”?" if close else f"Use one of: {', '.join(known)}."
    raise HandrailError(f"“{excerpt(word)}” is not {what}. {hint}")


def _site(written: str, *, allows: bool) -> str:
    bare = written.removeprefix("*.")
    host, path = places.split_address(bare)
    if not host or path not in ("", "/") or any(mark in bare for mark in "?@"):
        raise HandrailError(f"“{excerpt(written)}” is not a site. Give a host name such as contoso.example.")
    if bare != written:
        return f"*.{host}"
    # People write "www." for a whole site. That may widen what is held back, but never what is allowed.
    return host if allows else host.removeprefix("www.")
