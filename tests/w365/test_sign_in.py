import asyncio
import json
import logging
import ssl
import sys
import threading
import time
import webbrowser
from types import SimpleNamespace

import httpx
import pytest
from azure.core.credentials_async import AsyncTokenCredential

from handrail.domain.errors import HandrailError, Unavailable
from handrail.settings.model import Tenant
from handrail.w365 import tokens as tokens_module
from handrail.w365.computer import cloud_pc
from handrail.w365.tokens import Audience, azure_credential, sign_in
from tests.servers.entra import (
    AGENT,
    AGENT_NAME,
    AGENT_USER,
    CLIENT,
    REVIEWER,
    SECRET,
    EntraServer,
    claims,
    jwt,
)

SESSIONS = "90ecec28-f5a6-42b3-9bde-dae1ca98f8b5"
GATEWAY = "da81128c-e5b5-4f9e-8d89-50d906f107c5"
GRAPH = "https://graph.microsoft.com"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux takes a trusted root from a file")


@pytest.fixture
def entra(tmp_path, monkeypatch):
    with EntraServer(tmp_path) as server:
        for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
            monkeypatch.setenv(name, server.authority_file)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("IDENTITY_ENDPOINT", f"{server.url}/managed")
        monkeypatch.setenv("IDENTITY_HEADER", SECRET)
        for name in ("IDENTITY_SERVER_THUMBPRINT", "IMDS_ENDPOINT"):
            monkeypatch.delenv(name, raising=False)
        yield server


def app(entra, way="secret", secret=SECRET, prompt=pytest.fail, **settings):
    if way in ("pem", "pfx"):
        way, secret = "certificate", secret if way == "pfx" else ""
        settings["certificate"] = entra.pfx if secret else entra.pem
    return sign_in(entra.tenant(sign_in=way, **settings), secret=secret, prompt=prompt)


def move_clock(monkeypatch, seconds):
    monkeypatch.setattr(tokens_module, "time", SimpleNamespace(time=lambda: time.time() + seconds))


@pytest.mark.parametrize("way", ["secret", "pem", "pfx", "managed"])
async def test_an_app_signs_in_and_renews_a_rejected_token(entra, way, home, caplog):
    caplog.set_level(logging.INFO)
    tokens = app(entra, way)
    first = await tokens.get(Audience.SESSIONS)
    assert (claims(first.value)["aud"], first.claims().app) == (SESSIONS, CLIENT)
    assert claims((await tokens.get(Audience.GRAPH)).value)["aud"] == GRAPH
    assert await tokens.get(Audience.VIEWER) == first
    second = await tokens.get(Audience.SESSIONS, rejected=first)
    assert second != first
    assert await tokens.get(Audience.SESSIONS, rejected=first) == second
    assert tokens.identity() is None
    assert not home.exists()
    for secret in (SECRET, first.value):
        assert secret not in caplog.text + repr(first) + repr(tokens)


async def test_entra_is_trusted_only_as_the_system_trusts_it(entra, monkeypatch):
    monkeypatch.delenv("REQUESTS_CA_BUNDLE")
    assert await app(entra).get(Audience.SESSIONS)
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(Unavailable):
        await app(entra).get(Audience.SESSIONS)
    assert len(entra.grants) == 1


async def test_many_callers_on_two_loops_share_one_request(entra):
    tokens = app(entra)
    elsewhere = asyncio.to_thread(asyncio.run, tokens.get(Audience.SESSIONS))
    got = await asyncio.gather(elsewhere, *(tokens.get(Audience.SESSIONS) for _ in range(20)))
    assert len(set(got)) == len(entra.grants) == 1


async def test_a_token_is_renewed_early_and_outlasts_an_outage(entra, monkeypatch):
    tokens = app(entra)
    first = await tokens.get(Audience.SESSIONS)
    move_clock(monkeypatch, 3400)
    entra.outage = 503
    assert await tokens.get(Audience.SESSIONS) == first
    move_clock(monkeypatch, 3700)
    with pytest.raises(Unavailable):
        await tokens.get(Audience.SESSIONS)
    move_clock(monkeypatch, 3400)
    entra.outage = None
    assert await tokens.get(Audience.SESSIONS) != first


@pytest.mark.parametrize(
    ("way", "user"),
    [("secret", AGENT_USER), ("pem", AGENT_NAME), ("pfx", AGENT_USER), ("managed", AGENT_USER)],
)
async def test_the_agent_user_takes_three_steps(entra, way, user):
    tokens = app(entra, way, agent_app_id=AGENT, agent_user=user)
    assert claims((await tokens.get(Audience.GATEWAY)).value).items() >= {
        ("aud", GATEWAY),
        ("oid", AGENT_USER),
    }
    assert [(form["client_id"], form["grant_type"], form.get("fmi_path")) for form in entra.grants] == [
        (CLIENT, "client_credentials", AGENT),
        (AGENT, "client_credentials", None),
        (AGENT, "user_fic", None),
    ]
    assert claims((await tokens.get(Audience.VIEWER)).value).items() >= {
        ("aud", SESSIONS),
        ("oid", AGENT_USER),
    }
    assert tokens.identity() is None  # the agent is no reviewer


async def test_an_agentic_checkout_names_the_agent_and_renews_on_401(entra, direct, closing):
    agent = {"agent_app_id": AGENT, "agent_user": AGENT_NAME}
    tokens = app(entra, **agent)
    direct.token = first = (await tokens.get(Audience.SESSIONS)).value
    computer = closing(cloud_pc(direct.tenant(session_kind="agentic", **agent), tokens))
    await computer.check_out("key", lambda _: None)
    (headers,) = direct.checkout_headers
    assert headers["user-object-id"] == AGENT_USER
    assert claims(headers["x-ms-authorization-auxiliary"])["appid"] == AGENT
    direct.token, asked = "revoked", len(entra.grants)
    with pytest.raises(Unavailable):
        await computer.heartbeat()
    direct.token = (await tokens.get(Audience.SESSIONS)).value
    await computer.heartbeat()
    assert direct.token != first
    assert len(entra.grants) == asked + 1


async def test_a_device_code_is_shown_once_even_if_a_caller_gives_up(entra):
    shown = []
    entra.code_entered = False
    tokens = app(entra, "device-code", prompt=shown.append)
    impatient, *others = (
        asyncio.create_task(tokens.get(a)) for a in (Audience.SESSIONS, *[Audience.GRAPH] * 2)
    )
    while not shown:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    impatient.cancel()
    entra.code_entered = True
    first, _ = await asyncio.gather(*others)
    assert await tokens.get(Audience.GRAPH, rejected=first) != first
    assert shown == [f"To sign in, open {entra.url}/device and enter the code WXYZ-1234.", ""]
    assert tokens.identity() == REVIEWER


async def test_a_person_signs_in_through_the_browser(entra, monkeypatch):
    def visit(url):
        trusting = ssl.create_default_context(cafile=entra.authority_file)
        answer = httpx.get(url, verify=trusting, trust_env=False).json()
        httpx.post(httpx.URL(url).params["redirect_uri"], data=answer, trust_env=False)

    def open_page(url, *_, **__):
        threading.Thread(target=visit, args=(url,), daemon=True).start()
        return True

    monkeypatch.setattr(webbrowser, "open", open_page)
    tokens = app(entra, "browser")
    async with asyncio.timeout(60):
        await tokens.get(Audience.SESSIONS)
        await tokens.get(Audience.GRAPH)
    assert [form["grant_type"] for form in entra.grants] == ["authorization_code", "refresh_token"]
    assert tokens.identity() == REVIEWER


async def test_the_azure_cli_serves_a_tenant_and_a_model_with_no_tenant(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HandrailError, match="Azure CLI not found"):
        await sign_in(Tenant(sign_in="cli"), prompt=pytest.fail).get(Audience.GRAPH)
    answer = {"accessToken": jwt(upn=REVIEWER), "expires_on": int(time.time()) + 3600}
    (tmp_path / "az").write_text(
        f"#!/bin/sh\necho \"$@\" > '{tmp_path}/asked'\necho '{json.dumps(answer)}'\n"
    )
    (tmp_path / "az").chmod(0o700)
    tokens = sign_in(Tenant(sign_in="cli"), prompt=pytest.fail)
    await tokens.get(Audience.GRAPH)
    assert tokens.identity() == REVIEWER
    token = await azure_credential(Tenant(), "", pytest.fail).get_token("https://ai.azure.com/.default")
    assert token == (answer["accessToken"], answer["expires_on"])
    assert "https://ai.azure.com" in (tmp_path / "asked").read_text()


async def test_a_model_uses_the_tenants_sign_in(entra):
    async with azure_credential(entra.tenant(sign_in="secret"), SECRET, pytest.fail) as credential:
        assert isinstance(credential, AsyncTokenCredential)
    token = await credential.get_token("https://ai.azure.com/.default")
    assert claims(token.token)["aud"] == "https://ai.azure.com"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"secret": "a-wrong-secret"}, "Sign-in failed: AADSTS7000215: Invalid client secret."),
        ({"secret": ""}, "needs the client secret"),
        ({"client_id": ""}, "not set up"),
        ({"client_id": AGENT_USER}, "application was not found"),
        ({"tenant_id": "another"}, "Sign-in failed"),
        ({"way": "certificate", "certificate": "missing.pem"}, "“missing.pem” cannot be read"),
        ({"way": "pfx", "secret": "a-wrong-secret"}, "Sign-in failed"),
        ({"agent_app_id": AGENT}, "needs an agent user"),
        ({"agent_app_id": AGENT, "agent_user": "nobody"}, "AADSTS50034"),
        ({"way": "browser", "agent_app_id": AGENT, "agent_user": AGENT_USER}, "by client secret"),
    ],
)
async def test_a_failed_sign_in_says_why(entra, caplog, settings, words):
    with pytest.raises(HandrailError) as caught:
        await app(entra, **settings).get(Audience.GATEWAY)
    assert caught.type is HandrailError
    assert words in str(caught.value)
    assert "a-wrong-secret" not in str(caught.value) + caplog.text


@pytest.mark.parametrize("settings", [{}, {"agent_app_id": AGENT, "agent_user": AGENT_USER}])
async def test_a_redirect_is_refused_and_an_outage_passes(entra, settings):
    tokens = app(entra, **settings)
    entra.outage = 307
    with pytest.raises(HandrailError, match="redirects"):
        await tokens.get(Audience.GATEWAY)
    entra.__exit__()
    with pytest.raises(Unavailable):
        await tokens.get(Audience.GATEWAY)


async def test_a_ready_token_needs_no_entra():
    ready = jwt(upn=REVIEWER, exp=2_000_000_000)
    tokens = sign_in(Tenant(), ready_token=f" {ready}\n", prompt=pytest.fail)
    token = await tokens.get(Audience.VIEWER)
    assert (token.value, token.expires_at, tokens.identity()) == (ready, 2_000_000_000, REVIEWER)
