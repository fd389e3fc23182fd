"""Reaching a site through the company's HTTP proxy."""

import asyncio
import base64
import re
from urllib.parse import unquote, urlsplit

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def open_tunnel(proxy: str, host: str, port: int) -> Streams:
    """Raises `OSError` unless the proxy connects."""
    parts = urlsplit(proxy)
    if parts.scheme != "http" or not parts.hostname or not re.fullmatch(r"[\w.:-]+", host, re.ASCII):
        raise ConnectionError("The proxy is not an HTTP proxy, or the host has no valid name.")
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if parts.username:
        account = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        lines.append(f"Proxy-Authorization: Basic {base64.b64encode(account.encode()).decode()}")
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port or 80)
    try:
        writer.write("\r\n".join((*lines, "", "")).encode())
        if not re.match(rb"HTTP/1\.[01] 2", await reader.readuntil(b"\r\n\r\n")):
            raise ConnectionError("The proxy refused.")
    except BaseException:
        writer.close()
        raise
    return reader, writer
