"""Turns settings and secrets into Cloud PCs, agents and Graph clients, around one shared sign-in."""

import getpass
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from handrail.domain.errors import HandrailError
from handrail.domain.pools import NoPoolAccess
from handrail.domain.ports import Agent, AgentStore, Computer
from handrail.domain.practice import PRACTICE_TASKS
from handrail.domain.spec import SessionSpec
from handrail.settings.environment import PROVIDER_VARIABLES
from handrail.settings.model import Profile, Tenant
from handrail.settings.secrets import client_secret, graph_token, w365_token
from handrail.settings.store import SettingsStore
from handrail.w365.tokens import AzureCredential, FixedToken, Tokens, azure_credential, sign_in

if TYPE_CHECKING:
    from handrail.w365.pools import GraphPools

_NO_SIGN_IN = "Enter the tenant id and the client id under Settings, Windows 365"


def _on_terminal(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)


class Accounts:
    """A `secret` or `key` of None stands for the saved one; "Test connection" passes what was typed."""

    def __init__(self, store: SettingsStore) -> None:
        self.store = store
        self.prompt: Callable[[str], None] = _on_terminal  # called on any thread
        self._sign_ins: dict[tuple[Tenant, str], Tokens] = {}
        self._credentials: dict[tuple[Tenant, str], AzureCredential] = {}
        self._in_use: Tokens | None = None

    def cloud_pc(self, pool: str = "") -> Computer:
        from handrail.w365.computer import cloud_pc

        tenant = self.store.load().w365
        if not tenant.is_set_up:
            raise HandrailError(
                "Windows 365 is not set up. Enter its address under Settings, Windows 365, "
                "or set HANDRAIL_W365_URL."
            )
        if pool and pool != tenant.pool and self.store.fixed("w365", "pool"):
            raise HandrailError(f"Your administrator allows only the pool {tenant.pool}.")
        tenant = msgspec.structs.replace(tenant, pool=pool or tenant.pool)
        if tenant.transport == "direct" and not tenant.pool:
            raise HandrailError(
                "No pool is chosen. Choose one under Settings, Windows 365, or set HANDRAIL_W365_POOL."
            )
        return cloud_pc(tenant, self._used(self.session_tokens(tenant)))

    def ready_spec(self, spec: SessionSpec) -> SessionSpec:
        """The spec with its agent and pool named. Raises if either is not set up."""
        if spec.practice:
            task = next(task for task in PRACTICE_TASKS if task.id == spec.practice)
            return msgspec.structs.replace(spec, task=task.task, computer="local", url=task.url)
        settings = self.store.load()
        self.model_access(self.store.profile(spec.profile), settings.w365)
        if spec.computer == "w365":
            self.cloud_pc(spec.pool)
            spec = msgspec.structs.replace(spec, pool=spec.pool or settings.w365.pool)
        return msgspec.structs.replace(spec, profile=spec.profile or settings.default_profile)

    def operator(self, profile_name: str, agent_store: AgentStore) -> Agent:
        profile = self.store.profile(profile_name)
        api_key, credential = self.model_access(profile, self.store.load().w365)
        from handrail.agent.operator import Operator

        return Operator(profile, agent_store, api_key=api_key, credential=credential)

    def pools(self) -> "GraphPools":
        from handrail.w365.pools import GraphPools

        tenant = self.store.load().w365
        return GraphPools(tenant.graph_url, self._used(self.graph_tokens(tenant)))

    def reviewer(self) -> str:
        return (self._in_use and self._in_use.identity()) or getpass.getuser()

    def session_tokens(self, tenant: Tenant, secret: str | None = None) -> Tokens:
        if ready := w365_token():
            return FixedToken(ready)
        if not tenant.can_sign_in:
            raise HandrailError(f"Sign-in is not set up. {_NO_SIGN_IN}, or set HANDRAIL_W365_TOKEN.")
        return self._sign_in(tenant, secret)

    def graph_tokens(self, tenant: Tenant, secret: str | None = None) -> Tokens:
        if ready := graph_token():
            return FixedToken(ready)
        if not tenant.can_sign_in:
            raise NoPoolAccess(f"Pools need a sign-in. {_NO_SIGN_IN}, or set HANDRAIL_GRAPH_TOKEN.")
        return self._sign_in(tenant, secret)

    def model_access(
        self, profile: Profile, tenant: Tenant, key: str | None = None, secret: str | None = None
    ) -> tuple[str, Callable[[], AzureCredential] | None]:
        """The key, or else the Entra credential, that the profile's provider takes."""
        if profile.provider != "openai" and not profile.endpoint:
            raise HandrailError("The model's endpoint is not set. Enter it under Settings, Agents.")
        if profile.takes_key and (key := self.store.model_secret(profile).read() if key is None else key):
            return key, None
        if profile.provider == "openai":
            names = PROVIDER_VARIABLES["openai"]
            raise HandrailError(
                f"There is no API key for {profile.endpoint}. Enter one under Settings, Agents, "
                f"or set {names.key} (and {names.endpoint}, unless the endpoint is OpenAI's own)."
            )
        account = _account(tenant, secret)
        if account not in self._credentials:
            self._credentials[account] = azure_credential(*account, self._ask)
        return "", lambda: self._credentials[account]

    def _sign_in(self, tenant: Tenant, secret: str | None) -> Tokens:
        account = _account(tenant, secret)
        if account not in self._sign_ins:
            self._sign_ins[account] = sign_in(account[0], secret=account[1], prompt=self._ask)
        return self._sign_ins[account]

    def _used(self, tokens: Tokens) -> Tokens:
        # Anyone can write a name into a ready token, so only a real sign-in names the reviewer.
        if not isinstance(tokens, FixedToken):
            self._in_use = tokens
        return tokens

    def _ask(self, sentence: str) -> None:
        self.prompt(sentence)


def _account(tenant: Tenant, secret: str | None) -> tuple[Tenant, str]:
    """All that a sign-in depends on. A change of pool or address asks nobody to sign in again."""
    fields = ("sign_in", "authority", "tenant_id", "client_id", "certificate", "agent_app_id", "agent_user")
    who = Tenant(**{field: getattr(tenant, field) for field in fields})
    if not tenant.takes_secret:
        return who, ""
    return who, client_secret(tenant).read() if secret is None else secret
