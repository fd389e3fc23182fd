import logging
import traceback
from unittest.mock import AsyncMock

import pytest
from azure.core.exceptions import ClientAuthenticationError

from handrail.agent.probe import probe
from handrail.agent.providers import connect
from handrail.domain.errors import CheckpointLost, HandrailError, Unavailable
from handrail.settings.model import Profile
from tests.agent.rig import Credential
from tests.servers.responses import WAIT, Cut, Drop, Failed, ResponsesServer, Status, computer, typed

PASSING = [
    Status(429, "rate_limit_exceeded"),
    Status(408),
    Status(500),
    Status(503),
    Cut(),
    Cut(cleanly=True),
    Drop(),
    Failed(),
    Failed("rate_limit_exceeded", "error"),
    Failed("max_output_tokens", "response.incomplete"),
]


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.parametrize("fault", PASSING, ids=repr)
async def test_a_passing_fault_costs_one_attempt_and_loses_nothing(rig, model, fault, store, caplog):
    caplog.set_level(logging.INFO)
    agent = rig(computer(typed("private words"), call_id="call_a"), "Paid.", store=store)
    reply = await agent.start()
    model.fail(fault)
    with pytest.raises(Unavailable):
        await agent.answer(reply, "A note.")
    assert model.attempts == 2
    assert list(agent.store.checkpoints) == [reply.checkpoint]
    assert (await agent.answer(reply, "A note.")).text == "Paid."
    assert [output["call_id"] for output in model.requests[1].outputs] == ["call_a"]
    assert model.requests[1].messages.count("A note.") == 1
    assert "private words" not in caplog.text
    assert model.key not in caplog.text


@pytest.mark.parametrize(("header", "seconds"), [(7, 7), (0.5, 0.5), (None, None), ("nan", None), (-1, None)])
async def test_retry_after_is_passed_on(rig, model, header, seconds):
    model.fail(Status(429, retry_after=header))
    with pytest.raises(Unavailable) as raised:
        await rig().start()
    assert raised.value.retry_after == seconds


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        (Status(404, "model_not_found"), "no model called 'gpt-5.5'"),
        (Status(404, "DeploymentNotFound"), "no model called"),
        (Status(404), "Check its address"),
        (Status(429, "insufficient_quota"), "quota"),
        (Failed("insufficient_quota", "error"), "quota"),
        (Status(400, "content_filter"), "content filter"),
        (Failed("content_filter", "response.incomplete"), "content filter"),
        (Status(400, message="Tool 'computer' is not supported."), "'computer' is not supported"),
        (Status(403, message="No access for sk-test-0123456789abcdef."), r"No access for \[key\]"),
        (Status(400, "context_length_exceeded"), "too long"),
    ],
)
async def test_a_lasting_fault_is_explained(rig, model, fault, why):
    model.fail(fault)
    with pytest.raises(HandrailError, match=why) as raised:
        await rig().start()
    assert not isinstance(raised.value, Unavailable | CheckpointLost)
    assert model.key not in "".join(traceback.format_exception(raised.value))


async def test_a_conversation_too_long_for_the_model_needs_a_fresh_one(rig, model):
    agent = rig(computer(WAIT))
    reply = await agent.start()
    model.fail(Status(400, "context_length_exceeded"))
    with pytest.raises(CheckpointLost):
        await agent.answer(reply)


async def test_a_model_that_gives_no_summaries_still_works(rig, model):
    agent = rig(computer(WAIT), "Paid.")
    model.fail(Status(400, "unsupported_value", param="reasoning.summary"))
    assert (await agent.answer(await agent.start())).text == "Paid."
    assert ["reasoning" in request.body for request in model.requests] == [False, False]


async def test_a_redirect_is_not_followed(rig, model):
    with ResponsesServer() as elsewhere:
        model.fail(Status(307, headers={"Location": f"{elsewhere.url}/responses"}))
        with pytest.raises(HandrailError, match="redirects"):
            await rig().start()
        assert elsewhere.attempts == 0


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"key": ""}, "no OpenAI API key"),
        ({"key": "sk-one\ntwo"}, "characters that no key has"),
        ({"key": "sk-wrong"}, "did not accept the key"),
        ({"model": " "}, "names no model"),
        ({"endpoint": "http://models.example/v1"}, "https://"),
        ({"provider": "azure", "endpoint": ""}, "needs the address"),
        ({"screenshots": "uri"}, "no publisher"),
        ({"functions": ("invoices",)}, "module:attribute"),
        ({"functions": ("no_such_module:f",)}, "cannot be loaded"),
        ({"functions": ("math:pi",)}, "not a function"),
        ({"functions": ("json:dumps", "pickle:dumps")}, "called dumps"),
    ],
)
async def test_a_wrong_profile_is_explained(rig, model, options, why):
    agent = rig(**options)
    with pytest.raises(HandrailError, match=why) as raised:
        await agent.start()
    assert "sk-" not in "".join(traceback.format_exception(raised.value))
    assert model.attempts == 0


def test_a_proxy_that_cannot_be_used_is_explained(monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1")
    with pytest.raises(HandrailError, match="proxy setting"):
        connect(Profile(endpoint="https://models.example/v1"), "key", None, {})


@pytest.mark.parametrize("provider", ["azure", "foundry"])
@pytest.mark.parametrize(
    "error",
    [
        HandrailError("Sign in first."),
        Unavailable("Sign in first."),
        ClientAuthenticationError("Sign in first."),
    ],
)
async def test_a_failed_sign_in_is_passed_on(rig, monkeypatch, provider, error):
    monkeypatch.setattr(Credential, "get_token", AsyncMock(side_effect=error))
    with pytest.raises(HandrailError, match="Sign in first") as raised:
        await rig(provider=provider, key="").start()
    assert isinstance(raised.value, Unavailable) == isinstance(error, Unavailable)


async def test_the_probe_asks_the_real_model_and_stores_nothing(rig, model):
    profile = rig("OK").profile
    await probe(profile, model.key, None)
    assert "computer" in model.requests[0].tools
    assert not model.stored
    with pytest.raises(HandrailError, match="did not accept"):
        await probe(profile, "sk-wrong", None)
    model.offline = True
    with pytest.raises(Unavailable, match="cannot be reached"):
        await probe(profile, model.key, None)
