import asyncio
import getpass
from functools import partial

import pytest
from msgspec.structs import replace

from handrail.cli.window.admin import Administration
from handrail.cli.wiring.accounts import Accounts
from handrail.domain.errors import HandrailError
from handrail.settings.model import Profile, Settings
from handrail.settings.secrets import client_secret
from handrail.w365.tokens import Audience
from tests.servers.entra import CLIENT, REVIEWER, SECRET, EntraServer, claims, jwt
from tests.servers.graph import GraphServer
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.settings import settings_store


@pytest.fixture
def accounts_with(home, monkeypatch):
    return lambda **settings: Accounts(settings_store(home, monkeypatch, **settings))


@pytest.fixture
def entra(tmp_path, monkeypatch):
    with EntraServer(tmp_path) as server:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", server.authority_file)
        monkeypatch.setenv("no_proxy", "*")
        yield server


@pytest.fixture
def signed_in(accounts_with, entra):
    """Saves a tenant whose Graph takes Entra's tokens."""

    def save(**settings):
        accounts.store.save(Settings(w365=entra.tenant(graph_url=graph.graph_url, **settings)))
        return accounts

    accounts = accounts_with()
    with GraphServer() as graph:
        graph.accepts = lambda token: claims(token)["aud"] == "https://graph.microsoft.com"
        yield save


async def list_pools(accounts):
    return await Administration(accounts, asyncio.ensure_future).list_pools()


def test_what_is_missing_is_named(accounts_with):
    with pytest.raises(HandrailError, match="no API key"):
        accounts_with().operator("", None)
    for variables, cause in (
        ({}, "HANDRAIL_W365_URL"),
        ({"HANDRAIL_W365_URL": "https://w365.example"}, "No pool is chosen"),
        ({"HANDRAIL_W365_POOL": "pool"}, "Sign-in is not set up"),
    ):
        with pytest.raises(HandrailError, match=cause):
            accounts_with(**variables).cloud_pc()


async def test_a_session_can_name_its_pool_unless_the_administrator_has(accounts_with):
    with W365Server() as server:
        accounts = accounts_with(**server.environment() | {"HANDRAIL_W365_POOL": "another"})
        computer = accounts.cloud_pc(server.pool)
        await computer.check_out("key", lambda _: None)
        await computer.close()
        assert len(server.held) == 1
    with pytest.raises(HandrailError, match="allows only the pool approved"):
        accounts_with(machine='w365.pool = "approved"').cloud_pc(server.pool)


def test_a_ready_token_does_not_name_the_reviewer(accounts_with):
    token = jwt(upn="director@contoso.example")
    accounts = accounts_with(HANDRAIL_W365_URL="https://w365.example", HANDRAIL_W365_TOKEN=token)
    accounts.cloud_pc("pool")
    assert accounts.reviewer() == getpass.getuser()


async def test_one_sign_in_lasts_until_the_account_changes(signed_in, entra):
    accounts = signed_in(sign_in="secret")
    place = client_secret(accounts.store.load().w365)
    place.save(SECRET)
    await list_pools(accounts)
    await list_pools(signed_in(sign_in="secret", pool="another"))
    assert len(entra.grants) == 1 and accounts.reviewer() == getpass.getuser()
    place.save("a wrong secret")
    with pytest.raises(HandrailError, match="Sign-in failed"):
        await list_pools(accounts)


async def test_a_device_code_reaches_the_terminal_and_the_person_becomes_the_reviewer(signed_in, capsys):
    accounts = signed_in(sign_in="device-code")
    await list_pools(accounts)
    assert "WXYZ-1234" in capsys.readouterr().err
    assert accounts.reviewer() == REVIEWER


async def test_a_device_code_reaches_the_window_on_its_loop(signed_in):
    admin, shown = Administration(signed_in(sign_in="device-code"), asyncio.ensure_future), []
    admin.watch_sign_in(lambda sentence: shown.append((sentence, asyncio.get_running_loop())))
    await admin.list_pools()
    [(sentence, loop), (once_spent, _)] = shown
    assert "WXYZ-1234" in sentence and loop is asyncio.get_running_loop()
    assert once_spent == ""


async def test_unsaved_secrets_are_tried_and_an_untrusted_app_is_named(signed_in):
    accounts = signed_in(sign_in="secret")
    test = Administration(accounts, asyncio.ensure_future).test_tenant
    with W365Server() as server:
        tenant = replace(accounts.store.load().w365, url=server.url, pool="p", sdk_url=server.url)
        wrong = await test(tenant, "a wrong secret")
        assert [finding.outcome for finding in wrong[:3]] == ["failed", "skipped", "skipped"]
        server.trusted = False
        server.token = (await accounts.session_tokens(tenant, SECRET).get(Audience.SESSIONS)).value
        sign_in, service, *_ = await test(tenant, SECRET)
    assert (sign_in.outcome, service.outcome) == ("warning", "failed")
    assert "enter their object id" in sign_in.text
    assert f"Ask Microsoft to add the app id {CLIENT}" in service.text


async def test_foundry_gets_the_tenants_sign_in_and_no_key(signed_in, entra, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for OpenAI")
    accounts = signed_in(sign_in="secret")
    profile = Profile(provider="foundry", endpoint="https://foundry.example")
    key, credential = accounts.model_access(profile, accounts.store.load().w365, secret=SECRET)
    token = await credential().get_token("https://ai.azure.com/.default")
    assert (key, claims(token.token)["aud"]) == ("", "https://ai.azure.com")


async def test_a_typed_key_is_tried_in_place_of_the_saved_one(accounts_with):
    accounts = accounts_with()
    with ResponsesServer() as model:
        profile = Profile(endpoint=model.url)
        accounts.store.model_secret(profile).save(model.key)
        test = partial(Administration(accounts, asyncio.ensure_future).test_model, profile)
        tenant = accounts.store.load().w365
        outcomes = [(await test(key, tenant, None))[0].outcome for key in (None, "wrong", "")]
    assert outcomes == ["ok", "failed", "failed"]


async def test_the_sdks_take_no_key_or_address_from_the_environment(signed_in, monkeypatch):
    accounts = signed_in(sign_in="secret")
    with ResponsesServer() as model, ResponsesServer() as other:
        for name in ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.origin)
        for name in ("AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"):
            monkeypatch.setenv(name, "for the other server")
        profile, tenant = Profile(provider="azure", endpoint=model.origin), accounts.store.load().w365
        _, credential = accounts.model_access(profile, tenant, secret=SECRET)
        model.key = (await credential().get_token("https://cognitiveservices.azure.com/.default")).token
        await Administration(accounts, asyncio.ensure_future).test_model(profile, None, tenant, SECRET)
    [request] = model.requests
    assert "for the other server" not in str(request.headers) and other.attempts == 0
