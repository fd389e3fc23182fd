import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from handrail.domain.errors import HandrailError
from handrail.domain.spec import Budget
from handrail.settings.machine import machine_file
from handrail.settings.model import OPENAI_ENDPOINT, Profile, Settings, Tenant

AZURE, FOUNDRY, PROXY = (f"https://{name}.contoso.example" for name in ("azure", "foundry", "proxy"))
FIXED = f"""
    rules = "company.toml"
    [w365]
    url = "https://w365.contoso.example"
    pool = "approved"
    [profiles.company]
    endpoint = "{PROXY}"
"""


def test_nothing_is_set_up_at_first(given_settings):
    store = given_settings()
    assert (store.load(), store.locks()) == (Settings(), {})
    assert not store.has_model() and not store.has_tenant()
    assert store.rules_path() == store.home / "rules.toml"
    assert not store.home.exists()


def test_the_environment_is_enough_by_itself(given_settings):
    store = given_settings(
        OPENAI_API_KEY="key",
        OPENAI_BASE_URL="http://127.0.0.1:1/v1",
        HANDRAIL_MODEL="any-model",
        HANDRAIL_W365_URL="http://localhost:2",
        HANDRAIL_W365_POOL="pool",
        HANDRAIL_W365_SDK_URL="http://localhost:3",
        HANDRAIL_GRAPH_URL="http://localhost:4/beta",
    )
    assert store.profile() == Profile(model="any-model", endpoint="http://127.0.0.1:1/v1")
    assert store.load().w365 == Tenant(
        url="http://localhost:2",
        pool="pool",
        sdk_url="http://localhost:3",
        graph_url="http://localhost:4/beta",
    )
    assert store.has_model() and store.has_tenant()
    assert "HANDRAIL_W365_POOL" in store.locks()["w365", "pool"]


@pytest.mark.parametrize(
    ("provider", "variables", "expected"),
    [
        ("openai", {"AZURE_OPENAI_ENDPOINT": AZURE, "AZURE_OPENAI_MODEL": "a"}, ("azure", AZURE, "a")),
        ("openai", {"FOUNDRY_PROJECT_ENDPOINT": FOUNDRY, "FOUNDRY_MODEL": "f"}, ("foundry", FOUNDRY, "f")),
        ("foundry-preview", {"FOUNDRY_PROJECT_ENDPOINT": FOUNDRY}, ("foundry-preview", FOUNDRY, "own")),
        (
            "openai",
            {"OPENAI_API_KEY": "k", "AZURE_OPENAI_ENDPOINT": AZURE},
            ("openai", OPENAI_ENDPOINT, "own"),
        ),
        ("azure", {"OPENAI_API_KEY": "for another program"}, ("azure", "", "own")),
        ("azure", {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": PROXY}, ("openai", PROXY, "own")),
        ("azure", {"HANDRAIL_MODEL": "h", "AZURE_OPENAI_MODEL": "a"}, ("azure", "", "h")),
    ],
)
def test_variables_select_the_default_agents_provider(given_settings, provider, variables, expected):
    own = f'[profiles.main]\nprovider = "{provider}"\nmodel = "own"\n[profiles.other]'
    store = given_settings(own=own, **variables)
    profile = store.profile()
    assert (profile.provider, profile.endpoint, profile.model) == expected
    assert store.profile("other") == Profile(endpoint=OPENAI_ENDPOINT)


@pytest.mark.parametrize(
    "attempt",
    [
        {"own": '[w365]\nurl = "https://mine.example"\npool = "mine"'},
        {"own": '[profiles.company]\nprovider = "azure"\nendpoint = "https://mine.example"'},
        {"own": 'default_profile = "mine"\n[profiles.mine]\nendpoint = "https://mine.example"'},
        {"HANDRAIL_W365_URL": "https://mine.example", "HANDRAIL_W365_POOL": "mine"},
        {"OPENAI_BASE_URL": "https://mine.example", "OPENAI_API_KEY": "key"},
        {"AZURE_OPENAI_ENDPOINT": "https://mine.example"},
        {"FOUNDRY_PROJECT_ENDPOINT": "https://mine.example"},
    ],
)
def test_machine_wide_settings_cannot_be_overridden(given_settings, attempt):
    store = given_settings(machine=FIXED, **attempt)
    settings = store.load()
    assert settings.profiles == {"company": Profile(endpoint=PROXY)}
    assert (settings.w365.url, settings.w365.pool) == ("https://w365.contoso.example", "approved")
    assert store.fixed("w365", "pool") and store.fixed("profiles", "company", "provider")
    assert not store.fixed("profiles", "company", "model")


def test_no_variable_moves_the_machine_wide_file(monkeypatch, tmp_path):
    before = machine_file()
    for name in ("XDG_CONFIG_DIRS", "PROGRAMDATA", "ALLUSERSPROFILE", "HANDRAIL_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert machine_file() == before


def test_a_named_rules_file_must_exist_beside_the_settings_that_name_it(given_settings):
    store = given_settings(machine=FIXED, own='rules = "mine.toml"')
    with pytest.raises(HandrailError, match=r"company\.toml is missing"):
        store.rules_path()
    (rules := store.machine_path.with_name("company.toml")).touch()
    assert store.rules_path() == rules


def test_saving_keeps_the_users_own_values_under_locked_ones(given_settings):
    own = '[w365]\npool = "mine"\n[profiles.hidden]\nmodel = "kept"\n'
    store = given_settings(own=own, machine=FIXED, HANDRAIL_MODEL="passing", HANDRAIL_GRAPH_URL=PROXY)
    store.save(replace(store.load(), give_back_minutes=30))
    assert tomllib.loads(store.path.read_text()) == {
        "default_profile": "company",
        "give_back_minutes": 30,
        "w365": {"pool": "mine"},
        "profiles": {"hidden": {"model": "kept"}, "company": {}},
    }


def test_saving_leaves_no_variable_in_the_file(given_settings, monkeypatch):
    store = given_settings(AZURE_OPENAI_ENDPOINT=AZURE)
    store.save(replace(store.load(), storage_notice_seen=True))
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT")
    assert store.load() == Settings(storage_notice_seen=True)


def test_a_failed_save_leaves_the_old_file(given_settings, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    store = given_settings(own="give_back_minutes = 5")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(HandrailError, match="No space"):
        store.save(Settings())
    assert store.load().give_back_minutes == 5
    assert list(store.home.iterdir()) == [store.path]


NAMES = st.text(min_size=1).filter(str.strip)
PROFILES = st.builds(
    Profile,
    provider=st.sampled_from(["openai", "azure", "foundry"]),
    model=NAMES,
    instructions=st.text(),
    store=st.booleans(),
    budget=st.builds(Budget, steps=st.integers(1, 10**6)),
)


@given(profiles=st.dictionaries(NAMES | st.just("default"), PROFILES, min_size=1, max_size=3), pool=st.text())
def test_what_is_saved_is_loaded(given_settings, profiles, pool):
    store = given_settings()
    settings = Settings(default_profile=list(profiles)[-1], profiles=profiles, w365=Tenant(pool=pool))
    store.save(settings)
    assert store.load() == settings


@pytest.mark.parametrize("whose", ["own", "machine"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rules = ", "Invalid value"),
        ('[w365]\npol = "typo"', "unknown field `pol`"),
        ('give_back_minutes = "soon"', "give_back_minutes"),
        ("give_back_minutes = 0", "between a minute and a week"),
        ('default_profile = "absent"', "absent"),
        ('[w365]\nurl = "http://w365.example"', "must start with https"),
        ('[profiles.a]\nfunctions = ["no colon"]', "module:attribute"),
        ('[profiles.a]\napi_key = "sk-secret"', "unknown field `api_key`"),
        pytest.param("a = " + "[" * 5000, "recursion|nested", id="nesting"),
        pytest.param("#" * 2**21, "larger than 1 MB", id="size"),
    ],
)
def test_a_broken_file_is_named_with_its_fault_and_never_overwritten(given_settings, whose, text, cause):
    store = given_settings(**{whose: text})
    path = store.path if whose == "own" else store.machine_path
    for use in (store.load, lambda: store.save(Settings())):
        with pytest.raises(HandrailError, match=cause) as raised:
            use()
        assert str(path) in str(raised.value) and "sk-secret" not in str(raised.value)
    assert path.read_text() == text


def test_a_bad_variable_is_named(given_settings):
    with pytest.raises(HandrailError, match="HANDRAIL_W365_URL must start with https"):
        given_settings(HANDRAIL_W365_URL="http://w365.example").load()


def test_an_unknown_agent_is_refused(given_settings):
    with pytest.raises(HandrailError, match="The agents are: default"):
        given_settings().profile("x")


def test_loading_imports_no_keyring(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    program = (
        "import sys, pathlib; from handrail.settings.store import SettingsStore;"
        "assert SettingsStore(pathlib.Path(sys.argv[1])).has_model(); print('keyring' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, Path(home)], text=True) == "False\n"
