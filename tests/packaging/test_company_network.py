"""The model's client and the local browser behind a proxy. No name here is ever looked up."""

import asyncio
import socket
import sys
import urllib.request

import pytest

from handrail.agent import providers
from handrail.agent.probe import probe
from handrail.domain.errors import HandrailError, Unavailable
from handrail.local.network import Network
from handrail.proxies import proxy_for
from handrail.settings.model import Profile, Tenant
from handrail.w365 import http
from handrail.w365.entra import Entra
from tests.servers.entra import EntraServer


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Only this machine and `inside.example` resolve."""
    resolve = socket.getaddrinfo

    def lookup(host, *more, **options):
        if host not in ("127.0.0.1", b"127.0.0.1", "inside.example"):
            raise socket.gaierror
        return resolve("127.0.0.1", *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)


@pytest.fixture
async def proxy():
    """Lets `shop.example` through, to a site that only greets. Gives its address and what it was asked."""
    asked = []

    async def answer(reader, writer):
        asked.append((await reader.readuntil(b"\r\n\r\n")).decode())
        allowed = asked[-1].startswith("CONNECT shop.example:")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\nhello" if allowed else b"HTTP/1.1 403 Forbidden\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", asked


async def browse(proxies, host):
    """The relay's verdict, and what the site said."""
    async with await asyncio.start_server(Network(frozenset(), {}, proxies).relay, "127.0.0.1") as relay:
        reader, writer = await asyncio.open_connection(*relay.sockets[0].getsockname())
        writer.write(b"\x05\x01\x00\x05\x01\x00\x03" + bytes([len(host)]) + host.encode() + (443).to_bytes(2))
        reply = await reader.read(2) + await reader.read()
        writer.close()
    return {0: "connected", 2: "forbidden", 4: "unreachable"}[reply[3]], reply[12:]


async def test_the_browser_signs_in_to_the_proxy_and_lets_it_resolve_the_name(proxy):
    address, asked = proxy
    assert await browse({"https": f"http://ops:p%40ss@{address}"}, "shop.example") == ("connected", b"hello")
    assert "Proxy-Authorization: Basic b3BzOnBAc3M=" in asked[0]


@pytest.mark.parametrize(
    ("host", "verdict", "requests"),
    [
        ("blocked.example", "unreachable", 1),
        ("exception.example", "unreachable", 0),
        ("shop.example:1 HTTP/1.1\r\nX: y", "unreachable", 0),
        ("inside.example", "forbidden", 0),
        ("127.0.0.1", "forbidden", 0),
    ],
)
async def test_a_proxy_opens_nothing_that_was_closed(proxy, host, verdict, requests):
    address, asked = proxy
    assert await browse({"https": address, "no": "exception.example"}, host) == (verdict, b"")
    assert len(asked) == requests


async def test_the_model_is_reached_through_the_proxy_which_never_sees_the_key(proxy, monkeypatch):
    address, asked = proxy
    monkeypatch.setenv("https_proxy", address)
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(HandrailError):
        await probe(Profile(model="any", endpoint="https://model.example/v1"), "the-key", None)
    assert asked[0].startswith("CONNECT model.example:443") and "the-key" not in asked[0]


async def test_sign_in_takes_the_proxy_that_the_system_gives_for_its_host(proxy, monkeypatch):
    address, asked = proxy
    monkeypatch.setattr(urllib.request, "getproxies_environment", dict)
    monkeypatch.setattr("handrail.proxies._systems_proxy", {"login.example": address}.get)
    tenant = Tenant(authority="https://login.example", tenant_id="t", client_id="c", sign_in="secret")
    with pytest.raises(Unavailable):
        await asyncio.to_thread(Entra(tenant, "the-secret", print).token, "self", "scope", forced=False)
    assert asked[0].startswith("CONNECT login.example:443")


def test_the_systems_proxy_and_its_exceptions_hold_where_the_environment_names_none(monkeypatch):
    monkeypatch.setattr(urllib.request, "getproxies_environment", dict)
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": "proxy.example:8080"})
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == "intranet.example")
    found = [proxy_for(host, {}) for host in ("shop.example", "intranet.example", "localhost")]
    assert found == ["http://proxy.example:8080", None, None]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux takes a trusted root from a file")
@pytest.mark.parametrize(
    ("trust", "client"),
    [
        (http._tls_context, lambda _: http.client("127.0.0.1")),
        (providers._trust, lambda url: providers._sdk_options(url, {})["http_client"]),
    ],
)
async def test_the_companys_authority_is_trusted_only_if_the_system_trusts_it(
    trust, client, tmp_path, monkeypatch, request
):
    request.addfinalizer(trust.cache_clear)
    with EntraServer(tmp_path) as server:
        async with client(server.url) as before:
            with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
                await before.get(server.url)
        monkeypatch.setenv("SSL_CERT_FILE", server.authority_file)  # where OpenSSL finds the system's store
        trust.cache_clear()
        async with client(server.url) as after:
            assert (await after.get(server.url)).status_code == 404
