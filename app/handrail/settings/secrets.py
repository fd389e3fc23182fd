"""Keys and secrets, each tied to the address that it may be sent to."""

from urllib.parse import urlsplit

from handrail.domain.urls import is_loopback, require_secure
from handrail.domain.value import Value
from handrail.settings.environment import PROVIDER_VARIABLES, variable
from handrail.settings.model import OPENAI_ENDPOINT, Profile, Tenant
from handrail.settings.vault import read_secret, write_secret


class Secret(Value, frozen=True):
    """Where a secret is found. It does not hold the secret."""

    name: str  # in the keyring
    variable: str = ""  # an environment variable that is set, and so comes first

    def read(self) -> str:
        return variable(self.variable) if self.variable else read_secret(self.name)

    def save(self, secret: str) -> None:
        """An empty secret removes the saved one."""
        write_secret(self.name, secret)


def _host(url: str) -> str:
    return url and urlsplit(require_secure(url, "An address that gets a secret")).netloc.lower()


def model_secret(profile: Profile, *, endpoint_fixed: bool) -> Secret:
    """A saved key belongs to one provider at one host, so it does not follow a changed endpoint."""
    endpoint = profile.endpoint or (OPENAI_ENDPOINT if profile.provider == "openai" else "")
    variables = PROVIDER_VARIABLES[profile.provider]
    if endpoint_fixed:
        meant = True
    elif named := variable(variables.endpoint):
        meant = _host(require_secure(named, variables.endpoint)) == _host(endpoint)
    else:
        # Many companies speak OpenAI's protocol, and OpenAI's key is not for them.
        own_host = _host(endpoint) == _host(OPENAI_ENDPOINT)
        meant = profile.provider != "openai" or own_host or is_loopback(urlsplit(endpoint).hostname or "")
    source = variables.key if meant and variable(variables.key) else ""
    return Secret(f"{profile.provider} key for {_host(endpoint)}", source)


def client_secret(tenant: Tenant) -> Secret:
    """The app's client secret, or its certificate's password."""
    what, source = "client secret", "AZURE_CLIENT_SECRET"
    if tenant.sign_in == "certificate":
        what, source = "certificate password", "AZURE_CLIENT_CERTIFICATE_PASSWORD"
    meant = variable(source) and variable("AZURE_CLIENT_ID") in ("", tenant.client_id)
    return Secret(f"{what} of {tenant.client_id} at {_host(tenant.authority)}", source if meant else "")


def w365_token() -> str:
    """A ready bearer token that stands in for Entra sign-in."""
    return variable("HANDRAIL_W365_TOKEN")


def graph_token() -> str:
    return variable("HANDRAIL_GRAPH_TOKEN")
