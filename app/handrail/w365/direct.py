"""The direct session API: REST checkout and checkin, and MCP at the computer's own address."""

import asyncio
import contextlib
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec

from handrail.domain.errors import ComputerGone, HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.urls import require_secure
from handrail.domain.value import prepared
from handrail.settings.model import Tenant
from handrail.w365.http import Http, NoConnection, Reply, TokenRefused
from handrail.w365.link import POOL_FULL, Place, as_uuid, evicted, pool_full, with_quick_retries
from handrail.w365.mcp import Mcp, Result, ToolInfo
from handrail.w365.tokens import Audience, Tokens

_CHECKOUT_SECONDS = 45
_GONE = re.compile(r"evict|releas|not checked out|session (not found|expired)", re.IGNORECASE)
_UNTRUSTED = re.compile(r"trust", re.IGNORECASE)


class _Checkout(msgspec.Struct, rename="camel"):
    session_id: str | None = None
    computer_url: str | None = None


class _Status(msgspec.Struct):
    status: str


def computer_id(computer_url: str) -> str:
    return urlsplit(computer_url).path.rstrip("/").rpartition("/")[2]


def device_url(computer_url: str, endpoint: str = "") -> str:
    """`computerUrl` comes with or without its query. Either way, the result has one `api-version`."""
    parts = urlsplit(computer_url)
    query = urlencode({"api-version": "1.0"} | dict(parse_qsl(parts.query)))
    return parts._replace(path=parts.path.rstrip("/") + endpoint, query=query).geturl()


class Direct:
    _mcp: Mcp
    _place: Place

    def __init__(self, tenant: Tenant, tokens: Tokens) -> None:
        self._tenant = tenant
        self._tokens = tokens
        # Handrail's own computer. Once it cannot be reached, it has stopped for good.
        self._local = tenant.pool == tenant.session_kind == "local"
        self._http = Http(tokens, Audience.SESSIONS, "the local computer" if self._local else "Windows 365")
        self._app = tenant.client_id
        self._proven = False
        self._request: asyncio.Task[Reply] | None = None
        self._may_hold: bool | None = None  # unknown until this process tries a checkout

    async def reserve(self, key: str) -> Place:
        self._may_hold = bool(self._may_hold)
        if not self._tenant.pool:
            raise HandrailError("No pool is chosen. Enter the pool id in Settings.")
        url = self._session_url(f"pools/{quote(self._tenant.pool, safe='')}/sessions")
        await self._finish_request()
        return await with_quick_retries(lambda: self._check_out(url, as_uuid(key)))

    async def _finish_request(self) -> None:
        if self._request:
            with contextlib.suppress(HandrailError):
                await asyncio.shield(self._request)

    def _session_url(self, path: str) -> str:
        if not self._tenant.url:
            raise HandrailError("Windows 365 is not set up. Enter the session API's address in Settings.")
        parts = urlsplit(require_secure(self._tenant.url, "The address of Windows 365"))
        # Graph's `poolUrl` may be pasted as it is.
        base = re.sub(r"(/api/pools/[^/]+)?/sessions$", "", parts.path.rstrip("/"))
        return parts._replace(path=f"{base}/api/{path}", query="api-version=2.0").geturl()

    async def _kind_headers(self) -> dict[str, str]:
        tenant = self._tenant
        claims = (await self._tokens.get(Audience.SESSIONS)).claims()
        self._app = claims.app or self._app
        if tenant.session_kind == "local":
            return {}
        if tenant.session_kind == "human":
            user = tenant.user_object_id or claims.oid
            return {"user-object-id": user} if user else {}
        agent = await self._tokens.get(Audience.AGENT)
        user = tenant.user_object_id or tenant.agent_user
        if not user or "@" in user:
            user = (await self._tokens.get(Audience.VIEWER)).claims().oid  # the agent user's own token
        if not user:
            raise HandrailError("An agentic session needs the agent user's object id. Enter it in Settings.")
        return {"user-object-id": user, "x-ms-authorization-auxiliary": agent.value}

    async def _post(self, url: str, headers: dict[str, str]) -> Reply:
        try:
            reply = await self._http.request(
                "POST", url, headers=headers, repeatable=False, seconds=_CHECKOUT_SECONDS
            )
        except OutcomeUnknown as error:
            self._may_hold = True
            raise Unavailable(str(error)) from None
        self._may_hold = self._may_hold or reply.status not in (400, 401, 403, 404, 429)
        return reply

    async def _check_out(self, url: str, session_id: str) -> Place:
        headers = {"x-ms-sessionId": session_id} | await self._kind_headers()
        self._request = asyncio.create_task(self._post(url, headers))
        reply = await asyncio.shield(self._request)
        if reply.ok:
            try:
                found = msgspec.json.decode(reply.body, type=prepared(_Checkout))
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                raise HandrailError(
                    "That address does not answer as Windows 365 does. Check it in Settings."
                ) from None
            if not found.computer_url:
                raise Unavailable("Windows 365 is still assigning a Cloud PC.")
            return Place(found.session_id or session_id, found.computer_url)
        if reply.status == 429 or (reply.status != 401 and POOL_FULL.search(reply.text)):
            raise pool_full(reply.retry_after)
        if reply.status == 409:
            await self._delete(session_id)
            raise Unavailable("Windows 365 is still clearing an earlier attempt at this session.")
        if reply.status == 404:
            raise HandrailError(
                f"Windows 365 has no pool “{self._tenant.pool}” at this address. Check both in Settings."
            )
        if reply.status == 400 and self._tenant.session_kind == "human" and "user-object-id" not in headers:
            raise HandrailError(
                "Windows 365 refused the checkout. Check the pool id and the user's object id in Settings."
            )
        raise self._refusal(reply, "checkout")

    def _refusal(self, reply: Reply, what: str) -> HandrailError:
        if reply.status == 401:
            return TokenRefused()
        if reply.status == 403:
            return self._untrusted()
        if reply.status >= 500 or reply.status in (408, 429):
            return Unavailable(f"Windows 365 had a fault at {what} (HTTP {reply.status}).", reply.retry_after)
        said = " ".join(reply.text.split())[:300]
        return HandrailError(f"Windows 365 refused the {what} (HTTP {reply.status}). {said}".strip())

    def _untrusted(self) -> HandrailError:
        app = f"the app id {self._app}" if self._app else "the id of the app that this token was issued to"
        return HandrailError(
            f"Windows 365 does not trust this app yet. Ask Microsoft to add {app} to the trusted callers "
            f"(trustedApps) of the pool {self._tenant.pool}. The change takes up to a minute to apply."
        )

    def use(self, place: Place, *, proven: bool) -> None:
        url = require_secure(place.computer_url, "The address that Windows 365 gave for the Cloud PC")
        if self._local and urlsplit(url).netloc != urlsplit(self._tenant.url).netloc:
            raise _stopped()
        self._place, self._proven = place, proven
        self._mcp = Mcp(self._http, device_url(url, "/mcp"), self._device_headers(), self._explain)

    def _device_headers(self) -> dict[str, str]:
        return {"x-ms-computerId": computer_id(self._place.computer_url)}

    def _explain(self, reply: Reply) -> HandrailError | None:
        """Eviction and an untrusted caller are both 403. A computer that has answered did trust this one."""
        if reply.status not in (403, 404, 410):
            return None
        if reply.status == 403 and _UNTRUSTED.search(reply.text):
            return self._untrusted()
        if self._proven or reply.status == 410 or _GONE.search(reply.text):
            return _stopped() if self._local else evicted()
        if reply.status == 403:
            return self._untrusted()
        return HandrailError("Windows 365 does not know the address that it gave for the Cloud PC.")

    @contextlib.contextmanager
    def _on_device(self) -> Iterator[None]:
        try:
            yield
        except NoConnection:
            if self._local:
                raise _stopped() from None
            raise
        self._proven = True

    async def state(self) -> str:
        url = device_url(self._place.computer_url, "/status")
        with self._on_device():
            reply = await self._http.request("GET", url, headers=self._device_headers(), repeatable=True)
            self._mcp.require_ok(reply, repeatable=True)
        try:
            return msgspec.json.decode(reply.body, type=prepared(_Status)).status
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Unavailable("The computer's status could not be read.") from None

    async def tools(self) -> dict[str, ToolInfo]:
        with self._on_device():
            return await self._mcp.tools({})

    async def call(self, name: str, arguments: dict[str, Any], *, repeatable: bool, seconds: float) -> Result:
        with self._on_device():
            return await self._mcp.call(name, arguments, repeatable=repeatable, seconds=seconds)

    async def release(self, key: str, session_id: str | None) -> None:
        await self._finish_request()  # a checkin that overtook its checkout would leave the PC held
        if session_id or self._may_hold is not False:
            await with_quick_retries(lambda: self._delete(session_id or as_uuid(key)))
        elif self._request:  # all were refused here, so this is only for an earlier process's attempt
            with contextlib.suppress(HandrailError):
                await self._delete(as_uuid(key))

    async def _delete(self, session_id: str) -> None:
        url = self._session_url(f"sessions/{quote(session_id, safe='')}")
        headers = {"x-ms-sessionId": session_id}
        try:
            reply = await self._http.request("DELETE", url, headers=headers, repeatable=True)
        except NoConnection:
            if self._local:
                return
            raise
        if not reply.ok and reply.status not in (404, 410):
            raise self._refusal(reply, "checkin")

    async def close(self, *, leased: bool) -> None:
        if self._request:  # the key finds whatever it reserves
            self._request.cancel()
            await asyncio.gather(self._request, return_exceptions=True)
            self._request, self._may_hold = None, None
        await self._http.close()


def _stopped() -> ComputerGone:
    return ComputerGone("The local computer has stopped, and its pages are closed.")
