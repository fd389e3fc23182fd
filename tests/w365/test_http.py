import asyncio
import time
from email.utils import formatdate

import httpx
import pytest
from aiohttp import web

from handrail.domain.errors import HandrailError, OutcomeUnknown, Unavailable
from handrail.w365 import http
from handrail.w365.mcp import Mcp
from handrail.w365.tokens import Audience, FixedToken
from tests.servers.entra import EntraServer
from tests.servers.loopback import Loopback

TOKEN = "a-long-enough-token"


class Scripted(Loopback):
    def __init__(self, handler):
        self.handler = handler
        self.seen = []
        self.violations = []

    def routes(self):
        return [web.route("*", "/{path:.*}", self._handle)]

    async def _handle(self, request):
        self.seen.append(request.path)
        return await self.handler(request)


@pytest.fixture
def client(closing):
    return closing(http.Http(FixedToken(TOKEN), Audience.SESSIONS, "the service"))


async def redirect(request):
    return web.Response(status=307, headers={"Location": "/other"}, text=request.headers["Authorization"])


async def test_no_redirect_is_followed_and_no_token_quoted(serve, client):
    server = serve(Scripted(redirect))
    reply = await client.request("GET", server.url, repeatable=True)
    assert (reply.status, reply.text, server.seen) == (307, "Bearer ...", ["/"])


async def test_a_proxy_is_used_but_never_for_loopback(serve, client, monkeypatch):
    server, asked = serve(Scripted(redirect)), []

    async def proxy(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(proxy, "127.0.0.1") as listening:
        address = f"http://127.0.0.1:{listening.sockets[0].getsockname()[1]}"
        for name in ("https_proxy", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, address)
        monkeypatch.setenv("no_proxy", "")
        await client.request("GET", server.url, repeatable=True)
        assert not asked
        monkeypatch.setattr("handrail.proxies.is_loopback", lambda _: False)
        with pytest.raises(Unavailable):
            await client.request(
                "POST", server.url.replace("http://127.0.0.1", "https://localhost"), repeatable=False
            )
    assert asked[0].startswith(b"CONNECT localhost:")
    assert TOKEN.encode() not in asked[0]


async def test_an_untrusted_certificate_gets_no_token(tmp_path, client):
    with EntraServer(tmp_path) as server, pytest.raises(Unavailable, match="certificate is not trusted"):
        await client.request("POST", server.url, repeatable=False)


async def test_an_endless_reply_is_cut_off(serve, client, monkeypatch):
    async def endless(request):
        await (response := web.StreamResponse()).prepare(request)
        while not request.transport.is_closing():
            await response.write(bytes(2**16))
            await asyncio.sleep(0.001)
        return response

    monkeypatch.setattr(http, "REPLY_BYTES", 2**20)
    server = serve(Scripted(endless))
    for repeatable, kind in ((True, HandrailError), (False, OutcomeUnknown)):
        with pytest.raises(kind, match="larger than 1 MB"):
            await client.request("GET", server.url, repeatable=repeatable)


async def test_an_answer_is_read_from_a_stream_that_trickles_and_stays_open(serve, client):
    async def trickle(request):
        message = await request.json()
        if "id" not in message:
            return web.Response(text="not JSON")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        events = (
            b'id: 1\ndata:\n\ndata: {"id": %d, "method": "ping"}\n\n' % message["id"]
            + b'data: {"id": %d,\r\ndata: "result": {"content": [{"type": "text",\n' % message["id"]
            + 'data: "text": "CorrelationId: 1\\n[\\"é\\"] more"}]}}\r\n\r\n'.encode()
        )
        for start in range(0, len(events), 7):
            await response.write(events[start : start + 7])
            await asyncio.sleep(0.001)
        return await asyncio.Event().wait()

    mcp = Mcp(client, serve(Scripted(trickle)).url, {}, lambda _: None)
    assert (await mcp.call("list_windows", {}, repeatable=True)).json() == ["é"]


def test_retry_after_is_seconds_or_a_date():
    def wait(value):
        return http.Reply(429, httpx.Headers({"Retry-After": value}), b"").retry_after

    assert [wait("12"), wait("soon"), wait(""), wait(formatdate(0, usegmt=True))] == [12, None, None, 0]
    assert 500 < wait(formatdate(time.time() + 600, usegmt=True)) <= 600
