"""Windows' answer when its settings name a proxy script (PAC), or tell it to look for one (WPAD)."""

import ctypes
from ctypes import wintypes
from functools import cache

_NO_PROXY, _NAMED_PROXY = 1, 3
_DETECT, _USE_SCRIPT, _BY_DHCP_AND_DNS = 1, 2, 3
_MILLISECONDS = 5000


class _Settings(ctypes.Structure):
    """WINHTTP_CURRENT_USER_IE_PROXY_CONFIG"""

    _fields_ = (
        ("detect", wintypes.BOOL),
        ("script", wintypes.LPVOID),
        ("proxy", wintypes.LPVOID),
        ("exceptions", wintypes.LPVOID),
    )


class _Question(ctypes.Structure):
    """WINHTTP_AUTOPROXY_OPTIONS"""

    _fields_ = (
        ("how", wintypes.DWORD),
        ("detect_by", wintypes.DWORD),
        ("script", wintypes.LPCWSTR),
        ("reserved", wintypes.LPVOID),
        ("also_reserved", wintypes.DWORD),
        ("sign_in_if_asked", wintypes.BOOL),
    )


class _Answer(ctypes.Structure):
    """WINHTTP_PROXY_INFO"""

    _fields_ = (("kind", wintypes.DWORD), ("proxies", wintypes.LPVOID), ("exceptions", wintypes.LPVOID))


# It loads each library on first use, so this module imports on any system.
_windows = ctypes.LibraryLoader(ctypes.CDLL)


def scripted_proxies(host: str) -> str | None:
    """The script's list of proxies, which is empty for a direct connection. None if no script answers."""
    settings, answer = _Settings(), _Answer()
    _windows.winhttp.WinHttpGetIEProxyConfigForCurrentUser(ctypes.byref(settings))
    script, _, _ = map(_take, (settings.script, settings.proxy, settings.exceptions))
    # A script that the settings name outranks one that the network offers.
    if script:
        question = _Question(_USE_SCRIPT, script=script, sign_in_if_asked=True)
    elif settings.detect:
        question = _Question(_DETECT, _BY_DHCP_AND_DNS)
    else:
        return None
    url = f"https://[{host}]/" if ":" in host else f"https://{host}/"
    ask = _windows.winhttp.WinHttpGetProxyForUrl
    if not ask(_session(), url, ctypes.byref(question), ctypes.byref(answer)):
        return None
    proxies, _ = map(_take, (answer.proxies, answer.exceptions))
    return proxies if answer.kind == _NAMED_PROXY else ""


@cache
def _session() -> wintypes.HANDLE:
    """It keeps the script between questions."""
    _windows.winhttp.WinHttpOpen.restype = wintypes.HANDLE
    session = wintypes.HANDLE(_windows.winhttp.WinHttpOpen("Handrail", _NO_PROXY, None, None, 0))
    _windows.winhttp.WinHttpSetTimeouts(session, *[_MILLISECONDS] * 4)
    return session


def _take(address: int | None) -> str:
    """Reads and frees a string that Windows allocated."""
    text = ctypes.wstring_at(address) if address else ""
    _windows.kernel32.GlobalFree(wintypes.HGLOBAL(address))
    return text
