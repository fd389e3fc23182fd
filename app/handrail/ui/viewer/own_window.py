"""The child process that shows the viewer in the operating system's webview.

It obeys JSON lines on stdin, reports in JSON lines on stdout, and exits when stdin closes.
pywebview's own bridge needs `eval`, which the page's policy forbids, so the page reports over HTTP.
"""

import json
import os
import secrets
import sys
import threading
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TYPE_CHECKING

import msgspec

from handrail.domain.value import prepared
from handrail.ui.viewer.chromium import prepare_webengine

if TYPE_CHECKING:
    from webview import Window

_REPORT_BYTES = 1_000
# No pop-ups, dialogs or downloads, and no frame may move the page.
_SANDBOX = "sandbox allow-scripts allow-same-origin allow-pointer-lock; frame-ancestors 'none'"
_telling = threading.Lock()


def _tell(kind: str, value: object = "") -> None:
    with _telling:
        print(json.dumps([kind, value]), flush=True)


class _PageServer(ThreadingHTTPServer):
    """Serves the page, which holds no token, at an address that cannot be guessed."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.html = "<!doctype html><title>Live screen</title>"
        self.folder = f"/{secrets.token_urlsafe()}/"
        self.url = f"http://localhost:{self.server_port}{self.folder}"


class _Handler(BaseHTTPRequestHandler):
    server: _PageServer

    def do_GET(self) -> None:
        if self.path != self.server.folder:
            return self.send_error(HTTPStatus.NOT_FOUND)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", _SANDBOX)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(self.server.html.encode())
        return None

    def do_POST(self) -> None:
        if self.path != f"{self.server.folder}report":
            return self.send_error(HTTPStatus.NOT_FOUND)
        try:
            body = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), _REPORT_BYTES))
            kind, value = msgspec.json.decode(body, type=prepared(tuple[str, str]))
        except (ValueError, msgspec.DecodeError):
            return self.send_error(HTTPStatus.BAD_REQUEST)
        if kind in ("ready", "status", "error"):  # never "menu": the page decides nothing
            _tell(kind, value)
        self.send_response(HTTPStatus.NO_CONTENT)
        return self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def _obey(window: "Window", server: _PageServer) -> None:
    window.events.loaded.wait()
    _tell("opened")
    for line in sys.stdin:
        order = json.loads(line)
        if order["do"] == "show_page":
            server.html = order["html"]
            window.load_url(server.url)
        else:
            # A token goes to our page and no other, whatever the window has come to show.
            window.run_js(f"location.href === {json.dumps(server.url)} && window.obey?.({json.dumps(order)})")
    os._exit(0)  # a webview's event loop cannot be relied on to end


def _show(title: str) -> None:
    import webview
    from webview.menu import Menu, MenuAction

    server = _PageServer()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    webview.settings["ALLOW_FILE_URLS"] = False
    window = webview.create_window(title, server.url, width=1024, height=680)
    assert window
    # Windows without WebView2 would fall back to Internet Explorer.
    window.events.initialized += lambda renderer: renderer != "mshtml"
    actions = (("Take or hand back control", "control"), ("Pause all", "pause"))
    menu = Menu("Control", [MenuAction(label, partial(_tell, "menu", name)) for label, name in actions])
    threading.Thread(target=_obey, args=(window, server), daemon=True).start()
    webview.start(menu=[menu], private_mode=True)


def main() -> None:
    prepare_webengine()
    first = json.loads(sys.stdin.readline() or "null")
    if first and first["do"] == "codecs":
        from handrail.ui.viewer.codecs import codecs_offscreen

        _tell("codecs", codecs_offscreen())
    elif first:
        _show(first["title"])
    os._exit(0)
