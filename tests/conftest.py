import os

import keyring
import pytest
from hypothesis import HealthCheck, settings
from keyring.backend import KeyringBackend

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["QT_QUICK_BACKEND"] = "software"
os.environ["QTWEBENGINE_CHROMIUM_FLAGS"] = "--disable-gpu"
if hasattr(os, "geteuid") and os.geteuid() == 0:
    os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class MemoryKeyring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        self.secrets[service, username] = password

    def delete_password(self, service, username):
        del self.secrets[service, username]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty home folder and keyring, and none of the developer's own keys."""
    for name in list(os.environ):
        if name.startswith(("HANDRAIL_", "OPENAI_", "AZURE_", "FOUNDRY_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HANDRAIL_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(
        "handrail.settings.machine.machine_file", lambda: tmp_path / "machine" / "settings.toml"
    )
    keyring.set_keyring(MemoryKeyring())
    return tmp_path / "home"
