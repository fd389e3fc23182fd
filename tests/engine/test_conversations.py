"""Mixed batches, questions and budgets, from the model's side of the real engine."""

from contextlib import AsyncExitStack

import pytest

from handrail.domain import commands
from handrail.domain import events as e
from handrail.domain.proposal import Approval
from tests.servers.responses import SCREENSHOT, TOKENS_PER_REPLY, check, click, computer, function
from tests.support.rig import rig

RAN = []


def look_up(order: str):
    RAN.append(order)
    if order == "missing":
        raise LookupError("No such order.")
    return f"Order {order} is for 420."


@pytest.fixture
def journal_kept():
    """None of this depends on the database."""


@pytest.fixture
async def begin(home, monkeypatch, model, cloud):
    async def begin(*replies, profile=""):
        RAN.clear()
        cloud.on_input = lambda call: RAN.append(call.tool)
        home.mkdir(exist_ok=True)
        tools = f'functions = ["{__name__}:look_up"]\ntool_groups = ["shell"]'
        (home / "settings.toml").write_text(f"[profiles.default]\n{tools}\n{profile}")
        model.script = list(replies)
        reviewer = await stack.enter_async_context(rig(home, monkeypatch, model, cloud))
        return reviewer, await reviewer.start("Pay order 42.")

    async with AsyncExitStack() as stack:
        yield begin


async def needs(reviewer, session, need):
    state = await reviewer.needs(session)
    assert state.need == need, state.failure
    return state


async def test_a_mixed_batch_runs_only_once_approved_and_in_call_order(begin, model, cloud):
    cloud.results["execute_shell_command"] = "2 files"
    batch = [
        function("execute_shell_command", command="dir"),
        computer(click(5, 5)),
        function("look_up", order="42"),
    ]
    reviewer, session = await begin(batch)
    await reviewer.proposal(session)
    assert RAN == []
    await reviewer.approve(session)
    await needs(reviewer, session, "answer")
    assert RAN == ["execute_shell_command", "click", "42"]
    listing, screenshot, order = (item["output"] for item in model.requests[1].outputs)
    assert (listing, screenshot["type"], order) == ("2 files", "computer_screenshot", "Order 42 is for 420.")
    assert "execute_python_code" not in model.requests[0].tools


async def test_cancelling_a_call_cancels_the_rest_and_keeps_what_finished(begin, model):
    flagged = computer(click(5, 5), checks=[check("sc_1")])
    reviewer, session = await begin(
        [function("look_up", order="42"), flagged, function("look_up", order="43")]
    )
    proposal = await reviewer.proposal(session)
    await reviewer.decide(session, proposal, Approval(proposal.actions[:1], ("sc_1",)))
    await reviewer.deny(session, "Not that button.")
    await needs(reviewer, session, "answer")
    assert RAN == ["42"]
    assert [sent.output for sent in await reviewer.events(session, e.InputSent)] == ["Order 42 is for 420."]
    request = model.requests[1]
    assert (request.fresh, request.acknowledged, request.messages[0]) == (True, [], "Pay order 42.")
    assert "Order 42 is for 420." in request.messages[1]
    assert "Not that button." in request.messages[2]


async def test_a_function_that_raises_stops_its_batch_and_the_model_hears_why(begin, model):
    reviewer, session = await begin([function("look_up", order="missing"), computer(click(5, 5))])
    await reviewer.approve(session)
    await needs(reviewer, session, "answer")
    assert RAN == ["missing"]
    assert "No such order." in model.requests[1].outputs[0]["output"]


async def test_a_question_waits_in_its_place_in_the_batch(begin, model):
    asking = function("ask_reviewer", question="Which order?")
    reviewer, session = await begin([function("look_up", order="1"), asking, function("look_up", order="2")])
    await reviewer.approve(session)
    assert (await needs(reviewer, session, "question")).ask.question == "Which order?"
    await reviewer.desk.send(commands.Tell(session, "The second."))
    await reviewer.proposal(session)
    assert RAN == ["1"]
    await reviewer.approve(session)
    await needs(reviewer, session, "answer")
    assert "The second." in model.requests[1].outputs[1]["output"]


async def test_a_request_for_help_is_answered_by_handing_back(begin, model):
    reviewer, session = await begin(function("request_takeover", reason="Please sign in."))
    await needs(reviewer, session, "takeover")
    await reviewer.desk.send(commands.TakeControl(session))
    await reviewer.until(session, lambda state: state.control == "person")
    await reviewer.desk.send(commands.ReturnControl(session, "Signed in."))
    await needs(reviewer, session, "answer")
    assert "handed it back" in model.requests[1].outputs[0]["output"]
    assert "Signed in." in model.requests[1].messages[0]


async def test_a_message_and_a_follow_up_stay_in_the_conversation_and_on_the_computer(begin, model, cloud):
    reviewer, session = await begin(computer(SCREENSHOT), "Paid.", "Filed.")
    await reviewer.proposal(session)
    await reviewer.desk.send(commands.Tell(session, "Use the euro account."))
    await reviewer.approve(session)
    await needs(reviewer, session, "answer")
    await reviewer.desk.send(commands.Tell(session, "Now file it."))
    state = await needs(reviewer, session, "answer")
    assert (state.step.text, state.tokens) == ("Filed.", 3 * TOKENS_PER_REPLY)
    assert [(request.depth, *request.messages) for request in model.requests[1:]] == [
        (1, "The reviewer says: Use the euro account."),
        (2, "The reviewer says: Now file it."),
    ]
    assert (len(cloud.checkouts), cloud.checkins) == (1, [])


@pytest.mark.parametrize(("unit", "limit"), [("steps", 2), ("tokens", 2 * TOKENS_PER_REPLY)])
async def test_a_spent_budget_asks_before_the_next_request(begin, model, unit, limit):
    reviewer, session = await begin(*[computer(SCREENSHOT)] * 5, profile=f"budget = {{ {unit} = {limit} }}")
    for requests in (2, 4):
        await reviewer.approve(session)
        await reviewer.approve(session)
        assert f"{limit} {unit}" in (await needs(reviewer, session, "budget")).over_budget
        assert model.attempts == requests
        await reviewer.desk.send(commands.Continue(session))


async def test_a_conversation_that_the_provider_lost_starts_again_from_a_recap(begin, model):
    reviewer, session = await begin(function("look_up", order="42"))
    await reviewer.proposal(session)
    model.stored.clear()
    await reviewer.approve(session)
    await needs(reviewer, session, "answer")
    assert "not found" in model.rejected.pop()
    assert model.requests[1].fresh
    assert "Order 42 is for 420." in model.requests[1].messages[1]


async def test_hosted_screenshots_are_deleted_when_the_session_ends(begin, model):
    reviewer, session = await begin(computer(SCREENSHOT), profile='screenshots = "file"')
    await reviewer.approve(session)
    await needs(reviewer, session, "answer")
    assert len(model.files) == 1
    await reviewer.desk.send(commands.Finish(session, succeeded=True))
    await reviewer.until(session, lambda state: state.closed)
    assert not model.files
