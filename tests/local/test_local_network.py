import asyncio
import socket

import pytest

from handrail.local.network import Network, is_local
from tests.local.driver import ToolFailed
from tests.local.pages import PageServer

REFUSAL = "This computer opens web addresses only, and none on your own machine."


@pytest.fixture
def private():
    with PageServer() as server:
        yield server


def test_pages_reach_only_the_local_ports_that_were_named(show, site, allowed_site, private):
    port, allowed = private.server_port, allowed_site.add("")
    targets = [f"http://{host}:{port}/" for host in ("127.0.0.1", "localhost", "a.localhost", "2130706433")]
    targets.append(site.add("", {"Location": targets[0]}))
    computer = show(
        f"<img src='{targets[0]}'><iframe src='{targets[0]}'></iframe><script>"
        f"const socket = new Promise((_, no) => new WebSocket('ws://127.0.0.1:{port}').onerror = no);"
        f"Promise.allSettled([socket, ...{[*targets, allowed]}.map(url => fetch(url, {{mode: 'no-cors'}}))])"
        ".then(all => document.title = all.map(one => +(one.status == 'fulfilled')).join(''))</script>"
    )
    computer.find("0000001", "Document")
    with pytest.raises(ToolFailed, match="on this machine"):
        computer.open(targets[0])
    assert private.requests == []


def test_one_sessions_start_url_opens_nothing_for_another(check_out, site, private):
    check_out().open(private.add("Mine"))
    other = check_out()
    other.open(site.add(f"<img src='{private.add('')}' onerror='document.title = `Blocked`'>"))
    other.find("Blocked", "Document")
    assert "/1" not in private.requests


@pytest.mark.parametrize("form", ["{uri}", "{path}", "view-source:{uri}"])
def test_files_cannot_be_opened(computer, tmp_path, form):
    (note := tmp_path / "note.txt").write_text("private")
    text = form.format(uri=note.as_uri(), path=note)
    with pytest.raises(ToolFailed, match="http"):
        computer.open(text)
    computer.press("ctrl", "l")
    computer.call("type_text", text=text)
    computer.press("enter")
    computer.find(REFUSAL)
    assert computer.call("browser_get_url") == "http://practice.example/"


@pytest.mark.parametrize(
    ("start", "allowed", "reached"),
    [
        (None, False, False),
        ("other.example", False, False),
        ("inside.example", False, True),
        (None, True, True),
    ],
)
async def test_a_name_that_resolves_to_this_machine_must_be_named(
    monkeypatch, private, start, allowed, reached
):
    port, resolve = private.server_port, socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *more, **options: resolve("127.0.0.1", *more, **options)
    )
    network = Network(frozenset([port] if allowed else []), {})
    if start:
        network.start_of["session"] = start, port
    async with await asyncio.start_server(network.relay, "127.0.0.1", 0) as relay:
        reader, writer = await asyncio.open_connection(*relay.sockets[0].getsockname())
        writer.write(b"\x05\x01\x00\x05\x01\x00\x03\x0einside.example" + port.to_bytes(2))
        verdict = (await reader.readexactly(12))[3]
        if verdict == 0:
            writer.write(b"GET / HTTP/1.0\r\n\r\n")
            await reader.read()
        writer.close()
    assert (verdict == 0, bool(private.requests)) == (reached, reached)


def test_which_hosts_are_this_machine():
    assert all(
        map(
            is_local,
            ("localhost", "localhost.", "a.localhost", "127.8.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0"),
        )
    )
    assert not any(map(is_local, ("contoso.example", "localhost.example", "notlocalhost", "192.0.2.1")))
