"""Each way of signing in to Microsoft Entra. It blocks and is slow to import, so `tokens` uses a thread."""

import json
import ssl
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import msal
import requests
import truststore
from azure import identity
from azure.core.credentials import TokenCredential
from azure.core.exceptions import AzureError, ServiceRequestError, ServiceResponseError
from azure.core.pipeline.transport import RequestsTransport
from requests.adapters import HTTPAdapter

from handrail.domain.errors import HandrailError, Unavailable
from handrail.proxies import proxy_for
from handrail.settings.model import Tenant

Actor = Literal["self", "agent", "agent user"]

_EXCHANGE_SCOPE = "api://AzureADTokenExchange/.default"
_SECONDS = 30
_INTERACTIVE = ("browser", "device-code")


class _Busy(Exception):
    """Entra answered with a passing fault."""


class _Adapter(HTTPAdapter):
    """The system's trust store and proxy, a time limit, and no redirect for a secret to follow."""

    def __init__(self) -> None:
        self._tls = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # its own, since urllib3 alters it
        super().__init__()

    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, **options, ssl_context=self._tls)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return super().proxy_manager_for(proxy, **options, ssl_context=self._tls)

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        options["timeout"] = _SECONDS
        options["proxies"] = {"https": proxy_for(urlsplit(request.url or "").hostname or "")}
        response = super().send(request, *args, **options)
        if response.is_redirect:
            raise HandrailError("The authority redirects elsewhere. Check its address in Settings.")
        if response.status_code == 429 or response.status_code >= 500:
            raise _Busy
        return response


def _is_passing(error: BaseException | None) -> bool:
    passing = (_Busy, ServiceRequestError, ServiceResponseError, requests.RequestException)
    return error is not None and (
        isinstance(error, passing) or _is_passing(error.__cause__ or error.__context__)
    )


class Entra:
    def __init__(self, tenant: Tenant, secret: str, prompt: Callable[[str], None]) -> None:
        self._tenant = tenant
        self._secret = secret
        self._prompt = prompt
        self._person: TokenCredential | None = None
        self._code_shown = False
        self._session = requests.Session()
        self._session.mount("https://", _Adapter())

    def token(self, actor: Actor, scope: str, *, forced: bool) -> tuple[str, float]:
        """A token and its expiry. If `forced`, the last one was rejected."""
        try:
            return self._own_token(scope, forced) if actor == "self" else self._agent_token(actor, scope)
        except (AzureError, OSError, ValueError, TypeError, RuntimeError, _Busy) as error:
            if _is_passing(error):
                raise Unavailable("Microsoft Entra cannot be reached, or is busy.") from None
            reason = str(error).strip().partition("\n")[0].removeprefix("Authentication failed: ")
            raise HandrailError(f"Sign-in failed: {reason[:400].strip()}") from None

    def _own_token(self, scope: str, forced: bool) -> tuple[str, float]:
        if self._tenant.sign_in not in _INTERACTIVE:
            return self._credential().get_token(scope)  # a new credential has no stale token to hand back
        # A person's credential is kept for its refresh token. A claims request makes it use that.
        self._person = self._person or self._credential()
        newer = {"access_token": {"nbf": {"essential": True, "value": str(int(time.time()))}}}
        try:
            return self._person.get_token(scope, claims=json.dumps(newer) if forced else None)
        finally:
            if self._code_shown:  # it is used or has expired, so take it down
                self._code_shown = False
                self._prompt("")

    def _credential(self) -> TokenCredential:
        tenant = self._tenant
        if tenant.sign_in == "cli":
            return identity.AzureCliCredential(tenant_id=tenant.tenant_id, process_timeout=_SECONDS)
        if tenant.sign_in == "managed":
            # With an agent user, the client id names the blueprint rather than the managed identity.
            named = None if tenant.agent_app_id else tenant.client_id or None
            return identity.ManagedIdentityCredential(client_id=named)
        self._require_app()
        options: dict[str, Any] = {
            "tenant_id": tenant.tenant_id,
            "client_id": tenant.client_id,
            "authority": tenant.authority,
            "disable_instance_discovery": True,
            "transport": RequestsTransport(session=self._session, session_owner=False),
            "retry_total": 0,
        }
        match tenant.sign_in:
            case "secret":
                return identity.ClientSecretCredential(client_secret=self._client_secret(), **options)
            case "certificate":
                return identity.CertificateCredential(
                    certificate_data=self._certificate(), password=self._secret or None, **options
                )
            case "browser":
                return identity.InteractiveBrowserCredential(**options)
            case "device-code":
                return identity.DeviceCodeCredential(prompt_callback=self._show_code, **options)

    def _show_code(self, address: str, code: str, _: datetime) -> None:
        self._code_shown = True
        self._prompt(f"To sign in, open {address} and enter the code {code}.")

    def _require_app(self) -> None:
        if not (self._tenant.tenant_id and self._tenant.client_id):
            raise HandrailError("Sign-in is not set up. Enter the tenant id and the client id in Settings.")

    def _client_secret(self) -> str:
        if not self._secret:
            raise HandrailError("Sign-in needs the client secret. Enter it in Settings.")
        return self._secret

    def _certificate(self) -> bytes:
        try:
            return Path(self._tenant.certificate).read_bytes()
        except OSError:
            raise HandrailError(
                f"The certificate file “{self._tenant.certificate}” cannot be read."
            ) from None

    def _agent_token(self, actor: Actor, scope: str) -> tuple[str, float]:
        """Blueprint, then agent, then agent user. azure-identity lacks these grants, so MSAL does them."""
        tenant = self._tenant
        self._require_app()
        if not (tenant.agent_app_id and tenant.agent_user):
            raise HandrailError("This needs an agent user. Enter it and the agent's app id in Settings.")
        blueprint = self._app(tenant.client_id, self._blueprint_proof())
        first, _ = _granted(
            blueprint.acquire_token_for_client([_EXCHANGE_SCOPE], fmi_path=tenant.agent_app_id)
        )
        agent = self._app(tenant.agent_app_id, {"client_assertion": lambda: first})
        if actor == "agent":
            return _granted(agent.acquire_token_for_client([scope]))
        second, _ = _granted(agent.acquire_token_for_client([_EXCHANGE_SCOPE]))
        user = {"username" if "@" in tenant.agent_user else "user_object_id": tenant.agent_user}
        return _granted(agent.acquire_token_by_user_federated_identity_credential([scope], second, **user))

    def _blueprint_proof(self) -> object:
        match self._tenant.sign_in:
            case "secret":
                return self._client_secret()
            case "certificate":
                content, password = self._certificate(), self._secret or None
                if b"-----BEGIN" not in content:
                    return {"private_key_pfx_path": self._tenant.certificate, "passphrase": password}
                pem = content.decode()
                return {"private_key": pem, "public_certificate": pem, "passphrase": password}
            case "managed":
                assertion, _ = self._own_token(_EXCHANGE_SCOPE, forced=False)
                return {"client_assertion": lambda: assertion}
        raise HandrailError("An agent user needs sign-in by client secret, certificate or managed identity.")

    def _app(self, client_id: str, proof: object) -> Any:
        return msal.ConfidentialClientApplication(
            client_id,
            client_credential=proof,
            authority=f"{self._tenant.authority.rstrip('/')}/{self._tenant.tenant_id}",
            instance_discovery=False,
            http_client=self._session,
        )


def _granted(result: dict[str, Any]) -> tuple[str, float]:
    if "access_token" not in result:
        raise ValueError(result.get("error_description") or result.get("error"))
    return result["access_token"], time.time() + int(result["expires_in"])
