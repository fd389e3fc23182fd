"""What environment variables say."""

import os

from handrail.domain.urls import require_secure
from handrail.domain.value import Value
from handrail.settings.layers import Key


class ProviderVariables(Value, frozen=True):
    endpoint: str
    key: str = ""
    models: tuple[str, ...] = ()  # the first that is set wins


_FOUNDRY = ProviderVariables("FOUNDRY_PROJECT_ENDPOINT", models=("FOUNDRY_MODEL",))
PROVIDER_VARIABLES = {
    "azure": ProviderVariables(
        "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", ("AZURE_OPENAI_CHAT_MODEL", "AZURE_OPENAI_MODEL")
    ),
    "foundry": _FOUNDRY,
    "foundry-preview": _FOUNDRY,
    "openai": ProviderVariables("OPENAI_BASE_URL", "OPENAI_API_KEY"),
}
_TENANT_ADDRESSES = {
    "url": "HANDRAIL_W365_URL",
    "sdk_url": "HANDRAIL_W365_SDK_URL",
    "graph_url": "HANDRAIL_GRAPH_URL",
}


class Override(Value, frozen=True):
    key: Key
    value: str
    variable: str


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _address(key: Key, name: str) -> Override:
    return Override(key, require_secure(variable(name), name), name)


def tenant_overrides() -> list[Override]:
    found = [_address(("w365", field), name) for field, name in _TENANT_ADDRESSES.items() if variable(name)]
    if pool := variable("HANDRAIL_W365_POOL"):
        found.append(Override(("w365", "pool"), pool, "HANDRAIL_W365_POOL"))
    return found


def profile_overrides(profile: str, provider: str, *, endpoint_fixed: bool) -> list[Override]:
    """For the default profile, which now uses `provider`.

    An endpoint variable selects its provider. A key alone selects nothing: one that is set for some
    other program must not send a company's screens to another provider.
    """
    found = []
    candidates = ["openai"] if variable("OPENAI_API_KEY") else [provider, *PROVIDER_VARIABLES]
    named = [name for name in candidates if variable(PROVIDER_VARIABLES[name].endpoint)]
    if named and not endpoint_fixed:
        provider = next((name for name in named if name != "openai"), "openai")
        source = PROVIDER_VARIABLES[provider].endpoint
        found.append(Override(("profiles", profile, "provider"), provider, source))
        found.append(_address(("profiles", profile, "endpoint"), source))
    if model := next(filter(variable, ("HANDRAIL_MODEL", *PROVIDER_VARIABLES[provider].models)), None):
        found.append(Override(("profiles", profile, "model"), variable(model), model))
    return found
