"""A `ScreenShareViewer` on loopback that keeps the documented rules and raises any error on request.

Its frame sends whatever mouse and keys reach it, in control or not, so tests see what the host lets through.
"""

import json
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from handrail.domain.ports import ViewerAccess

SCRIPT = """
const FOLDER = new URL(".", document.currentScript.src).href;
window.ScreenShareViewer = class {
  constructor({container, ...options}) {
    if (!container.clientHeight) throw new Error("container needs a size");
    if (options.computerUrl ? !options.viewerUrl : !(options.baseUrl && options.computerId))
      throw new Error("unknown constructor form");
    Object.assign(this, {container, options, listeners: {}});
  }
  on(name, listener) { this.listeners[name] = listener; }
  off(name) { delete this.listeners[name]; }
  tell(...news) { this.frame.contentWindow.postMessage(news, new URL(FOLDER).origin); }
  connect(token) {
    if (this.frame) throw new Error("connect is once per instance");
    this.listeners.statusChanged("connecting");
    this.frame = document.createElement("iframe");
    this.frame.src = FOLDER + "embed.html";
    addEventListener("message", ({source, data: [name, value]}) => {
      if (source !== this.frame.contentWindow) return;
      if (name === "run") return Promise.resolve(TRIALS[value]()).then((result) => this.tell("ran", result));
      if (value === "connected") this.connected = true;
      this.listeners[name](value, "details with " + token);
    });
    this.container.append(this.frame);
    return new Promise((resolve) => this.frame.onload = () => {
      const page = {secure: isSecureContext, source: document.documentElement.outerHTML + location.href};
      resolve(this.tell("connect", {token, options: this.options, ...page}));
    });
  }
  takeControl() { this.tell(this.connected ? "take" : "take too early"); }
  releaseControl() { this.tell("release"); }
  updateToken(token) { this.tell("token", token); }
  stop() { this.tell("stop"); }
};
const refused = (work) => Promise.resolve().then(work).then(() => "allowed", () => "refused");
const TRIALS = {
  fetch: () => refused(() => fetch(FOLDER + "elsewhere", {mode: "no-cors"})),
  eval: () => refused(() => eval("1")),
  open: () => window.open(FOLDER + "elsewhere") ? "allowed" : "refused",
  navigate() {
    location.href = FOLDER + "elsewhere";
    return new Promise((resolve) => setTimeout(resolve, 300, "refused"));
  },
};
"""
FRAME = """<!doctype html>
<body style="margin:0; overflow:hidden; background:#000; color:#fff">
<img hidden draggable="false" style="width:100vw; height:100vh">
<script>
let sent = Promise.resolve();
const tell = (...news) => sent = sent.then(
  () => fetch("log", {method: "POST", body: JSON.stringify(news)})).then((reply) => reply.json()).then(obey);
function obey(orders) {
  for (const [name, value] of orders) {
    if (name === "picture") Object.assign(document.images[0], {hidden: !value, src: value && "screen.png"});
    else if (name === "background") document.body.style.background = value;
    else parent.postMessage([name, value], "*");
  }
}
addEventListener("message", ({data}) => {
  tell(...data);
  if (data[0] === "connect") setInterval(() => tell("poll"), 50);
});
addEventListener("keydown", (event) => {
  event.preventDefault();
  if (event.key !== "Control") tell("key", (event.ctrlKey ? "Ctrl+" : "") + event.key);
});
addEventListener("mousedown", (event) => tell("mouse", event.button));
</script>
"""


class ViewerSdk(ThreadingHTTPServer):
    def __init__(self, png):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/sdk"
        self.png = png
        self.plays = True  # otherwise it says "connected" over a blank
        self.blank = "#000"
        self.grants_control = True
        self.script = SCRIPT
        self.fail_with = None  # the error that answers every connect
        self.log, self.paths = [], []
        self._orders = queue.SimpleQueue()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A webview that closes drops its requests."""

    def access(self, token, *, form="computerUrl", expires_at=None):
        computer = "https://device.example/computers/pc-1?api-version=1.0"
        options = {"computerUrl": computer, "viewerUrl": self.url}
        if form == "baseUrl":
            options = {"baseUrl": computer, "computerId": "pc-1"}
        return ViewerAccess(f"{self.url}/screenshare-embed.js", options, token, expires_at)

    def order(self, name, value):
        """For the running viewer: "error", "statusChanged", "picture", or "run" for one of the trials."""
        self._orders.put([name, value])

    def seen(self, name):
        return [value for each, value in self.log if each == name]

    def answer(self, name, value=None):
        if name != "poll":
            self.log.append((name, value))
        if name == "connect" and self.fail_with:
            return [["error", self.fail_with]]
        if name == "connect":
            return [["background", self.blank], ["picture", self.plays], ["statusChanged", "connected"]]
        if name == "release" or (name == "take" and self.grants_control):
            return [["statusChanged", "controlling" if name == "take" else "view-only"]]
        with suppress(queue.Empty):
            return [self._orders.get_nowait()]
        return []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        files = {
            "/sdk/screenshare-embed.js": ("text/javascript", self.server.script),
            "/sdk/embed.html": ("text/html", FRAME),
            "/sdk/screen.png": ("image/png", self.server.png),
        }
        kind, body = files.get(self.path, (None, None))
        self._reply(kind, body) if body else self.send_error(404)

    def do_POST(self):
        news = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._reply("application/json", json.dumps(self.server.answer(*news)))

    def _reply(self, kind, body):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *_):
        pass
