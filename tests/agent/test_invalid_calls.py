import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.agent.calls import Batch
from handrail.agent.scaling import LARGEST, View
from handrail.agent.toolbox import Toolbox
from handrail.domain import limits
from handrail.domain.actions import Click, require_on_screen
from handrail.domain.errors import HandrailError
from handrail.domain.screen import Size
from tests.agent.rig import SCREEN
from tests.servers.responses import WAIT, check, click, computer, function, keypress, typed


def asking(arguments):
    return function("ask_reviewer") | {"arguments": arguments}


def nested(levels):
    return "[" * levels + "]" * levels


INVALID = {
    "unknown action": (computer(WAIT, {"type": "teleport"}), "teleport"),
    "no type": (computer({}), "cannot be run"),
    "missing field": (computer({"type": "click", "x": 1}), "`y`"),
    "wrong type": (computer(click(1, "a")), "int"),
    "fraction": (computer(click(1, 2.5)), "int"),
    "pairs for a path": (computer({"type": "drag", "path": [[1, 2], [3, 4]]}), "drag"),
    "not an object": (computer("click"), "object"),
    "not a list": (computer() | {"actions": "click"}, "at least one"),
    "no actions": (computer(), "at least one"),
    "off the screen": (computer(click(SCREEN.width, 0)), "off the screen"),
    "unknown key": (computer(keypress("HYPER")), "HYPER"),
    "held key": (computer(click(1, 1) | {"keys": ["SHIFT"]}), "cannot hold"),
    "lone surrogate": (computer(typed("a\ud800")), "action"),
    "surrogate type": (computer({"type": "\ud800"}), "action"),
    "long text": (computer(typed("a" * (limits.TEXT_CHARACTERS + 1))), "length"),
    "many actions": (computer(*[WAIT] * (limits.ACTIONS_PER_REPLY + 1)), "at most 100"),
    "many calls": ([computer(WAIT)] * (limits.ACTIONS_PER_REPLY + 1), "at most 100"),
    "deep action": (computer(WAIT | {"extra": json.loads(nested(300))}), "nested"),
    "same call id": ([computer(WAIT, call_id="c"), computer(click(1, 1), call_id="c")], "same id"),
    "same function id": ([function("ask_reviewer", question="?") | {"call_id": "c"}] * 2, "same id"),
    "same item id": ([computer(WAIT, id="cu"), computer(WAIT, id="cu")], "same id"),
    "unknown function": (function("format_disk"), "format_disk"),
    "surrogate function": (function("\ud800"), "no function"),
    "bad JSON": (asking('{"question": '), "JSON object"),
    "JSON array": (asking("[]"), "JSON object"),
    "not a number": (asking('{"question": NaN}'), "JSON object"),
    "escaped surrogate": (asking('{"question": "\\ud800"}'), "JSON object"),
    "raw surrogate": (asking('{"question": "\ud800"}'), "JSON object"),
    "deep arguments": (asking(f'{{"question": {nested(40)}}}'), "nested"),
    "very deep arguments": (asking(f'{{"question": {nested(40_000)}}}'), "nested"),
    "long arguments": (function("ask_reviewer", question="a" * limits.TEXT_CHARACTERS), "longer"),
    "empty question": (function("ask_reviewer", question=" "), "needs a question"),
}


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.parametrize("case", INVALID)
async def test_an_invalid_call_has_no_actions_and_can_be_answered(rig, case, store):
    invalid, why = INVALID[case]
    agent = rig(invalid, "Sorry.", store=store)
    reply = await agent.start()
    assert why in reply.problem
    assert reply.calls[-1].actions == ()
    msgspec.json.encode(reply)
    await agent.restart()
    assert (await agent.answer(reply, reply.problem)).text == "Sorry."


@pytest.mark.parametrize(
    "invalid",
    [
        computer(checks=[check("sc_1", message="\ud800")]),
        computer(WAIT, checks=[check("sc_1")] * 2),
        computer(WAIT, checks=[check(f"sc_{n}") for n in range(1, 1000)]),
        [computer(WAIT, call_id="c"), computer(WAIT, call_id="c", checks=[check("sc_1")])],
    ],
)
async def test_an_invalid_call_keeps_its_checks_and_can_be_cancelled(rig, model, invalid):
    agent = rig(invalid, "Sorry.")
    reply = await agent.start()
    assert reply.problem
    assert reply.calls[0].checks[0].id == "sc_1"
    assert len(reply.calls[0].checks) <= limits.CHECKS_PER_REPLY
    msgspec.json.encode(reply)
    assert (await agent.start()).text == "Sorry."
    assert model.requests[1].fresh


@pytest.mark.parametrize(
    ("unreadable", "why"),
    [
        (computer(WAIT, call_id=""), "no usable id"),
        (computer(WAIT, checks=[{"code": "no_id"}]), "safety check"),
        (computer(typed("a" * 9 * 2**20)), "larger than 16 MB"),
        ([function("f")] * 1001, "far more than 100"),
        ({"type": "mcp_approval_request", "name": "f", "arguments": "{}", "server_label": "s"}, "not given"),
    ],
    ids=["call id", "check", "bytes", "calls", "tool"],
)
async def test_a_reply_that_cannot_be_answered_is_refused(rig, unreadable, why):
    with pytest.raises(HandrailError, match=why) as raised:
        await rig(unreadable).start()
    assert raised.type is HandrailError


async def test_long_or_broken_words_are_cut_to_fit(rig):
    reply = await rig("\ud800" + "a" * 3 * limits.TEXT_CHARACTERS, store=False).start()
    assert len(reply.text.encode()) <= limits.TEXT_CHARACTERS + 2
    assert reply.text.endswith("[cut: 300,001 characters in all]")


words = st.sampled_from(["click", "type", "drag", "keypress", "left"]) | st.text(st.characters(), max_size=4)
fields = st.sampled_from(["type", "x", "y", "text", "keys", "path", "button"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(fields, inner),
    max_leaves=8,
)


@given(anything)
def test_a_call_has_either_actions_on_the_screen_or_a_problem(raw):
    batch = Batch(Toolbox({}, ()), View(SCREEN))
    call = batch.add(computer(raw, id="cu", call_id="call"))
    assert bool(call.actions) != bool(batch.problem)
    for action in call.actions:
        require_on_screen(action, SCREEN)


@given(st.builds(Size, st.integers(1, 7680), st.integers(1, 4320)), st.data())
def test_every_point_the_model_sees_maps_to_the_same_place_on_the_screen(screen, data):
    shown = View(screen).shown
    x, y = data.draw(st.integers(0, shown.width - 1)), data.draw(st.integers(0, shown.height - 1))
    moved = View(screen).on_screen(Click(x, y))
    require_on_screen(moved, screen)
    assert shown.width <= LARGEST.width
    assert shown.height <= LARGEST.height
    assert abs((moved.x + 0.5) / screen.width * shown.width - (x + 0.5)) <= 0.5
    assert abs((moved.y + 0.5) / screen.height * shown.height - (y + 0.5)) <= 0.5
