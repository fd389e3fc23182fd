"""Windows runs a script from a loopback server. A stand-in names it, to leave the real settings alone."""

import ctypes
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from handrail import proxy_scripts
from handrail.proxies import proxy_for

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="Only Windows runs proxy scripts")

SCRIPT = b"""function FindProxyForURL(url, host) {
    if (dnsDomainIs(host, ".contoso.example")) return "DIRECT";
    return "PROXY first.example:8080; PROXY second.example:80";
}"""


class Scripts(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/proxy.pac" else 404)
        self.send_header("Content-Type", "application/x-ns-proxy-autoconfig")
        self.send_header("Content-Length", str(len(SCRIPT)))
        self.end_headers()
        self.wfile.write(SCRIPT)


@pytest.fixture
def name_script(monkeypatch):
    def name(path):
        def settings(reference):
            text = ctypes.create_unicode_buffer(f"http://127.0.0.1:{server.server_port}/{path}")
            allocate = ctypes.WinDLL("kernel32").GlobalAlloc
            allocate.restype = ctypes.c_void_p
            reference._obj.script = allocate(0, ctypes.sizeof(text))
            ctypes.memmove(reference._obj.script, text, ctypes.sizeof(text))

        monkeypatch.setattr(proxy_scripts._windows.winhttp, "WinHttpGetIEProxyConfigForCurrentUser", settings)

    monkeypatch.setattr(urllib.request, "getproxies_environment", dict)
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": "fixed.example:3128"})
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda _: False)
    with HTTPServer(("127.0.0.1", 0), Scripts) as server:
        threading.Thread(target=server.serve_forever).start()
        yield name
        server.shutdown()


def test_the_script_decides_for_each_host_unless_the_environment_does(name_script):
    name_script("proxy.pac")
    assert proxy_for("shop.example") == "http://first.example:8080"
    assert proxy_for("intranet.contoso.example") is None
    assert proxy_for("localhost") is None
    assert proxy_for("shop.example", {"no": "*"}) is None


def test_the_fixed_proxy_holds_when_the_script_is_gone(name_script):
    name_script("gone.pac")
    assert proxy_for("shop.example") == "http://fixed.example:3128"
