import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from handrail.domain.actions import CallFunction, Click, DoubleClick, Screenshot, Scroll, Type, Wait
from handrail.domain.assessment import Assessment, Grant, Place, Target
from handrail.domain.errors import HandrailError
from handrail.domain.proposal import Approval, Decider, Denial, Proposal, SafetyCheck
from handrail.domain.screen import Box, Frame, Size
from handrail.review.grants import make_grant, offers
from handrail.review.policy import decide
from handrail.review.rules import NO_RULES, parse_rules

CRM = Place("Edge", "Customers", "crm.contoso.example")
LINK = Target("link", "Home", Box(0, 0, 9, 9))
CLICK = (Click(1, 1), Assessment(target=LINK))
SAVE = (Click(1, 1), Assessment("low", ("Saves",), LINK))
LOOK = (Screenshot(), Assessment())
SCROLL = (Scroll(1, 1, 0, 100), Assessment())
CHECKS = (SafetyCheck("1"),)
NEVER = [
    (Click(1, 1), Assessment("high", ("Pays",), LINK)),
    (Click(1, 1), Assessment()),
    (Type("a"), Assessment()),
    (CallFunction("look_up", "{}"), Assessment(target=LINK)),
]


def proposal(*steps, place=CRM, **more):
    actions, found = zip(*steps, strict=True)
    return Proposal("p", 1, 0, actions, found, Frame("f", Size(9, 9)), place=place, **more)


def rule(decision, conditions):
    return f'[[rule]]\nname = "{decision} rule"\ndecision = "{decision}"\n{conditions}\n'


def outcome(proposal, rules="", grants=(), look_freely_by="", now=0):
    decided = decide(
        proposal, rules=parse_rules(rules), grants=grants, look_freely_by=look_freely_by, now=now
    )
    return "ask" if not decided else "allow" if decided[0] == Approval(proposal.actions) else "deny"


SAFE = make_grant("safe", proposal(CLICK), "clerk", 0, "g1")
LOOKING = make_grant("looking", proposal(LOOK), "clerk", 0, "g2")
ALLOW = rule("allow", 'app = "edge"')


def test_by_default_even_a_screenshot_is_asked():
    assert outcome(proposal(LOOK)) == "ask"


def test_offers():
    assert offers(proposal(LOOK, SCROLL)) == ("looking", "safe")
    assert offers(proposal(CLICK, LOOK)) == ("safe",)
    assert offers(proposal(LOOK, place=Place("Edge"))) == ("looking",)
    assert offers(proposal(CLICK, place=Place("Excel"))) == ("safe",)
    for refused in (proposal(SAVE), proposal(LOOK, checks=CHECKS), *map(proposal, NEVER)):
        assert offers(refused) == ()
        with pytest.raises(HandrailError):
            make_grant("safe", refused, "clerk", 0, "g")


def test_a_safe_grant_is_narrow_expires_and_is_named():
    _, by = decide(proposal(CLICK), rules=NO_RULES, grants=[SAFE], look_freely_by="", now=899)
    assert by == Decider("grant", "safe actions on crm.contoso.example, allowed by clerk")
    assert outcome(proposal(CLICK), grants=[SAFE], now=900) == "ask"
    assert outcome(proposal(CLICK, SAVE), grants=[SAFE]) == "ask"
    for elsewhere in (Place("Edge"), Place("Excel"), replace(CRM, site="a.crm.contoso.example")):
        assert outcome(proposal(CLICK, place=elsewhere), grants=[SAFE]) == "ask"


def test_looking_passes_no_input():
    assert outcome(proposal(LOOK, SCROLL, place=Place()), grants=[LOOKING]) == "allow"
    assert outcome(proposal(LOOK, CLICK), grants=[LOOKING]) == "ask"
    assert outcome(proposal(LOOK, (Wait(), Assessment())), look_freely_by="clerk") == "allow"
    assert outcome(proposal(SCROLL), look_freely_by="clerk") == "ask"


@given(
    st.lists(st.sampled_from([CLICK, SAVE, LOOK, SCROLL]), min_size=1), st.sampled_from(NEVER), st.randoms()
)
def test_nothing_automatic_passes_what_a_person_must_see(steps, never, random):
    everything = {
        "rules": ALLOW,
        "grants": [SAFE, Grant("g", "looking", "clerk", 9)],
        "look_freely_by": "clerk",
    }
    assert outcome(proposal(*steps), **everything) == "allow"
    assert outcome(proposal(*steps, checks=CHECKS), **everything) == "ask"
    assert outcome(proposal(*steps, why_again="The screen changed."), **everything) == "ask"
    steps.insert(random.randint(0, len(steps)), never)
    assert outcome(proposal(*steps), **everything) == "ask"


def test_a_broken_file_asks_whatever_the_grants():
    assert decide(proposal(LOOK), rules=None, grants=[LOOKING], look_freely_by="clerk", now=0) is None


def test_deny_wins_and_ask_beats_grants():
    ask, deny = rule("ask", 'action = "click"'), rule("deny", 'action = "click"\nreason = "Read only."')
    assert outcome(proposal(LOOK, CLICK), ALLOW + ask, [SAFE]) == "ask"
    assert outcome(proposal((DoubleClick(1, 1), CLICK[1])), deny, [SAFE]) == "deny"
    flagged = proposal(LOOK, CLICK, checks=CHECKS)
    decided = decide(flagged, rules=parse_rules(ALLOW + ask + deny), grants=[SAFE], look_freely_by="", now=0)
    assert decided == (Denial("Read only."), Decider("rule", "deny rule"))


def test_an_app_name_pasted_with_a_no_break_space_still_matches():
    assert (
        outcome(proposal(CLICK, place=Place("File Explorer")), rule("deny", 'app = "File\u00a0Explorer"'))
        == "deny"
    )


@pytest.mark.parametrize(
    ("decision", "site", "expected"),
    [
        ("allow", "www.contoso.example", "allow"),
        ("allow", "contoso.example", "allow"),
        ("allow", "payroll.contoso.example", "ask"),
        ("deny", "contoso.example", "deny"),
        ("deny", "payroll.contoso.example", "deny"),
    ],
)
def test_a_site_written_with_www_allows_none_of_its_neighbours(decision, site, expected):
    step = proposal(CLICK, place=Place("Edge", site=site))
    assert outcome(step, rule(decision, 'site = "www.contoso.example"')) == expected


def test_a_rule_that_cannot_be_checked_asks():
    lost = proposal(LOOK, place=Place("Edge"))
    assert outcome(lost, rule("deny", 'site = "bank.example"'), [LOOKING]) == "ask"
    assert outcome(lost, rule("allow", 'site = "bank.example"')) == "ask"
    assert (
        outcome(proposal(LOOK, place=Place("Excel")), rule("deny", 'site = "a.example"'), [LOOKING])
        == "allow"
    )


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('site = "contoso.example"', "allow"),
        ('site = "*.contoso.example"', "allow"),
        ('site = ["a.example", "https://CRM.contoso.example/"]', "allow"),
        ('site = "toso.example"', "ask"),
        ('site = "*.crm.contoso.example"', "ask"),
        ('app = "msedge.exe"', "allow"),
        ('app = "Edge"\nrisk = "low"', "ask"),
    ],
)
def test_conditions(condition, expected):
    assert outcome(proposal(CLICK), rule("allow", condition)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[rule]]\nname = oops", "line 2"),
        ("[rule]\nname = 'a'", r"\[\[rule\]\]"),
        ("[[rules]]", "“rules”"),
        ("[[rule]]\ndecision = 'ask'", "Rule 1: it needs a name"),
        (ALLOW + rule("deny", "sites = 'a.example'"), r"Rule 2 \(“deny rule”\).*Did you mean “site”"),
        (rule("block", ""), "allow, ask, deny"),
        (rule("deny", "action = 'clik'"), "“click”"),
        (rule("deny", "site = []"), "not empty"),
        (rule("deny", "app = 'Word, Excel'"), "list"),
        (rule("deny", "app = 'Word*'"), "in full"),
        (rule("allow", "site = 'a.example/reports'"), "host name"),
        (rule("allow", "risk = 'high'"), "no rule can allow"),
        (rule("allow", ""), "must name"),
        (ALLOW + ALLOW, "same name"),
        pytest.param("a = " + "[" * 5000, "nested|TOML", id="nested"),
        pytest.param("#" * 1_000_001, "longer", id="long"),
    ],
)
def test_a_mistake_in_the_rules_is_named(text, cause):
    with pytest.raises(HandrailError, match=cause):
        parse_rules(text)
