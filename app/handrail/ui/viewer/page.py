"""The page that hosts a `ScreenShareViewer`, embedded or in its own window."""

import re
import secrets
from collections.abc import Callable
from string import Template
from typing import Protocol
from urllib.parse import urlsplit

from handrail.domain.errors import HandrailError
from handrail.domain.urls import require_secure
from handrail.resources import RESOURCES

Report = Callable[[str, str], None]  # "ready", "status" or "error", and the state or code


class Host(Protocol):
    """A webview that shows the page."""

    served: bool  # over loopback HTTP, rather than handed to the webview

    def show_page(self, html: str) -> None: ...

    def order(self, do: str, **details: object) -> None: ...


def _origin(url: str) -> str:
    parts = urlsplit(require_secure(url, "The viewer's address"))
    # Anything else would be read as more of the policy.
    if not re.fullmatch(r"[A-Za-z0-9.:\[\]-]+", parts.netloc):
        raise HandrailError("The viewer's address must have a plain host name.")
    return f"{parts.scheme}://{parts.netloc}"


def page_html(script_url: str, viewer_url: str | None, *, served: bool) -> str:
    """It may load the viewer's script and frame and, if it is `served`, report to its own server."""
    connect = "'self'" if served else "'none'"
    nonce = secrets.token_urlsafe()
    policy = (
        "default-src 'none'",
        f"script-src 'nonce-{nonce}' {_origin(script_url)}",
        f"style-src 'nonce-{nonce}'",
        f"frame-src {_origin(viewer_url or script_url)}",
        f"connect-src {connect}",
        "base-uri 'none'",
        "form-action 'none'",
    )
    folder = RESOURCES / "viewer"
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        policy="; ".join(policy), nonce=nonce, script=(folder / "page.js").read_text("utf-8")
    )
