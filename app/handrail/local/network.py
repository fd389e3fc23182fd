"""What pages may reach. All of the browser's traffic passes through the relay here.

The browser knows only names, and a name can resolve to this machine. So the relay resolves each one
itself, checks the address, and connects to the very address that it checked. A company's proxy is
given the name instead, after the same check, since its own rules go by names.
"""

import asyncio
import contextlib
import ipaddress
import socket
from collections.abc import Mapping

from handrail.local.tunnel import Streams, open_tunnel
from handrail.proxies import proxy_for

Endpoint = tuple[str, int]

_CONNECT_SECONDS = 10
_SOCKS_NAME_REQUEST = b"\x05\x01\x00\x03"
_CONNECTED, _FORBIDDEN, _UNREACHABLE = (bytes([5, code, 0, 1, 0, 0, 0, 0, 0, 0]) for code in (0, 2, 4))


def is_local(host: str) -> bool:
    """Whether a host is plainly this machine or its link. Other names need resolving first."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback or address.is_unspecified or address.is_link_local:
        return True
    # Only an address of this machine can be bound. Nothing is sent.
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return False
    return True


class Network:
    def __init__(
        self,
        allowed_ports: frozenset[int],
        aliases: Mapping[str, int],
        proxies: Mapping[str, str] | None = None,
    ) -> None:
        """`aliases` gives the loopback port that serves each practice host."""
        self._allowed_ports = allowed_ports
        self._proxies = proxies
        self.aliases = aliases
        self.start_of: dict[str, Endpoint] = {}

    def permits(self, session_id: str, host: str, port: int) -> bool:
        """The half of the check that needs the session, which the relay cannot know."""
        if port in self._allowed_ports:
            return True
        start = self.start_of.get(session_id)
        return not is_local(host) or (start is not None and _names(start, host, port))

    async def relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serve one SOCKS5 connection, as far as Chromium uses that protocol."""
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, UnicodeError):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(b"\x05\x00")
            if await reader.readexactly(4) != _SOCKS_NAME_REQUEST:
                return
            host = (await reader.readexactly((await reader.readexactly(1))[0])).decode().strip("[]")
            port = int.from_bytes(await reader.readexactly(2))
            try:
                far = await self._connect(host, port)
            except (OSError, EOFError, ValueError, asyncio.LimitOverrunError):
                writer.write(_UNREACHABLE)
                return
            writer.write(_CONNECTED if far else _FORBIDDEN)
            if far:
                await asyncio.gather(_pipe(reader, far[1]), _pipe(far[0], writer))

    async def _connect(self, host: str, port: int) -> Streams | None:
        """None if the page may not reach it."""
        is_far = host not in self.aliases and not is_local(host)
        proxy = await asyncio.to_thread(proxy_for, host, self._proxies) if is_far else None
        try:
            endpoints = await self._resolve(host, port)
        except socket.gaierror:
            if not proxy:
                raise
            endpoints = [(host, port)]  # in many companies only the proxy can resolve outside names
        if not endpoints:
            return None
        if proxy and not is_local(endpoints[0][0]):
            return await asyncio.wait_for(open_tunnel(proxy, host, port), _CONNECT_SECONDS)
        for endpoint in endpoints:
            with contextlib.suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(*endpoint), _CONNECT_SECONDS)
        raise ConnectionError(host)

    async def _resolve(self, host: str, port: int) -> list[Endpoint]:
        if host in self.aliases:
            return [("127.0.0.1", self.aliases[host])] if port == 80 else []
        named = port in self._allowed_ports or any(_names(s, host, port) for s in self.start_of.values())
        name = "localhost" if host.endswith(".localhost") else host
        found = await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)
        addresses = sorted(dict.fromkeys(str(entry[4][0]) for entry in found), key=lambda one: ":" in one)
        return [(address, port) for address in addresses if named or not is_local(address)]


def _names(start: Endpoint, host: str, port: int) -> bool:
    return start[1] == port and (start[0] == host or (is_local(start[0]) and is_local(host)))


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()
