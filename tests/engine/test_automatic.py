"""What passes unasked, and what never does."""

import pytest

from handrail.domain import commands, events
from tests.servers.responses import SCREENSHOT, WAIT, check, click, computer, typed
from tests.support import screens


@pytest.fixture(autouse=True)
def ledger(cloud):
    cloud.screen, cloud.tree = screens.page(), screens.tree()


async def deciders(reviewer, session):
    return [decided.by.kind for decided in await reviewer.events(session, events.Decided)]


async def test_looking_freely_passes_only_unflagged_looks(reviewer, model):
    model.script = [
        computer(SCREENSHOT, WAIT),
        computer(SCREENSHOT, checks=[check("a")]),
        computer(click(1, 1)),
    ]
    session = await reviewer.start(look_freely=True)
    assert (await reviewer.approve(session)).step == 2
    assert (await reviewer.proposal(session)).step == 3
    assert await deciders(reviewer, session) == ["grant", "person"]


async def test_a_grant_passes_safe_steps_and_a_payment_lists_what_nobody_saw(reviewer, model, cloud):
    model.script = [
        computer(click(*screens.NEXT)),
        computer(click(*screens.NAME), typed("Fabrikam")),
        computer(click(*screens.PAY)),
        computer(click(*screens.NEXT)),
    ]
    session = await reviewer.start()
    await reviewer.approve(session, grant="safe")
    payment = await reviewer.proposal(session)
    assert payment.step == 3 and payment.high_risk
    assert [(value.field, value.text, value.seen) for value in payment.typed] == [("Name", "Fabrikam", False)]

    (grant,) = reviewer.state(session).grants
    await reviewer.desk.send(commands.RevokeGrant(session, grant.id))
    await reviewer.approve(session)
    assert (await reviewer.proposal(session)).step == 4
    assert await deciders(reviewer, session) == ["person", "grant", "person"]


async def test_a_granted_batch_stops_at_a_target_that_has_gone(reviewer, model, cloud):
    model.script = [computer(click(*screens.NAME)), computer(click(*screens.NEXT), click(*screens.NAME))]
    session = await reviewer.start()
    cloud.on_input = lambda call: (
        len(cloud.inputs) > 1 and setattr(cloud, "tree", screens.tree() | {"children": []})
    )
    await reviewer.approve(session, grant="safe")
    rest = await reviewer.proposal(session)
    assert (rest.step, rest.first, len(cloud.inputs)) == (2, 1, 2)


async def test_a_rule_denies_by_name_and_a_broken_file_means_ask(reviewer, model, cloud, home):
    rules = home / "rules.toml"
    rules.write_text('[[rule]]\nname = "No payments"\ndecision = "deny"\nrisk = "high"\n')
    model.script = [computer(click(*screens.PAY)), computer(click(*screens.NEXT)), computer(SCREENSHOT)]
    session = await reviewer.start(look_freely=True)
    assert (await reviewer.proposal(session)).step == 2
    assert "No payments" in model.requests[1].messages[0] and not cloud.inputs
    rules.write_text("[[rule")
    await reviewer.approve(session)
    assert (await reviewer.proposal(session)).step == 3
