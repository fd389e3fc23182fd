"""Which addresses Handrail accepts."""

import ipaddress
from urllib.parse import urlsplit

from handrail.domain.errors import HandrailError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _scheme_and_host(url: str, what: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.port != 0 and not any(map(str.isspace, url))
    except ValueError:
        valid = False
    if not valid or not parts.hostname:
        raise HandrailError(f"{what} must be a web address such as https://example.com.")
    if "@" in parts.netloc:
        raise HandrailError(f"{what} must not hold a user name or password.")
    return parts.scheme, parts.hostname


def require_secure(url: str, what: str) -> str:
    """For any address that gets a token or key."""
    scheme, host = _scheme_and_host(url, what)
    if scheme == "http" and not is_loopback(host):
        raise HandrailError(f"{what} must start with https://. Plain http:// is for this machine only.")
    return url


def start_url(typed: str) -> str:
    """A start page as people type it, with or without its scheme."""
    url = typed.strip()
    if not url:
        return ""
    what = "The start URL"
    if "://" not in url:
        _, host = _scheme_and_host(f"https://{url}", what)
        url = f"{'http' if is_loopback(host) else 'https'}://{url}"
    _scheme_and_host(url, what)
    return url
