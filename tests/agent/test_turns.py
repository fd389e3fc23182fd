import asyncio
import json
import subprocess
import sys

import pytest

from handrail.domain import actions
from handrail.domain.errors import CheckpointLost, HandrailError, JournalError
from handrail.domain.ports import CallResult, Tool, Turn
from handrail.domain.proposal import SafetyCheck
from handrail.domain.screen import Point
from handrail.domain.wording import MASK
from tests.agent.rig import SCREEN, picture
from tests.servers.responses import (
    SCREENSHOT,
    TOKENS_PER_REPLY,
    WAIT,
    Hang,
    check,
    click,
    computer,
    function,
    keypress,
    message,
    reasoning,
    typed,
)

either_storage = pytest.mark.parametrize("store", [True, False])
live_or_restored = pytest.mark.parametrize("restart", [False, True])
SHELL = Tool("run_command", "shell", "Runs a command.", '{"type":"object"}')
PYTHON = Tool("run_python", "python", "Runs Python.", '{"type":"object"}')


async def test_all_nine_actions_arrive_in_order(rig):
    path = [{"x": 1, "y": 2}, {"x": 3, "y": 4}]
    call = computer(
        click(5, 6, "right"),
        {"type": "double_click", "x": 7, "y": 8},
        {"type": "move", "x": 9, "y": 10, "keys": None},
        {"type": "drag", "path": path},
        {"type": "scroll", "x": 1, "y": 1, "scroll_x": 0, "scroll_y": -300},
        keypress("CTRL", "A"),
        typed("naïve 🙂"),
        WAIT,
        SCREENSHOT,
    )
    reply = await rig(call).start()
    assert reply.problem == ""
    assert reply.calls[0].actions == (
        actions.Click(5, 6, "right"),
        actions.DoubleClick(7, 8),
        actions.Move(9, 10),
        actions.Drag((Point(1, 2), Point(3, 4))),
        actions.Scroll(1, 1, 0, -300),
        actions.Keypress(("ctrl", "a")),
        actions.Type("naïve 🙂"),
        actions.Wait(),
        actions.Screenshot(),
    )


@live_or_restored
async def test_the_screenshot_answers_its_call_in_the_same_conversation(rig, model, restart):
    agent = rig(computer(click(1, 1), call_id="call_a"), "Paid.")
    first = await agent.start("Pay invoice 42.")
    if restart:
        await agent.restart()
    last = await agent.answer(first, "Denied: wrong invoice.", shade=7)
    opening, answer = model.requests
    assert (opening.messages, opening.pngs) == (["Pay invoice 42."], [picture(0).png])
    assert [item["type"] for item in answer.body["input"]] == ["computer_call_output", "message"]
    assert (answer.depth, answer.outputs[0]["call_id"], answer.pngs) == (1, "call_a", [picture(7).png])
    assert {image["detail"] for image in opening.images + answer.images} == {"original"}
    assert answer.messages == ["Denied: wrong invoice."]
    assert (last.calls, last.text, last.tokens) == ((), "Paid.", TOKENS_PER_REPLY)


async def test_words_stream_and_are_not_doubled(rig):
    agent = rig([reasoning("Look.", "Then pay."), message("Paying."), computer(WAIT)])
    reply = await agent.start()
    assert (reply.reasoning, reply.text) == ("Look.\n\nThen pay.", "Paying.")
    heard = list(dict.fromkeys(agent.progress))
    assert heard == ["Lo", "Look.", "Look.\n\nThen", "Look.\n\nThen pay.", "Pay", "Paying."]


async def test_a_refusal_is_shown_as_the_agents_words(rig):
    refusal = message("") | {"content": [{"type": "refusal", "refusal": "I cannot do that."}]}
    assert (await rig(refusal).start()).text == "I cannot do that."


@either_storage
@live_or_restored
async def test_a_follow_up_continues_the_conversation(rig, model, store, restart):
    agent = rig(computer(WAIT), "Paid.", computer(WAIT), "Filed.", store=store)
    done = await agent.answer(await agent.start())
    if restart:
        await agent.restart()
    assert (await agent.answer(await agent.answer(done, "Now file it."))).text == "Filed."
    follow_up = model.requests[2]
    assert follow_up.messages == (["Now file it."] if store else ["Pay.", "Now file it."])
    assert follow_up.depth == (2 if store else 0)


@either_storage
@live_or_restored
async def test_a_mixed_batch_is_answered_in_call_order(rig, model, store, restart):
    batch = [
        reasoning("All at once."),
        function("run_command", command="dir") | {"call_id": "a"},
        computer(click(1, 1), call_id="b"),
        function("ask_reviewer", question="Which?") | {"call_id": "c"},
        function("request_takeover", reason="Sign in.") | {"call_id": "d"},
    ]
    agent = rig(batch, computer(WAIT), tools=(SHELL,), tool_groups=("shell",), store=store)
    reply = await agent.start()
    assert [(call.function, *call.actions) for call in reply.calls] == [
        (True, actions.CallFunction("run_command", '{"command":"dir"}')),
        (False, actions.Click(1, 1)),
        (True, actions.AskQuestion("Which?")),
        (True, actions.AskTakeover("Sign in.")),
    ]
    if restart:
        await agent.restart()
    await agent.answer(await agent.answer(reply, "A note."))
    answer = model.requests[1]
    assert [item["call_id"] for item in answer.outputs] == ["a", "b", "c", "d"]
    assert answer.outputs[2]["output"] == "output of c"
    assert answer.body["input"][-1]["content"][0]["text"] == "A note."
    assert model.requests[2].messages == ([] if store else ["Pay.", "A note."])


async def test_a_frame_follows_results_that_cannot_hold_one(rig, model):
    agent = rig(function("request_takeover", reason="Sign in."))
    await agent.answer(await agent.start(), shade=9)
    assert model.requests[1].pngs == [picture(9).png]


async def test_only_the_profiles_tool_groups_are_offered_or_accepted(rig, model):
    agent = rig(function("run_python", code="1"), tools=(SHELL, PYTHON), tool_groups=("shell",))
    reply = await agent.start()
    assert list(model.requests[0].tools) == ["computer", "ask_reviewer", "request_takeover", "run_command"]
    assert (reply.problem, reply.calls[0].actions) == ("There is no function called 'run_python'.", ())


@either_storage
@live_or_restored
async def test_checks_are_acknowledged_only_as_told(rig, model, store, restart):
    agent = rig(computer(WAIT, checks=[check("sc_1", "new_code", "Careful."), {"id": "sc_2"}]), store=store)
    reply = await agent.start()
    assert reply.calls[0].checks == (SafetyCheck("sc_1", "new_code", "Careful."), SafetyCheck("sc_2"))
    if restart:
        await agent.restart()
    with pytest.raises(HandrailError, match="safety checks"):
        await agent.answer(reply, ticked=False)
    assert model.attempts == 1
    await agent.answer(reply)
    assert model.requests[1].acknowledged == ["sc_1", "sc_2"]


@either_storage
async def test_a_fresh_conversation_answers_nothing(rig, model, store):
    agent = rig([computer(WAIT, checks=[check("sc_1")]), function("ask_reviewer", question="?")], store=store)
    await agent.start()
    await agent.start("Pay.", "The last step was denied.")
    assert model.requests[1].fresh
    assert model.requests[1].messages == ["Pay.", "The last step was denied."]


@either_storage
async def test_a_cancelled_turn_hangs_up_and_can_be_sent_again_with_more(rig, model, store):
    agent = rig(computer(WAIT), "Paid.", store=store)
    reply = await agent.start()
    model.fail(Hang())
    waiting = asyncio.create_task(agent.answer(reply, "One."))
    await until(lambda: model.hanging)
    waiting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await waiting
    await until(lambda: not model.hanging)
    assert (await agent.answer(reply, "One.", "Two.", shade=5)).text == "Paid."
    assert model.requests[1].messages[-2:] == ["One.", "Two."]
    assert model.requests[1].messages.count("One.") == 1
    assert model.requests[1].pngs[-1] == picture(5).png


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 (the server is on another thread)
            await asyncio.sleep(0.005)


async def test_a_turn_whose_reply_was_lost_forks_from_its_checkpoint(rig, model):
    agent = rig(computer(WAIT), computer(WAIT), "Paid.")
    reply = await agent.start()
    await agent.answer(reply)
    assert (await agent.answer(reply)).text == "Paid."
    assert model.requests[1].body == model.requests[2].body


@pytest.mark.parametrize("damage", [None, "", "{", "[]", '{"$type":"os.system","fields":{}}'])
async def test_a_missing_or_damaged_checkpoint_is_lost(rig, damage):
    agent = rig(computer(WAIT))
    reply = await agent.start()
    agent.store.checkpoints[reply.checkpoint] = damage
    await agent.restart()
    with pytest.raises(CheckpointLost):
        await agent.answer(reply)


async def test_results_for_other_calls_are_never_sent(rig, model):
    agent = rig([computer(WAIT), computer(WAIT)])
    reply = await agent.start()
    with pytest.raises(CheckpointLost):
        await agent.send(Turn(SCREEN, reply.checkpoint, (CallResult(reply.calls[0]),), frame=agent.frame(1)))
    assert model.attempts == 1


async def test_a_conversation_that_the_provider_forgot_is_lost(rig, model):
    agent = rig(computer(WAIT))
    reply = await agent.start()
    model.stored.clear()
    with pytest.raises(CheckpointLost):
        await agent.answer(reply)
    assert "not found" in model.rejected.pop()


async def test_a_checkpoint_that_cannot_be_written_fails_the_turn(rig):
    def full(name, text):
        raise JournalError("The disk is full.")

    agent = rig(computer(WAIT))
    agent.store.save_checkpoint = full
    with pytest.raises(JournalError):
        await agent.start()


async def test_a_models_keys_never_pass_for_checkpoint_types(rig):
    agent = rig(computer(WAIT | {"$type": "Message", "fields": 1, "$$type": 2}), "Paid.")
    reply = await agent.start()
    await agent.restart()
    assert (await agent.answer(reply)).text == "Paid."


@either_storage
@pytest.mark.parametrize("secret", ['Tr0ub"4dör', "l"])
async def test_secrets_leave_every_later_checkpoint(rig, store, secret):
    said = f"<{secret}>"
    echo = [reasoning(said), message(said), function("ask_reviewer", question=said), computer(typed(said))]
    agent = rig(computer(typed(said)), echo, echo, "Signed in.", store=store)
    reply = await agent.start(said)
    assert json.dumps(said)[1:-1] in agent.store.checkpoints.pop(reply.checkpoint)
    reply = await agent.answer(await agent.answer(reply, said, secrets=(secret,)), said)
    for text in agent.store.checkpoints.values():
        assert f"<{secret[:5]}" not in text
    assert reply.calls[1].actions == (actions.Type(said),)
    await agent.restart()
    assert (await agent.answer(reply)).text == "Signed in."


async def test_a_short_secret_leaves_other_numbers_alone(rig, model):
    agent = rig(computer(typed("123")), computer(WAIT), store=False)
    reply = await agent.answer(await agent.start("Pay invoice 41234."), secrets=("123",))
    await agent.restart()
    await agent.answer(reply)
    assert model.requests[2].messages == ["Pay invoice 41234."]
    assert model.requests[2].items("computer_call")[0]["actions"] == [typed(MASK)]


async def test_an_answer_that_comes_only_at_the_end_is_kept(rig, monkeypatch):
    monkeypatch.setattr("tests.servers.responses._streamed", lambda *_: ())
    assert (await rig("Paid.").start()).text == "Paid."


@either_storage
async def test_requests_and_checkpoints_stay_flat(rig, model, store):
    steps = 105 if store else 50  # the framework stops at 100 unless told otherwise
    agent = rig(*[[reasoning("Next."), computer(click(1, 1))]] * (steps + 1), store=store)
    reply = await agent.start()
    for step in range(1, steps + 1):
        reply = await agent.answer(reply, *["Leave Fabrikam alone."] * (step == 2), shade=step)
    sizes = list(map(len, agent.store.checkpoints.values()))
    assert len(sizes) == steps + 1
    assert sizes[-1] < 1.05 * sizes[25]
    last = model.requests[-1]
    assert last.size < 1.05 * model.requests[25].size
    if not store:
        assert last.body["store"] is False
        assert last.messages[:2] == ["Pay.", "Leave Fabrikam alone."]
        assert last.pngs[-3:] == [picture(shade).png for shade in (steps - 2, steps - 1, steps)]
        assert len(set(last.pngs[:-3])) == 1
        assert len(last.items("reasoning")) == len(last.outputs)


def test_making_an_agent_does_not_import_the_framework():
    code = (
        "import sys, handrail.agent.probe as p; p.Operator(p.Profile(), None).owns('f');"
        "sys.exit('agent_framework' in sys.modules or 'openai' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
