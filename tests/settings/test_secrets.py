import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail

from handrail.domain.errors import HandrailError
from handrail.settings.model import Profile, Tenant
from handrail.settings.secrets import client_secret
from tests.support.settings import saved_secrets

AGENTS = """
    [profiles.default]
    [profiles.azure]
    provider = "azure"
    endpoint = "https://azure.contoso.example"
    [profiles.foundry]
    provider = "foundry"
    endpoint = "https://azure.contoso.example"
    [profiles.compatible]
    endpoint = "https://fabrikam.example/v1"
"""


def keys(store):
    return {name: key for name in store.load().profiles if (key := store.model_key(name))}


def test_a_variables_key_goes_only_to_its_provider(given_settings):
    store = given_settings(own=AGENTS, OPENAI_API_KEY="for OpenAI", AZURE_OPENAI_API_KEY="for Azure")
    assert keys(store) == {"default": "for OpenAI", "azure": "for Azure"}


def test_a_variables_key_goes_only_to_the_endpoint_named_with_it(given_settings):
    store = given_settings(
        own=AGENTS + "[profiles.openai]",
        OPENAI_API_KEY="for Fabrikam",
        OPENAI_BASE_URL="https://fabrikam.example/v1",
        AZURE_OPENAI_API_KEY="for another resource",
        AZURE_OPENAI_ENDPOINT="https://other.contoso.example",
    )
    assert keys(store) == {"default": "for Fabrikam", "compatible": "for Fabrikam"}


def test_a_users_key_serves_the_administrators_endpoint(given_settings):
    store = given_settings(machine='profiles.a.endpoint = "https://proxy.example"', OPENAI_API_KEY="key")
    assert store.model_key() == "key"


def test_a_saved_key_does_not_follow_a_changed_endpoint(given_settings):
    store = given_settings(own=AGENTS)
    store.model_secret(Profile()).save("saved")
    assert keys(store) == {"default": "saved"}
    assert keys(given_settings(OPENAI_BASE_URL="https://elsewhere.example")) == {}


def test_the_environment_comes_before_the_keyring(given_settings):
    given_settings().model_secret(Profile()).save("saved")
    assert given_settings(OPENAI_API_KEY="variable").model_key() == "variable"


def test_an_empty_secret_removes_the_saved_one(given_settings):
    place = given_settings().model_secret(Profile())
    for secret in ("saved", "", ""):
        place.save(secret)
    assert saved_secrets() == []


def test_a_client_secret_belongs_to_one_app_at_one_authority(monkeypatch):
    client_secret(Tenant(client_id="a")).save("of a")
    monkeypatch.setenv("AZURE_CLIENT_ID", "b")
    monkeypatch.setenv("AZURE_CLIENT_SECRET", "of b")
    assert [client_secret(Tenant(client_id=app)).read() for app in "abc"] == ["of a", "of b", ""]
    assert client_secret(Tenant(client_id="a", authority="https://other.example")).read() == ""


class Refusing(KeyringBackend):
    priority = -1

    def get_password(self, service, username):
        return None

    def set_password(self, service, username, password):
        raise RuntimeError(f"cannot store {password}")


class PlaintextKeyring(Refusing):
    pass


@pytest.mark.parametrize("backend", [fail.Keyring, PlaintextKeyring])
def test_without_a_real_keyring_variables_work_and_saving_is_refused(given_settings, backend):
    keyring.set_keyring(backend())
    store = given_settings(own=AGENTS, AZURE_OPENAI_API_KEY="variable")
    assert keys(store) == {"azure": "variable"} and not store.has_model()
    with pytest.raises(HandrailError, match="no keyring"):
        store.model_secret(Profile()).save("secret")


def test_a_keyrings_refusal_does_not_quote_the_secret(given_settings):
    keyring.set_keyring(Refusing())
    with pytest.raises(HandrailError, match="keyring refused") as raised:
        given_settings().model_secret(Profile()).save("sk-secret")
    assert "sk-secret" not in str(raised.value)
