"""Which proxy a connection goes through. Every client asks here, so that they all agree."""

import re
import sys
import urllib.request
from collections.abc import Mapping

from handrail.domain.urls import is_loopback
from handrail.proxy_scripts import scripted_proxies

UNUSABLE_PROXY = "This machine's proxy setting cannot be used. Name an HTTP proxy."


def proxy_for(host: str, named: Mapping[str, str] | None = None) -> str | None:
    """The environment's proxy, else the system's. It may fetch a script, so call it off the event loop.

    `named` stands in for the environment's, in a process that was started without them.
    """
    if is_loopback(host):
        return None
    if named := named or urllib.request.getproxies_environment():
        is_exception = urllib.request.proxy_bypass_environment(host, named)  # type: ignore[attr-defined]
        proxy = None if is_exception else _for_https(named)
    else:
        proxy = _systems_proxy(host)
    if not proxy:
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _systems_proxy(host: str) -> str | None:
    if sys.platform == "win32" and (proxies := scripted_proxies(host)) is not None:
        return re.split(r"[;\s]", proxies.strip())[0]
    proxy = _for_https(urllib.request.getproxies())
    return None if proxy and urllib.request.proxy_bypass(host) else proxy


def _for_https(proxies: Mapping[str, str]) -> str | None:
    return proxies.get("https") or proxies.get("all")
