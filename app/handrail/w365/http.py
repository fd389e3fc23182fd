"""The one way out to Microsoft's services, and so the one place where a token is sent."""

import asyncio
import functools
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime

import httpx
import msgspec
import truststore

from handrail.domain import limits
from handrail.domain.errors import HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.urls import require_secure
from handrail.proxies import UNUSABLE_PROXY, proxy_for
from handrail.w365.tokens import Audience, Token, Tokens

CONNECT_SECONDS = 10.0
# Below any usual server's idle limit: input sent as the server hangs up would have an unknown outcome.
KEEP_ALIVE_SECONDS = 4.0
REPLY_BYTES = limits.FRAME_BYTES * 3 // 2  # the largest frame in base64, and its envelope
_SHORTEST_TOKEN = 8
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)

BodyReader = Callable[[httpx.Response, AsyncIterator[bytes]], Awaitable[bytes]]


class NoConnection(Unavailable):
    """No connection was made, so nothing was sent."""


class TokenRefused(Unavailable):
    """A 401, even after renewal."""

    def __init__(self) -> None:
        super().__init__(
            "Windows 365 did not accept the token. It is wrong, has expired or is for another service."
        )


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        """The start of the body, which is enough to tell why a request was refused."""
        return self.body[:4096].decode(errors="replace")

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks to be left alone for."""
        asked = self.headers.get("retry-after", "")
        try:
            return float(asked) if asked.isdecimal() else max(0, _timestamp(asked) - time.time())
        except ValueError:
            return None


def _timestamp(http_date: str) -> float:
    return parsedate_to_datetime(http_date).timestamp()


def lost(repeatable: bool, sentence: str) -> HandrailError:
    """The error for a request that may have been carried out."""
    return Unavailable(sentence) if repeatable else OutcomeUnknown(sentence)


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """Trusts what the operating system trusts, a company's own authorities included."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def client(host: str) -> httpx.AsyncClient:
    """A client for one host. It follows no redirect."""
    try:
        return httpx.AsyncClient(
            verify=_tls_context(),
            proxy=proxy_for(host),
            trust_env=False,
            limits=httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS),
        )
    except (ValueError, ImportError, httpx.InvalidURL):
        raise HandrailError(UNUSABLE_PROXY) from None


async def whole_body(_: httpx.Response, chunks: AsyncIterator[bytes]) -> bytes:
    return b"".join([chunk async for chunk in chunks])


async def _bounded(response: httpx.Response, too_large: HandrailError) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        size += len(chunk)
        if size > REPLY_BYTES:
            raise too_large
        yield chunk


class Http:
    """Bearer requests to one service, which errors call by the name `service`."""

    def __init__(self, tokens: Tokens, audience: Audience, service: str) -> None:
        self._tokens = tokens
        self._audience = audience
        self._service = service
        self._clients: dict[str, httpx.AsyncClient] = {}

    async def request(
        self,
        method: str,
        url: str,
        *,
        repeatable: bool,
        json: object = None,
        headers: Mapping[str, str] | None = None,
        seconds: float = 35,
        read: BodyReader = whole_body,
    ) -> Reply:
        """Return the reply, whatever its status. After a 401, the token is renewed and tried once.

        With no reply it raises `Unavailable`, or `OutcomeUnknown` if the request may have arrived and is
        not `repeatable`.
        """
        require_secure(url, f"The address of {self._service}")
        try:
            body = None if json is None else msgspec.json.encode(json)
        except UnicodeError:
            raise HandrailError("The text holds a broken character, so it was not sent.") from None
        fields = {**({"Content-Type": "application/json"} if body else {}), **(headers or {})}

        async def send(token: Token) -> Reply:
            signed = {**fields, "Authorization": f"Bearer {token.value}"}
            reply = await self._send(method, url, signed, body, seconds, read, repeatable)
            if reply.ok or len(token.value) < _SHORTEST_TOKEN:
                return reply
            # A refusal is quoted to the reviewer, and may itself quote the token.
            return replace(reply, body=reply.body.replace(token.value.encode(), b"..."))

        token = await self._tokens.get(self._audience)
        reply = await send(token)
        if reply.status == 401:
            return await send(await self._tokens.get(self._audience, rejected=token))
        return reply

    async def _send(
        self,
        method: str,
        url: str,
        headers: dict[str, str],
        body: bytes | None,
        seconds: float,
        read: BodyReader,
        repeatable: bool,
    ) -> Reply:
        too_large = (HandrailError if repeatable else OutcomeUnknown)(
            f"The reply from {self._service} is larger than {REPLY_BYTES // 2**20} MB."
        )
        waits = httpx.Timeout(seconds, connect=CONNECT_SECONDS)
        # httpx's own messages can quote headers, so none of them is passed on.
        try:
            host = httpx.URL(url).host
            if host not in self._clients:
                # Another request may get there first. The spare client has no connection to close.
                self._clients.setdefault(host, await asyncio.to_thread(client, host))
            exchange = self._clients[host].stream(method, url, content=body, headers=headers, timeout=waits)
            async with asyncio.timeout(seconds + CONNECT_SECONDS), exchange as response:
                content = await read(response, _bounded(response, too_large))
                return Reply(response.status_code, response.headers, content)
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
            raise HandrailError(
                f"An address or id for {self._service} holds a character that cannot be sent."
            ) from None
        except _NEVER_SENT as error:
            untrusted = "certificate" in str(error).lower()
            advice = "Its certificate is not trusted." if untrusted else "Check the address and the network."
            raise NoConnection(f"Handrail cannot reach {self._service} at {host}. {advice}") from None
        except (TimeoutError, httpx.TimeoutException):
            raise lost(
                repeatable, f"No answer came from {self._service} within {seconds:.0f} seconds."
            ) from None
        except (httpx.HTTPError, OSError):
            raise lost(repeatable, f"The connection to {self._service} broke before it answered.") from None

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()
