"""Windows 365 in the settings dialog. It shows only the fields that the choices above them call for."""

from msgspec.structs import asdict

from handrail.domain.errors import HandrailError
from handrail.settings.model import Tenant
from handrail.settings.secrets import Secret, client_secret
from handrail.settings.store import SettingsStore
from handrail.ui.admin import fields
from handrail.ui.admin.form import Form
from handrail.ui.admin.secret_box import SecretBox

_SIGN_INS = {
    "browser": "As me, in the browser",
    "device-code": "As me, with a code on another device",
    "cli": "As whoever is signed in to the Azure CLI",
    "secret": "As an app, with a client secret",
    "certificate": "As an app, with a certificate",
    "managed": "As this machine's managed identity",
}
_TRANSPORTS = {"direct": "The session API", "gateway": "The Agent 365 gateway"}
_SESSION_KINDS = {"human": "A person", "agentic": "The agent user", "local": "A local account"}
_VIEWER_FORMS = {"computerUrl": "Current (computerUrl)", "baseUrl": "Older (baseUrl)"}
_GUID = "00000000-0000-0000-0000-000000000000"


class TenantTab(Form):
    def __init__(self, store: SettingsStore, tenant: Tenant) -> None:
        super().__init__()
        self._secret = SecretBox()
        self._method = tenant.sign_in
        self.heading("Sign-in")
        self.add("sign_in", "Sign in", fields.choice(_SIGN_INS, self._adapt))
        self.add("tenant_id", "Tenant id", fields.text("From your administrator"))
        self.add("client_id", "Client id", fields.text(on_change=self._adapt))
        self.add(
            "certificate", "Certificate", fields.file("With its private key", "Certificates (*.pem *.pfx)")
        )
        self.add(
            "secret", "Secret", self._secret.field,
            "The client secret's value, or the certificate's password. Kept in the system's keyring.",
        )  # fmt: skip
        self.add("agent_app_id", "Agent's app id", fields.text("Only if you use an agent user"))
        self.add("agent_user", "Agent user", fields.text("Its object id or user principal name"))
        self.heading("Cloud PCs")
        self.add("transport", "Connect through", fields.choice(_TRANSPORTS, self._adapt))
        self.add("url", "Address", fields.text())
        self.add(
            "pool", "Pool id", fields.text(_GUID),
            "On the Pools page, “Use for new sessions” fills in the address and the pool.",
        )  # fmt: skip
        self.add("session_kind", "Windows runs as", fields.choice(_SESSION_KINDS, self._adapt))
        self.add("user_object_id", "Their object id", fields.text("Empty for whoever signs in"))
        self.heading("Rarely changed")
        self.add("sdk_url", "Viewer script", fields.text("Microsoft's own"))
        self.add("viewer_form", "Viewer edition", fields.choice(_VIEWER_FORMS))
        self.add("authority", "Sign-in address", fields.text(on_change=self._adapt))
        self.add("graph_url", "Microsoft Graph", fields.text())
        self.fill(asdict(tenant))
        self.apply_locks(store.locks(), "w365")
        self._adapt()

    def tenant(self) -> Tenant:
        values = self.values()
        del values["secret"]
        for name in ("authority", "graph_url"):
            values[name] = values[name] or getattr(Tenant(), name)
        return Tenant(**values)

    def secret(self) -> str | None:
        typed: str | None = self["secret"]
        return typed if self.tenant().takes_secret else None

    def secrets(self) -> dict[Secret, str]:
        typed = self.secret()
        return {} if typed is None else {client_secret(self.tenant()): typed}

    def _adapt(self) -> None:
        tenant = self.tenant()
        if tenant.sign_in != self._method:
            self._method = tenant.sign_in
            self.fill({"secret": None})
        try:
            place = client_secret(tenant) if tenant.takes_secret else None
        except HandrailError:  # an address that is half typed
            place = None
        self.lock("secret", self._secret.point_at(place))
        direct, managed = tenant.transport == "direct", tenant.sign_in == "managed"
        # An agent user that is filled in takes effect, so it stays in sight.
        as_agent = tenant.takes_secret or managed or tenant.agent_app_id or tenant.agent_user
        self.reveal(
            client_id=tenant.sign_in != "cli",
            certificate=tenant.sign_in == "certificate",
            secret=tenant.takes_secret,
            agent_app_id=as_agent,
            agent_user=as_agent,
            pool=direct,
            session_kind=direct,
            user_object_id=direct and tenant.session_kind != "local",
            authority=tenant.sign_in != "cli",
        )
        self.set_example("client_id", "Empty for the machine's own" if managed else "Of the app registration")
        regional = "https://REGION.sessionmanagement.regional.cloudinferenceplatform.azure.com"
        self.set_example("url", regional if direct else "Microsoft's own")
