"""Rules that want another approver, where there is no team."""

import pytest

from handrail.domain.errors import HandrailError, NotAllowed
from handrail.review.rules import parse_rules
from tests.servers.responses import SCREENSHOT, computer

RULE = '[[rule]]\nname = "Second look"\ndecision = "ask"\n'


@pytest.mark.parametrize("demand", ["approvers = 2", "not_starter = true"])
async def test_it_beats_a_grant_and_can_only_be_denied(reviewer, model, home, monkeypatch, demand):
    (home / "rules.toml").write_text(RULE + demand)
    model.script = [computer(SCREENSHOT)]
    session = await reviewer.start(look_freely=True)
    monkeypatch.setenv("LOGNAME", "someone else")
    with pytest.raises(NotAllowed, match="not connected to a team"):
        await reviewer.approve(session)
    await reviewer.deny(session)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (RULE + "approvers = 3", "1 or 2"),
        (RULE + "approvers = true", "1 or 2"),
        (RULE + 'not_starter = "yes"', "true or false"),
        (RULE.replace("ask", "allow") + "approvers = 2", 'decision = "ask"'),
    ],
)
def test_a_demand_that_would_not_hold_is_an_error(text, problem):
    with pytest.raises(HandrailError, match=problem):
        parse_rules(text)
