import datetime
import json
import re
import shutil
import sys
import threading
import tomllib
from pathlib import Path

import msgspec
import pytest
from agent_framework import tool

from handrail.domain import limits
from handrail.domain.actions import CallFunction
from handrail.domain.errors import HandrailError
from handrail.settings.model import Settings
from tests.servers.responses import WAIT, computer, function

ROOT = Path(__file__).parents[2]
RAN = []


def refund(amount: int, on: datetime.date | None = None):
    RAN.append((amount, on, threading.current_thread() is threading.main_thread()))


@tool(approval_mode="never_require", description="Gives the report.")
async def report():
    return "a" * 2 * limits.TEXT_CHARACTERS


def leave():
    sys.exit("Out of stock.")


def ask_reviewer():
    pass


@pytest.fixture
def owning(rig):
    RAN.clear()
    return lambda name, *replies: rig(*replies, functions=(f"{__name__}:{name}",))


async def test_a_function_runs_only_when_called_and_off_the_loop(owning, model):
    agent = owning("refund", [function("refund", amount=5, on="2027-01-31"), computer(WAIT)])
    reply = await agent.start()
    await agent.answer(reply)
    await agent.restart()
    await agent.answer(reply)
    assert RAN == []
    assert agent.operator.owns("refund")
    assert not agent.operator.owns("run_command")
    assert await agent.operator.call(reply.calls[0].actions[0]) == "Done."
    assert [(5, datetime.date(2027, 1, 31), False)] == RAN


@pytest.mark.parametrize("arguments", [{}, {"amount": "many"}, {"amount": 1, "force": True}])
async def test_wrong_arguments_reach_neither_reviewer_nor_function(owning, arguments):
    agent = owning("refund", function("refund", **arguments))
    reply = await agent.start()
    assert "of refund is wrong" in reply.problem
    with pytest.raises(HandrailError, match="of refund is wrong"):
        await agent.operator.call(CallFunction("refund", json.dumps(arguments)))
    assert RAN == []


async def test_a_repeated_argument_is_shown_as_it_will_run(owning):
    reply = await owning("refund", function("refund") | {"arguments": '{"amount":1,"amount":900}'}).start()
    assert reply.calls[0].actions == (CallFunction("refund", '{"amount":900}'),)


async def test_a_framework_tool_keeps_its_description_and_still_waits_for_a_decision(owning, model):
    reply = await owning("report", function("report")).start()
    assert model.requests[0].tools["report"]["description"] == "Gives the report."
    assert (reply.calls[0].actions, model.attempts) == ((CallFunction("report", "{}"),), 1)


async def test_long_output_is_cut(owning):
    output = await owning("report").operator.call(CallFunction("report", "{}"))
    assert len(output) == limits.TEXT_CHARACTERS
    assert output.endswith("[cut: 200,000 characters in all]")


async def test_a_failure_is_named(owning):
    with pytest.raises(HandrailError, match=r"leave failed\. SystemExit: Out of stock"):
        await owning("leave").operator.call(CallFunction("leave", "{}"))


async def test_a_function_cannot_take_a_built_in_name(owning):
    with pytest.raises(HandrailError, match="called ask_reviewer"):
        await owning("ask_reviewer").start()


async def test_the_manuals_example_works_as_written(rig, model, home, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    manual = (ROOT / "docs/agents.md").read_text(encoding="utf-8")
    assert (ROOT / "examples/invoices.py").read_text(encoding="utf-8") in manual
    profiles = [
        msgspec.convert(tomllib.loads(block), Settings).profiles
        for block in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    ]
    profile = next(each["invoices"] for each in profiles if "invoices" in each)
    (home / "functions").mkdir(parents=True)
    shutil.copy(ROOT / "examples/invoices.py", home / "functions")
    calls = [
        function("look_up_order", number="PO-1042"),
        function("note_payment", number="PO-1042", amount=420),
    ]
    agent = rig(calls, functions=profile.functions, instructions=profile.instructions)
    outputs = [await agent.operator.call(call.actions[0]) for call in (await agent.start()).calls]
    assert outputs == ['{"supplier":"Contoso","amount":420.0}', "Noted."]
    assert (home / "payments.txt").read_text() == "'PO-1042' 420.0\n"
    declared = model.requests[0].tools["look_up_order"]
    assert declared["description"].startswith("Find the supplier")
    assert "such as PO-1042" in declared["parameters"]["properties"]["number"]["description"]
    assert profile.instructions in model.requests[0].body["instructions"]
