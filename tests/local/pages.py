"""A loopback web server for pages that a test writes."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        html, headers = self.server.pages.get(self.path, ("", {}))
        self.send_response(302 if "Location" in headers else 200)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(f"<!doctype html>{html}".encode())

    def log_message(self, *_):
        pass


class PageServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.requests = {}, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add(self, html, headers=None, host="127.0.0.1"):
        path = f"/{len(self.pages)}"
        self.pages[path] = html, headers or {}
        return f"http://{host}:{self.server_port}{path}"

    def server_close(self):
        self.shutdown()
        super().server_close()
