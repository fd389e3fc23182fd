"""The settings in force: the user's file, then the environment, then the machine-wide file."""

import copy
import os
from pathlib import Path

import msgspec

from handrail.domain.errors import HandrailError
from handrail.domain.value import Value, prepared
from handrail.settings import environment, machine
from handrail.settings.layers import Key, Table, get, leaves, put, read_table, write_table
from handrail.settings.model import OPENAI_ENDPOINT, Profile, Settings
from handrail.settings.secrets import Secret, model_secret
from handrail.settings.validation import check_settings

BY_ADMINISTRATOR = "Set by your administrator"
PROFILES: Key = ("profiles",)  # locked when the machine-wide file lists the agents


class _Merged(Value, frozen=True):
    own: Table  # the user's file as it stands
    settings: Settings
    locks: dict[Key, str]


class SettingsStore:
    """It reads the files on every call, so it is never out of date and any thread may use it."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = home / "settings.toml"
        self.machine_path = machine.machine_file()

    def load(self) -> Settings:
        return self._merge().settings

    def locks(self) -> dict[Key, str]:
        """The keys that the user cannot change, each with the reason in words."""
        return self._merge().locks

    def fixed(self, *key: str) -> bool:
        """Whether the administrator set this key. An environment variable only gives a default."""
        return self.locks().get(key) == BY_ADMINISTRATOR

    def save(self, settings: Settings) -> None:
        """Locked keys keep whatever the user's file had for them."""
        check_settings(settings)
        merged = self._merge()
        table: Table = msgspec.to_builtins(settings)
        profiles = table.setdefault("profiles", {"default": {}})
        if PROFILES in merged.locks:
            table["profiles"] = merged.own.get("profiles", {}) | profiles
        for key in merged.locks.keys() - {PROFILES}:
            if key[0] != "profiles" or key[1] in profiles:
                put(table, key, get(merged.own, key))
        write_table(self.path, table)

    def profile(self, name: str = "") -> Profile:
        settings = self.load()
        name = name or settings.default_profile
        if name not in settings.profiles:
            raise HandrailError(
                f"There is no agent “{name}”. The agents are: {', '.join(settings.profiles)}."
            )
        return with_endpoint(settings.profiles[name])

    def model_secret(self, profile: Profile) -> Secret:
        """Where the key for this profile, saved or not, is kept."""
        merged = self._merge()
        fixed = any(
            (known.provider, with_endpoint(known).endpoint)
            == (profile.provider, with_endpoint(profile).endpoint)
            and merged.locks.get(("profiles", name, "endpoint")) == BY_ADMINISTRATOR
            for name, known in merged.settings.profiles.items()
        )
        return model_secret(profile, endpoint_fixed=fixed)

    def model_key(self, profile_name: str = "") -> str:
        """Empty if there is none. Foundry never has one, and Azure OpenAI can do without."""
        profile = self.profile(profile_name)
        return self.model_secret(profile).read() if profile.takes_key else ""

    def has_model(self, profile_name: str = "") -> bool:
        """This may open the keyring, so ask after the window has painted."""
        profile = self.profile(profile_name)
        if profile.provider != "openai":
            return bool(profile.endpoint)
        try:
            return bool(self.model_key(profile_name))
        except HandrailError:  # a locked keyring: starting a session will say so
            return True

    def has_tenant(self) -> bool:
        return self.load().w365.is_set_up

    def rules_path(self) -> Path:
        return self.find_rules(self.load().rules)

    def find_rules(self, named: str) -> Path:
        """A relative path starts at the folder of the settings that gave it.

        A file that was named must exist, or moving it would silently switch its rules off.
        """
        folder = self.machine_path.parent if self.fixed("rules") else self.home
        path = folder / (named or "rules.toml")
        if named and not os.path.isfile(path):  # noqa: PTH113 (Path's own raises for some bad paths)
            raise HandrailError(f"The rules file {path} is missing. Put it back, or change it in Settings.")
        return path

    def _merge(self) -> _Merged:
        own, fixed = read_table(self.path), read_table(self.machine_path)
        table = copy.deepcopy(own)
        locks: dict[Key, str] = {}
        _choose_profiles(table, fixed, locks)
        for key, value in leaves(fixed):
            put(table, key, value)
            locks[key] = BY_ADMINISTRATOR
        default = table["default_profile"]
        overrides = environment.tenant_overrides()
        if default in table["profiles"]:
            overrides += environment.profile_overrides(
                default,
                table["profiles"][default].get("provider", "openai"),
                endpoint_fixed=("profiles", default, "endpoint") in locks,
            )
        for override in overrides:
            if override.key not in locks:
                put(table, override.key, override.value)
                locks[override.key] = f"Set by the environment variable {override.variable}"
        settings = msgspec.convert(table, prepared(Settings))
        try:
            check_settings(settings)
        except HandrailError as error:
            files = [str(path) for path, found in ((self.path, own), (self.machine_path, fixed)) if found]
            raise HandrailError(f"{error} Correct it in {' or '.join(files)}.") from None
        return _Merged(own, settings, locks)


def with_endpoint(profile: Profile) -> Profile:
    """Spell OpenAI's address out. Left empty, its SDK would take one from the environment."""
    if profile.provider == "openai" and not profile.endpoint:
        return msgspec.structs.replace(profile, endpoint=OPENAI_ENDPOINT)
    return profile


def _choose_profiles(table: Table, fixed: Table, locks: dict[Key, str]) -> None:
    """Settle which agents exist and which is the default.

    An administrator's agents are the only ones, and a provider and its endpoint are fixed together.
    Otherwise a new agent, or a changed provider, would be a way round a fixed endpoint.
    """
    profiles = table.get("profiles") or {"default": {}}
    if listed := fixed.get("profiles"):
        locks[PROFILES] = BY_ADMINISTRATOR
        profiles = {name: profiles.get(name, {}) for name in listed}
        for profile in listed.values():
            if profile.keys() & {"provider", "endpoint"}:
                profile.setdefault("provider", "openai")
                profile.setdefault("endpoint", "")
        if table.get("default_profile") not in profiles:
            table.pop("default_profile", None)
    table["profiles"] = profiles
    table.setdefault("default_profile", "default" if "default" in profiles else next(iter(profiles)))
