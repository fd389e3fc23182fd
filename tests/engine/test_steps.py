"""One step, from the model's reply to the next request."""

import asyncio
import io
import threading

import pytest
from PIL import Image

from handrail.domain import commands, events
from handrail.domain.actions import Click, Keypress, Type
from handrail.domain.errors import NotAllowed
from handrail.domain.proposal import Approval
from tests.servers.responses import SCREENSHOT, WAIT, check, click, computer, keypress, typed
from tests.support import screens


def tools(cloud):
    return [call.tool for call in cloud.inputs]


async def test_all_nine_actions_run_in_order_once_approved(reviewer, model, cloud):
    at = {"x": 5, "y": 6}
    model.script = [
        computer(
            click(1, 2),
            {"type": "double_click"} | at,
            {"type": "move"} | at,
            {"type": "drag", "path": [at, {"x": 7, "y": 7}, {"x": 9, "y": 9}]},
            {"type": "scroll", "scroll_x": 0, "scroll_y": 300} | at,
            keypress("CTRL", "a"),
            typed("héllo"),
            WAIT,
            SCREENSHOT,
            call_id="call_nine",
        ),
        "All done.",
    ]
    cloud.screen = screens.page()
    cloud.on_input = lambda call: setattr(cloud, "screen", screens.page(f"{len(cloud.inputs)} inputs"))
    session = await reviewer.start()
    await reviewer.proposal(session)
    assert not cloud.inputs and not model.requests[0].images
    await reviewer.approve(session)
    state = await reviewer.needs(session)

    assert (state.need, state.step.text) == ("answer", "All done.")
    assert tools(cloud) == ["click", "click", "move_mouse", "drag_mouse", "scroll", "press_keys", "type_text"]
    (output,) = model.requests[1].outputs
    assert output["call_id"] == "call_nine"
    assert model.requests[1].pngs == [cloud.screen]
    assert cloud.held, "the computer is kept until the reviewer has seen the answer"
    await reviewer.desk.send(commands.Finish(session, succeeded=True))
    assert (await reviewer.until(session, lambda state: state.closed)).status == "succeeded"
    assert not cloud.held


async def test_a_denial_reaches_the_agent_and_the_task_goes_on(reviewer, model, cloud):
    model.script = [computer(click(1, 1)), computer(click(2, 2))]
    session = await reviewer.start()
    await reviewer.deny(session, "Wrong invoice")
    await reviewer.approve(session)
    await reviewer.needs(session)
    assert [call.arguments["x"] for call in cloud.inputs] == [2]
    assert not model.requests[1].fresh
    assert "Wrong invoice" in model.requests[1].messages[0]


async def test_a_denied_look_shows_the_model_nothing(reviewer, model, cloud):
    cloud.screen = screens.page()
    model.script = [computer(SCREENSHOT), computer({"type": "peek"}), computer(SCREENSHOT)]
    session = await reviewer.start()
    await reviewer.deny(session)
    await reviewer.approve(session)
    await reviewer.needs(session)
    for request in model.requests[1:3]:
        assert len(Image.open(io.BytesIO(request.pngs[0])).getcolors()) == 1
    assert model.requests[3].pngs == [cloud.screen]


async def test_checks_are_acknowledged_only_when_each_is_ticked(reviewer, model, cloud):
    model.script = [computer(click(1, 1), checks=[check("a"), check("b")])]
    session = await reviewer.start()
    proposal = await reviewer.proposal(session)
    with pytest.raises(NotAllowed, match="Tick each"):
        await reviewer.decide(session, proposal, Approval(proposal.actions, ("a",)))
    await reviewer.approve(session)
    await reviewer.needs(session)
    assert model.requests[1].acknowledged == ["a", "b"]


@pytest.mark.parametrize("how", ["deny", "drop", "take control"])
async def test_a_flagged_call_that_does_not_run_is_cancelled(reviewer, model, cloud, how):
    model.script = [computer(typed("first")), computer(click(1, 1), checks=[check("a")])]
    session = await reviewer.start("Answer the ticket")
    await reviewer.approve(session)
    proposal = await reviewer.proposal(session)
    if how == "deny":
        await reviewer.deny(session, "Planted")
    elif how == "drop":
        await reviewer.decide(session, proposal, Approval((None,), ("a",)))
    else:
        await reviewer.desk.send(commands.TakeControl(session))
        await reviewer.until(session, lambda state: state.control == "person")
        await reviewer.desk.send(commands.ReturnControl(session, "Planted"))
    await reviewer.until(session, lambda state: state.need == "answer")

    last = model.requests[-1]
    assert last.fresh and last.images and not last.outputs
    assert last.messages[0] == "Answer the ticket"
    assert "Type “first”" in last.messages[1]
    assert ("dropped" if how == "drop" else "Planted") in "".join(last.messages)
    assert tools(cloud) == ["type_text"]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"type": "teleport"}, "teleport"),
        (keypress("hyper"), "no key called 'hyper'"),
        (click(1280, 10), "off the screen"),
        (click(-1, 10**30), "off the screen"),
        (click(1, 1) | {"keys": ["shift"]}, "cannot hold keys"),
        ({"type": "click", "x": 1, "y": "a"}, "$.y"),
    ],
)
async def test_a_bad_action_runs_nothing_of_its_batch(reviewer, model, cloud, action, cause):
    model.script = [computer(click(3, 3), action)]
    session = await reviewer.start()
    assert (await reviewer.needs(session)).need == "answer"
    assert not cloud.inputs
    assert cause in model.requests[1].messages[0]


async def test_an_agent_that_keeps_asking_the_impossible_is_stopped(reviewer, model):
    model.script = lambda request: computer({"type": "teleport"})
    state = await reviewer.needs(await reviewer.start())
    assert state.need == "error" and len(model.requests) == 5


async def test_edits_run_and_the_agent_and_the_journal_know_both(reviewer, model, cloud):
    model.script = [computer(click(1, 1), typed("4200"), keypress("tab"), click(9, 9))]
    session = await reviewer.start()
    proposal = await reviewer.proposal(session)
    with pytest.raises(NotAllowed, match="An edit can"):
        await reviewer.decide(session, proposal, Approval((Keypress(("enter",)),)))
    await reviewer.decide(session, proposal, Approval((Click(50, 60), Type("42"), None, Click(9, 9))))
    await reviewer.needs(session)

    assert [call.arguments.get("x", call.arguments.get("text")) for call in cloud.inputs] == [50, "42", 9]
    assert model.requests[1].messages[0].splitlines()[1:] == [
        "1. The reviewer changed it to: Click at (50, 60)",
        "2. The reviewer changed it to: Type “42”",
        "3. Did not run. The reviewer dropped it.",
        "4. Ran as you asked.",
    ]
    (proposed,) = await reviewer.events(session, events.Proposed)
    (decided,) = await reviewer.events(session, events.Decided)
    assert (proposed.proposal.actions[1], decided.decision.actions[1]) == (Type("4200"), Type("42"))


async def test_stepping_through_asks_for_the_rest_with_its_checks_unticked(reviewer, model, cloud):
    model.script = [computer(click(1, 1), click(2, 2), checks=[check("a")])]
    session = await reviewer.start()
    first = await reviewer.proposal(session)
    await reviewer.decide(session, first, Approval(first.actions[:1], ("a",)))
    rest = await reviewer.proposal(session)
    assert (rest.step, rest.first, rest.actions, rest.checks) == (1, 1, (Click(2, 2),), first.checks)
    assert len(cloud.inputs) == len(model.requests) == 1


async def test_a_changed_digit_sends_the_proposal_back_with_its_edits(reviewer, model, cloud):
    cloud.screen = screens.page("$1,240.00")
    model.script = [computer(click(*screens.PAY))]
    session = await reviewer.start()
    shown = await reviewer.proposal(session)
    cloud.screen = screens.page("$7,240.00")
    await reviewer.decide(session, shown, Approval((Click(161, 421),)))
    again = await reviewer.proposal(session)

    assert not cloud.inputs
    assert again.actions == (Click(161, 421),)
    assert again.change.before == shown.frame != again.frame
    assert any(box.y <= 130 <= box.y + box.height for box in again.change.boxes)
    await reviewer.approve(session)
    await reviewer.needs(session)
    assert tools(cloud) == ["click"]


async def test_a_later_action_that_turns_out_high_risk_stops_and_asks(reviewer, model, cloud):
    cloud.tree = screens.tree()
    cloud.on_input = lambda call: setattr(cloud, "tree", screens.tree("Delete account"))
    model.script = [computer(click(*screens.NEXT), click(*screens.NEXT))]
    session = await reviewer.start()
    assert not (await reviewer.approve(session)).high_risk
    again = await reviewer.proposal(session)
    assert again.high_risk and again.assessments[0].target.name == "Delete account"
    assert len(cloud.inputs) == 1


async def test_a_pause_ends_an_approval_even_if_it_is_over_before_the_action_is(reviewer, model, cloud):
    model.script = [computer(click(1, 1), click(2, 2))]
    cloud.fail("click", slow := threading.Event())
    session = await reviewer.start()
    await reviewer.approve(session)
    await reviewer.until(session, lambda state: state.proposal_state == "running")
    await asyncio.gather(reviewer.desk.pause_all(), reviewer.desk.send(commands.Resume(session)))
    slow.set()
    assert (await reviewer.proposal(session)).actions == (Click(2, 2),)
    assert len(cloud.inputs) == 1


async def test_a_broken_screenshot_is_an_error_with_retry(reviewer, model, cloud):
    model.script = [computer(click(1, 1))]
    session = await reviewer.start()
    await reviewer.proposal(session)
    good, cloud.screen = cloud.screen, screens.page()[:-200]
    await reviewer.approve(session)
    assert "broken screenshot" in (await reviewer.needs(session)).failure
    cloud.screen = good
    await reviewer.desk.send(commands.Continue(session))
    await reviewer.until(session, lambda state: state.need == "proposal")
    assert not cloud.inputs


async def test_the_model_gets_a_large_screen_as_it_settled(reviewer, model, cloud, monkeypatch):
    monkeypatch.setattr("handrail.review.settling.QUIET_SECONDS", 0.1)
    model.script = [computer(click(5, 5)), "Done."]
    before, passing, settled = (screens.page(size=(2560, 1440), colour=c) for c in ("white", "red", "blue"))
    after_the_click = iter([passing])
    cloud.screen = lambda: next(after_the_click, settled) if cloud.inputs else before
    session = await reviewer.start()
    await reviewer.approve(session)
    await reviewer.needs(session)
    sent = Image.open(io.BytesIO(model.requests[1].pngs[0]))
    assert (sent.size, sent.getpixel((1900, 1000))) == ((1920, 1080), (0, 0, 255))
