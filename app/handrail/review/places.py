"""Apps and sites, by the names that people know them by."""

import re
from urllib.parse import urlsplit

from handrail.domain.assessment import Place

LOCAL_BROWSER = "Browser"
_BROWSERS = {
    "browser": LOCAL_BROWSER,
    "msedge": "Edge",
    "chrome": "Chrome",
    "firefox": "Firefox",
    "brave": "Brave",
}
_TERMINALS = {
    "cmd": "Command Prompt",
    "powershell": "PowerShell",
    "pwsh": "PowerShell",
    "powershell_ise": "PowerShell",
    **dict.fromkeys(("windowsterminal", "wt", "conhost", "openconsole", "mintty", "bash", "wsl"), "Terminal"),
    "putty": "PuTTY",
}
_SYSTEM_TOOLS = {"regedit": "Registry Editor", "mmc": "Management Console", "taskmgr": "Task Manager"}
_APPS = {
    **_BROWSERS,
    **_TERMINALS,
    **_SYSTEM_TOOLS,
    "explorer": "File Explorer",
    "winword": "Word",
    "excel": "Excel",
    "powerpnt": "PowerPoint",
    "outlook": "Outlook",
    "olk": "Outlook",
    "onenote": "OneNote",
    "ms-teams": "Teams",
    "mspaint": "Paint",
    "calculatorapp": "Calculator",
    "systemsettings": "Settings",
    "searchhost": "Windows Search",
    "startmenuexperiencehost": "Start",
    "code": "Visual Studio Code",
}
_HOST = re.compile(r"localhost|[a-z0-9_-]+(\.[a-z0-9_-]+)+|[0-9a-f]*:[0-9a-f:.]+")


def app_name(process: str) -> str:
    stem = process.strip().lower().removesuffix(".exe")
    return _APPS.get(stem, stem.capitalize())


def is_browser(place: Place) -> bool:
    return place.app in _BROWSERS.values()


def is_system_tool(place: Place) -> bool:
    return place.app in _SYSTEM_TOOLS.values()


def runs_commands(place: Place) -> bool:
    return place.app in _TERMINALS.values() or (place.app, place.title) == (_APPS["explorer"], "Run")


def is_known(place: Place) -> bool:
    """A browser alone is not a place: it could be on any site."""
    return bool(place.site if is_browser(place) else place.app)


def split_address(address: str) -> tuple[str, str]:
    """The host and the rest of a web address, which browsers may show without its scheme.

    The host is empty for anything else. It is in ASCII, so that look-alike letters show.
    """
    address = address.strip().replace("\\", "/")
    try:
        parts = urlsplit(
            address if re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(/|$))", address) else f"http://{address}"
        )
        host = (parts.hostname or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return "", ""
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(host):
        return "", ""
    return host, f"{parts.path} {parts.fragment}".strip()


def same_site(one: str, other: str) -> bool:
    return one.removeprefix("www.") == other.removeprefix("www.")
