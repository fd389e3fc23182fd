import keyring
import pytest
from keyring.backends import fail
from PySide6.QtWidgets import QApplication, QTabWidget, QWidget

from handrail.domain.spec import Budget
from handrail.settings.model import Profile, Settings, Tenant
from handrail.settings.secrets import client_secret
from handrail.ui.admin.settings_dialog import SettingsDialog
from handrail.ui.admin.sign_in import show_sign_in_prompts
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.dialog import until
from tests.support.forms import Hands
from tests.support.settings import saved_secrets

AZURE = "https://azure.contoso.example"


def turn_to(dialog, page):
    dialog.widget.findChild(QTabWidget).setCurrentIndex(("agents", "tenant", "general").index(page))


async def save(dialog):
    dialog.click("save")
    await until(lambda: dialog.widget.result() or dialog.find("message"))
    assert dialog.widget.result(), dialog.text()


async def test_every_setting_survives_opening_and_saving(admin_with, show, tmp_path):
    (rules := tmp_path / "rules.toml").touch()
    profile = Profile(
        "azure", "m", AZURE, "Be\ncareful. ", ("a:b", "c:d"), ("shell", "browser"), "uri", "e:f", False,
        Budget(1, 2, 3),
    )  # fmt: skip
    tenant = Tenant(
        "gateway", AZURE, "p", "agentic", "u", "certificate", AZURE, "t", "c", "a.pem", "app", "user", AZURE,
        "baseUrl", AZURE,
    )  # fmt: skip
    settings = Settings(
        "second", {"first": Profile(), "second": profile}, tenant, 7, (80, 81), str(rules), True, 90
    )
    admin = admin_with()
    admin.settings.save(settings)
    dialog = show(SettingsDialog(admin))
    dialog.pick("agents", 0)
    await save(dialog)
    assert admin.settings.load() == settings


@pytest.mark.parametrize(("answer", "days"), [("cancel", 0), ("choice0", 30)])
async def test_turning_retention_on_asks_first(admin_with, show, answer, days):
    dialog = show(SettingsDialog(admin := admin_with()))
    turn_to(dialog, "general")
    assert dialog["retention_days"].text() == "Never"
    dialog["retention_days"].setValue(30)
    dialog.click("save")
    question = await Hands.on_dialog("question")
    await question.sees("more than 30 days ago")
    question.click(answer)
    await until(lambda: not dialog.widget._work.busy)
    assert admin.settings.load().retention_days == days


async def test_a_new_agent_and_a_tenant_are_saved_with_their_secrets_in_the_keyring(admin_with, show):
    store = (admin := admin_with()).settings
    dialog = show(SettingsDialog(admin))
    dialog.type(key="sk-openai")
    dialog.click("add_agent")
    dialog.pick("provider", "azure")
    dialog.type(name="Claims", endpoint=AZURE, key="azure-key")
    dialog.click("make_default")
    turn_to(dialog, "tenant")
    dialog.pick("sign_in", "secret")
    dialog.type(tenant_id="t", client_id=" c ", secret="client-secret")
    await save(dialog)
    assert store.profile() == Profile(provider="azure", endpoint=AZURE)
    assert (store.model_key("default"), store.model_key("Claims")) == ("sk-openai", "azure-key")
    assert client_secret(store.load().w365).read() == "client-secret"
    assert not any(secret in store.path.read_text() for secret in saved_secrets())


async def test_a_typed_key_does_not_pass_to_another_provider(admin_with, show):
    dialog = show(SettingsDialog(admin_with()))
    dialog.type(key="sk-openai")
    dialog.pick("provider", "azure")
    dialog.type(endpoint=AZURE)
    await save(dialog)
    assert saved_secrets() == []


async def test_a_saved_key_is_kept_unseen_until_it_is_forgotten(admin_with, show):
    admin = admin_with()
    admin.settings.model_secret(Profile()).save("saved")
    await save(show(SettingsDialog(admin)))
    dialog = show(SettingsDialog(admin))
    await until(lambda: dialog.find("forget"))
    assert dialog["key"].focusProxy().text() == "" and saved_secrets() == ["saved"]
    dialog.click("forget")
    await save(dialog)
    assert saved_secrets() == []


@pytest.mark.parametrize(
    ("method", "shown"),
    [
        ("browser", {"client_id"}),
        ("device-code", {"client_id"}),
        ("cli", set()),
        ("secret", {"client_id", "secret", "agent_user"}),
        ("certificate", {"client_id", "secret", "certificate", "agent_user"}),
        ("managed", {"client_id", "agent_user"}),
    ],
)
async def test_a_sign_in_method_shows_only_its_fields(admin_with, show, method, shown):
    dialog = show(SettingsDialog(admin_with(), tenant_first=True))
    dialog.pick("sign_in", method)
    assert set(filter(dialog.find, ("client_id", "secret", "certificate", "agent_user"))) == shown


async def test_locked_fields_say_why_and_stay_out_of_the_users_file(admin_with, show):
    admin = admin_with(
        machine=f'profiles.company.endpoint = "{AZURE}"', HANDRAIL_MODEL="m", OPENAI_API_KEY="k"
    )
    dialog = show(SettingsDialog(admin))
    assert not any(dialog[name].isEnabled() for name in ("endpoint", "model", "key", "name", "add_agent"))
    assert dialog["endpoint lock"].text() == "Set by your administrator"
    assert "OPENAI_API_KEY" in dialog["key lock"].text()
    dialog.type(instructions="Mine")
    await save(dialog)
    assert admin.settings.profile().instructions == "Mine"
    assert AZURE not in admin.settings.path.read_text()


@pytest.mark.parametrize(
    ("page", "typed", "cause"),
    [
        ("agents", {"endpoint": "http://models.example"}, "must start with https"),
        ("agents", {"endpoint": "https://[half"}, "must be a web address"),
        ("agents", {"name": ""}, "needs a name"),
        ("tenant", {"url": "westus2"}, "Windows 365 address"),
        ("general", {"local_ports": "80, http"}, "“http” is not a port"),
        ("general", {"rules": "absent.toml"}, "absent.toml is missing"),
        ("agents", {"key": "sk-secret"}, "no keyring"),
    ],
)
async def test_a_mistake_is_explained_and_nothing_is_saved(admin_with, show, page, typed, cause):
    keyring.set_keyring(fail.Keyring())
    admin = admin_with()
    dialog = show(SettingsDialog(admin))
    turn_to(dialog, page)
    dialog.type(**typed)
    dialog.click("save")
    await dialog.sees(cause)
    assert dialog.widget.isVisible() and not admin.settings.path.exists()


async def test_a_broken_file_is_explained_and_cannot_be_saved_over(admin_with, show):
    dialog = show(SettingsDialog(admin_with(own="rules = ")))
    assert "cannot be read" in dialog.text() and not dialog.find("save")


async def test_connections_are_tried_with_unsaved_values(admin_with, show):
    with ResponsesServer() as model, W365Server() as w365:
        admin = admin_with(HANDRAIL_W365_TOKEN=w365.token)
        dialog = show(SettingsDialog(admin))
        dialog.type(endpoint=model.url, key=model.key, model="typed-model")
        dialog.click("test")
        await dialog.sees("typed-model answered")
        turn_to(dialog, "tenant")
        dialog.type(url=w365.url, pool=w365.pool, sdk_url=w365.url)
        dialog.click("test")
        await dialog.sees("did not refuse the token")
    assert w365.checkouts == saved_secrets() == [] and not admin.settings.path.exists()


async def test_a_device_code_is_shown_can_be_copied_and_goes_once_it_is_spent(show):
    listeners = []

    class Prompting:
        def watch_sign_in(self, listener):
            listeners.append(listener)
            listener("To sign in, open https://login.example/device and enter the code WXYZ-1234.")

    show_sign_in_prompts(Prompting(), show(QWidget()).widget)
    prompt = await Hands.on_dialog("sign_in")
    prompt.click("copy")
    assert "login.example" in prompt.text() and QApplication.clipboard().text() == "WXYZ-1234"
    listeners[0]("")
    assert not prompt.widget.isVisible()
