"""Settings files and variables, as a user and an administrator would write them."""

import textwrap

import keyring

from handrail.settings.store import SettingsStore


def settings_store(home, monkeypatch, *, own="", machine="", **variables):
    machine_file = home.parent / "machine" / "settings.toml"
    monkeypatch.setattr("handrail.settings.machine.machine_file", lambda: machine_file)
    for path, text in ((home / "settings.toml", own), (machine_file, machine)):
        if text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text), encoding="utf-8")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return SettingsStore(home)


def saved_secrets():
    return sorted(keyring.get_keyring().secrets.values())
