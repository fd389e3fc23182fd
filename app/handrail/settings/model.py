"""The settings, as they stand in the TOML file. Keys and secrets are never among them."""

from typing import Literal

import msgspec

from handrail.domain.spec import Budget
from handrail.domain.value import Value

OPENAI_ENDPOINT = "https://api.openai.com/v1"

ToolGroup = Literal["shell", "python", "browser", "windows", "accessibility"]


class _Section(Value, frozen=True, forbid_unknown_fields=True):
    pass


class Profile(_Section, frozen=True):
    """A named agent."""

    provider: Literal["openai", "azure", "foundry", "foundry-preview"] = "openai"
    model: str = "gpt-5.5"
    endpoint: str = ""  # OpenAI's base URL, the Azure resource or the Foundry project
    instructions: str = ""
    functions: tuple[str, ...] = ()  # module:attribute
    tool_groups: tuple[ToolGroup, ...] = ()
    screenshots: Literal["inline", "file", "uri"] = "inline"
    publisher: str = ""  # module:attribute, for "uri"
    store: bool = True  # whether the provider keeps the conversation
    budget: Budget = Budget()

    @property
    def takes_key(self) -> bool:
        return self.provider in ("openai", "azure")


class Tenant(_Section, frozen=True):
    transport: Literal["direct", "gateway"] = "direct"
    url: str = ""  # the session API's base URL, or the gateway's
    pool: str = ""
    session_kind: Literal["human", "agentic", "local"] = "human"
    user_object_id: str = ""
    sign_in: Literal["secret", "certificate", "browser", "device-code", "cli", "managed"] = "browser"
    authority: str = "https://login.microsoftonline.com"
    tenant_id: str = ""
    client_id: str = ""
    certificate: str = ""  # a file's path
    agent_app_id: str = ""
    agent_user: str = ""  # an object id or a user principal name
    sdk_url: str = ""
    viewer_form: Literal["computerUrl", "baseUrl"] = "computerUrl"
    graph_url: str = "https://graph.microsoft.com/beta"

    @property
    def is_set_up(self) -> bool:
        """The gateway has a well-known address; the session API's differs by region."""
        return bool(self.url or (self.transport == "gateway" and self.tenant_id))

    @property
    def can_sign_in(self) -> bool:
        return self.sign_in in ("cli", "managed") or bool(self.tenant_id and self.client_id)

    @property
    def takes_secret(self) -> bool:
        return self.sign_in in ("secret", "certificate")


class Settings(_Section, frozen=True):
    default_profile: str = "default"
    profiles: dict[str, Profile] = msgspec.field(default_factory=lambda: {"default": Profile()})
    w365: Tenant = Tenant()
    give_back_minutes: int = 120
    local_ports: tuple[int, ...] = ()  # ports of this machine that the local computer's pages may reach
    rules: str = ""  # the rules file's path; rules.toml in the home folder if empty
    storage_notice_seen: bool = False
    retention_days: int = 0  # ended sessions' content is erased after this many; 0 keeps it
