"""Bearer tokens: ready ones, and those from Microsoft Entra. They are kept in memory only."""

import asyncio
import base64
import enum
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Protocol, Self

import msgspec

from handrail.domain.errors import HandrailError, Unavailable
from handrail.domain.value import Value, prepared
from handrail.settings.model import Tenant

if TYPE_CHECKING:
    from azure.core.credentials import AccessToken

    from handrail.w365.entra import Actor, Entra

RENEW_SECONDS = 300  # before expiry
_SESSIONS_SCOPE = "90ecec28-f5a6-42b3-9bde-dae1ca98f8b5/.default"


class Audience(enum.Enum):
    SESSIONS = enum.auto()
    AGENT = enum.auto()  # the agent identity's own, for an agentic checkout
    GATEWAY = enum.auto()
    VIEWER = enum.auto()
    GRAPH = enum.auto()


class Claims(Value, frozen=True):
    """What a token says of itself. Only the service can tell whether it is true."""

    oid: str = ""
    appid: str = ""
    azp: str = ""
    upn: str = ""
    preferred_username: str = ""
    unique_name: str = ""
    exp: float | None = None

    @property
    def app(self) -> str:
        return self.appid or self.azp

    @property
    def person(self) -> str | None:
        return self.upn or self.preferred_username or self.unique_name or None


class Token(Value, frozen=True):
    value: str
    expires_at: float | None = None

    def __repr__(self) -> str:
        return "Token(…)"

    def claims(self) -> Claims:
        """Empty if the token is not a JWT."""
        try:
            return msgspec.json.decode(
                base64.urlsafe_b64decode(self.value.split(".")[1] + "=="), type=prepared(Claims)
            )
        except (IndexError, ValueError, msgspec.DecodeError):
            return Claims()


class Tokens(Protocol):
    """Safe to share between event loops."""

    async def get(self, audience: Audience, *, rejected: Token | None = None) -> Token:
        """A current token; a new one, if possible, when the service has `rejected` the last."""

    def identity(self) -> str | None:
        """The signed-in person's name, once known."""


class FixedToken:
    """One ready token, for every audience."""

    def __init__(self, token: str) -> None:
        value = token.strip().removeprefix("Bearer ")
        self._token = Token(value, Token(value).claims().exp)

    async def get(self, audience: Audience, *, rejected: Token | None = None) -> Token:
        if not re.fullmatch(r"[!-~]+", self._token.value):
            raise HandrailError("The ready token is empty or holds characters that no token has.")
        return self._token

    def identity(self) -> str | None:
        return self._token.claims().person


class _SignIn:
    """Caches Entra's tokens. Callers who want the same one share one request for it."""

    def __init__(self, tenant: Tenant, secret: str, prompt: Callable[[str], None]) -> None:
        self._tenant = tenant
        self._secret = secret
        self._prompt = prompt
        self._entra: Entra | None = None
        self._person: str | None = None
        self._held: dict[tuple[Actor, str], tuple[Token, float]] = {}  # each with its time to renew
        self._wanted: dict[tuple[Actor, str], Future[Token]] = {}
        self._books = threading.Lock()
        self._one_at_a_time = threading.Lock()

    def identity(self) -> str | None:
        return self._person

    async def get(self, audience: Audience, *, rejected: Token | None = None) -> Token:
        user: Actor = "agent user" if self._tenant.agent_app_id else "self"
        requests: dict[Audience, tuple[Actor, str]] = {
            Audience.SESSIONS: ("self", _SESSIONS_SCOPE),
            Audience.AGENT: ("agent", _SESSIONS_SCOPE),
            Audience.GATEWAY: (user, "da81128c-e5b5-4f9e-8d89-50d906f107c5/.default"),
            Audience.VIEWER: (user, _SESSIONS_SCOPE),
            Audience.GRAPH: ("self", "https://graph.microsoft.com/.default"),
        }
        return await self.token(requests[audience], rejected)

    async def token(self, request: "tuple[Actor, str]", rejected: Token | None = None) -> Token:
        with self._books:
            held, renew_at = self._held.get(request, (None, 0.0))
            usable = held if held != rejected else None
            if usable and time.time() < renew_at:
                return usable
            wanted = self._wanted.get(request)
            if wanted is None:
                wanted = self._wanted[request] = Future()
                wanted.set_running_or_notify_cancel()  # so one caller's cancellation spares the others
                # A daemon, since a sign-in that nobody finishes must not hold up quitting.
                work = (request, rejected is not None, wanted)
                threading.Thread(target=self._fetch, args=work, name="sign-in", daemon=True).start()
        try:
            return await asyncio.wrap_future(wanted)
        except Unavailable:
            if usable and time.time() < (usable.expires_at or 0):
                return usable
            raise

    def _fetch(self, request: "tuple[Actor, str]", forced: bool, wanted: Future[Token]) -> None:
        try:
            with self._one_at_a_time:
                from handrail.w365.entra import Entra

                self._entra = self._entra or Entra(self._tenant, self._secret, self._prompt)
                value, expires_at = self._entra.token(*request, forced=forced)
        except Exception as error:
            with self._books:
                del self._wanted[request]
            wanted.set_exception(error)
            return
        token = Token(value, expires_at)
        with self._books:
            del self._wanted[request]
            self._held[request] = (token, expires_at - min(RENEW_SECONDS, (expires_at - time.time()) / 2))
            if request[0] == "self":
                self._person = token.claims().person or self._person
        wanted.set_result(token)


def sign_in(
    tenant: Tenant, *, secret: str = "", ready_token: str = "", prompt: Callable[[str], None]
) -> Tokens:
    """Nothing is asked of Entra until a token is needed. `prompt` is called on another thread.

    `secret` is the client secret, or the certificate's password.
    """
    return FixedToken(ready_token) if ready_token else _SignIn(tenant, secret, prompt)


class AzureCredential:
    """A sign-in in the form of the Azure SDKs' `AsyncTokenCredential`."""

    def __init__(self, signed_in: _SignIn) -> None:
        self._signed_in = signed_in

    async def get_token(self, *scopes: str, **_: Any) -> "AccessToken":
        token = await self._signed_in.token(("self", scopes[0]))
        from azure.core.credentials import AccessToken

        return AccessToken(token.value, int(token.expires_at or 0))

    async def close(self) -> None:
        """It holds no connection, so sessions can share it and each may close it."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def azure_credential(tenant: Tenant, secret: str, prompt: Callable[[str], None]) -> AzureCredential:
    """For Foundry and Azure OpenAI: the tenant's way of signing in, or the Azure CLI's if none is set up."""
    if not tenant.client_id and tenant.sign_in != "managed":
        tenant = msgspec.structs.replace(tenant, sign_in="cli")
    return AzureCredential(_SignIn(tenant, secret, prompt))
