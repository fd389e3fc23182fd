"""Which proxy a connection goes through. Every client asks here, so that they all agree."""

import urllib.request
from collections.abc import Mapping

from handrail.domain.urls import is_loopback

UNUSABLE_PROXY = "This machine's proxy setting cannot be used. Name an HTTP proxy."


def proxy_for(host: str, named: Mapping[str, str] | None = None) -> str | None:
    """The environment's proxy, else the system's, unless the host is among that one's exceptions.

    `named` stands in for the environment's, in a process that was started without them.
    """
    proxies = named or urllib.request.getproxies()
    proxy = proxies.get("https") or proxies.get("all")
    if not proxy or is_loopback(host):
        return None
    if named and urllib.request.proxy_bypass_environment(host, named):  # type: ignore[attr-defined]
        return None
    if not named and urllib.request.proxy_bypass(host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
