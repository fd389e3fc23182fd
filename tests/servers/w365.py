"""A strict Windows 365 session API and MCP server on loopback, on its own thread.

    with W365Server() as server:
        computer = server.computer()             # or give a process server.environment()
        lease = await computer.check_out(key, print)
        server.screen = png                      # PNG bytes, or a function that returns them
        server.tree = {"role": "Window", ...}    # or a function; None hides the tool
        server.on_input = lambda call: ...       # called on the server's thread as each input lands
        server.fail("click", "drop", landed=True)
        ...
        assert server.inputs == [("click", {"x": 1, "y": 2, "button": "Left", "clickCount": 1})]
        assert not server.held and not server.violations

Records: `inputs` (each also has `.session`), `calls` (reads too), `checkouts` and `checkins` (session ids
that were really reserved and released), `held`, `requests` (a count for each step), and `violations`.

`fail(step, how, times=1, landed=False)`: a step is "checkout", "checkin", "status", an MCP method, a tool's
name, "input" (any input) or "*". `how` is an HTTP status, a JSON-RPC code, "drop", "garbage", "refuse"
(isError), or a `threading.Event` that holds the step up until it is set. With `landed` the step is done
first. `times=None` lasts until `heal()`. See also `evict()`, `capacity`, `trusted` and `polls_until_ready`.
"""

import asyncio
import base64
import io
import struct
import threading
import uuid
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache

import msgspec
from aiohttp import web
from PIL import Image

from handrail.domain.keys import key_name
from handrail.settings.model import Tenant
from handrail.w365.computer import cloud_pc
from handrail.w365.tokens import FixedToken
from tests.servers.loopback import Loopback, json_response

INTEGER, STRING, BOOLEAN = ({"type": kind} for kind in ("integer", "string", "boolean"))
BUTTON = {"type": "string", "enum": ["Left", "Right", "Middle", "Forward", "Backward"]}
NOTCHES = {"type": "integer", "minimum": -20, "maximum": 20}
AT = {"x": INTEGER, "y": INTEGER}
TYPES = {"integer": int, "string": str, "boolean": bool, "array": list}
READS = {"take_screenshot", "get_screen_size", "get_accessibility_tree", "wait_milliseconds", "list_windows"}


@cache
def plain_png(width=1280, height=720, colour="white"):
    png = io.BytesIO()
    Image.new("RGB", (width, height), colour).save(png, "PNG")
    return png.getvalue()


def schema(required=(), **optional):
    return {"type": "object", "properties": dict(required) | optional, "required": list(required)}


def catalogue(older):
    wheel = "delta" if older else "scroll"
    return {
        "click": schema(**AT, button=BUTTON, clickCount=INTEGER | {"minimum": 1, "maximum": 2}),
        "move_mouse": schema(AT),
        "drag_mouse": schema(dict.fromkeys(("startX", "startY", "endX", "endY"), INTEGER), button=BUTTON),
        "scroll": schema(AT, **{f"{wheel}X": NOTCHES, f"{wheel}Y": NOTCHES}),
        "type_text": schema({"text": STRING}, **({} if older else {"usePaste": BOOLEAN})),
        "press_keys": schema({"keys": {"type": "array", "items": STRING}}),
        "wait_milliseconds": schema({"ms": INTEGER | {"maximum": 5000}}),
        "take_screenshot": schema(),
        "get_screen_size": schema(),
        "get_accessibility_tree": schema(
            maxDepth=INTEGER | {"maximum": 10}, maxElements=INTEGER | {"maximum": 2000}
        ),
        "list_windows": schema(),
        "activate_window": schema({"title": STRING}),
        "close_window": schema({"title": STRING}),
        "kill_process": schema({"pid": INTEGER, "startTime": INTEGER}),
        "execute_shell_command": schema({"command": STRING}, timeoutMs=INTEGER),
        "execute_python_code": schema({"code": STRING}, timeoutMs=INTEGER),
        "browser_navigate": schema({"url": STRING}),
        "browser_get_text": schema(),
        "browser_type": schema({"selector": STRING, "text": STRING}),
        "browser_eval_js": schema({"expression": STRING}),
        "browser_create_tabs": schema({"urls": {"type": "array", "items": STRING}}),
    }


def fits(arguments, shape):
    def allowed(value, rule):
        return (
            type(value) is TYPES[rule["type"]]
            and value in rule.get("enum", [value])
            and rule.get("minimum", value) <= value <= rule.get("maximum", value)
        )

    rules = shape["properties"]
    return set(shape["required"]) <= set(arguments) <= set(rules) and all(
        allowed(value, rules[name]) for name, value in arguments.items()
    )


def text_result(value, error=False):
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    return {"content": [{"type": "text", "text": text}]} | ({"isError": True} if error else {})


@lru_cache(maxsize=8)
def image_result(png):
    return {"content": [{"type": "image", "data": msgspec.Raw(b'"%s"' % base64.b64encode(png))}]}


class Call(tuple):
    """Equal to (tool, arguments)."""

    def __new__(cls, tool, arguments, session):
        call = super().__new__(cls, (tool, arguments))
        call.tool, call.arguments, call.session = tool, arguments, session
        return call


@dataclass
class Fault:
    step: str
    how: object
    times: int | None
    landed: bool
    text: str
    headers: dict | None


class RpcError(Exception):
    pass


class W365Server(Loopback):
    def __init__(self, *, query_in_url=True, older=False, token="w365-test-token", pool="pool-1"):
        self.query_in_url = query_in_url
        self.token = token
        self.pool = pool
        self.tools = catalogue(older)
        self.screen = plain_png()
        self.screen_size = None  # what get_screen_size says; by default the PNG's size
        self.tree = {"role": "Window", "name": "Desktop", "x": 0, "y": 0, "width": 1280, "height": 720}
        self.results = {}  # what a tool returns, as text or JSON, by its name
        self.on_input = None
        self.capacity = 1000
        self.trusted = True
        self.polls_until_ready = 0
        self.device_url = None  # the base of computerUrl; by default this server
        self.inputs, self.calls, self.checkouts, self.checkins = [], [], [], []
        self.checkout_headers, self.violations = [], []
        self.held = set()
        self.requests = Counter()
        self._faults = []
        self._polls = Counter()
        self._greeted = {}

    def tenant(self, **settings):
        """Its viewer address serves nothing, but keeps a webview on loopback."""
        return Tenant(**{"url": self.url, "pool": self.pool, "sdk_url": f"{self.url}/sdk"} | settings)

    def computer(self, **settings):
        return cloud_pc(self.tenant(**settings), FixedToken(self.token))

    def environment(self):
        return {
            "HANDRAIL_W365_URL": self.url,
            "HANDRAIL_W365_POOL": self.pool,
            "HANDRAIL_W365_TOKEN": self.token,
            "HANDRAIL_W365_SDK_URL": self.tenant().sdk_url,
        }

    def fail(self, step, how, *, times=1, landed=False, text="A fault.", headers=None):
        self._faults.append(Fault(step, how, times, landed, text, headers))

    def heal(self):
        self._faults = []

    def evict(self):
        self.held.clear()

    def routes(self):
        return [
            web.post("/api/pools/{pool}/sessions", self._check_out),
            web.delete("/api/sessions/{id}", self._check_in),
            web.get("/computers/pc-{id}/status", self._status),
            web.post("/computers/pc-{id}/mcp", self._mcp),
        ]

    def _require(self, condition, rule):
        if not condition:
            self.violations.append(rule)
            raise web.HTTPBadRequest(text=rule)

    def _admit(self, request, version=None):
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            raise web.HTTPUnauthorized()
        if not self.trusted:
            raise web.HTTPForbidden(text="The caller is not trusted.")
        self._require(not version or request.query.getall("api-version", []) == [version], "api-version")

    def _admit_to_device(self, request):
        self._admit(request, "1.0")
        session = request.match_info["id"]
        self._require(request.headers.get("x-ms-computerId") == f"pc-{session}", "x-ms-computerId")
        if session not in self.held:
            raise web.HTTPForbidden()
        return session

    async def _step(self, request, names, work, message_id=None):
        """Run `work`, unless a fault that matches one of `names` gets in the way."""
        self.requests[names[0]] += 1
        fault = next((f for f in self._faults if f.step in (*names, "*") and f.times != 0), None)
        if fault is None:
            return work()
        if fault.times:
            fault.times -= 1
        done = work() if fault.landed else None
        envelope = {"jsonrpc": "2.0", "id": message_id}
        match fault.how:
            case threading.Event():
                while not fault.how.is_set():  # noqa: ASYNC110
                    await asyncio.sleep(0.005)
                return work() if done is None else done
            case "drop":
                request.transport.abort()
                return web.Response()
            case "garbage":
                return web.Response(text="<html>", content_type="application/json")
            case "refuse":
                return json_response(envelope | {"result": text_result(fault.text, error=True)})
            case code if code < 0:
                return json_response(envelope | {"error": {"code": code, "message": fault.text}})
        return web.Response(status=fault.how, text=fault.text, headers=fault.headers)

    def _reserve(self, session):
        if session not in self.held and len(self.held) < self.capacity:
            self.held.add(session)
            self.checkouts.append(session)
        return session in self.held

    def _release(self, session):
        if was_held := session in self.held:
            self.checkins.append(session)
            self.held.discard(session)
        return was_held

    def _links(self, session):
        computer = f"{self.device_url or self.url}/computers/pc-{session}"
        query = "?api-version=1.0" if self.query_in_url else ""
        return {"computerUrl": computer + query, "screenshareUrl": f"{computer}/screenshare"}

    async def _check_out(self, request):
        self._admit(request, "2.0")
        if request.match_info["pool"] != self.pool:
            raise web.HTTPNotFound()
        session = request.headers.get("x-ms-sessionId", "")
        self._require(not await request.read(), "checkout takes no body")
        self._require(len(session) == 36 and uuid.UUID(session).version == 4, "x-ms-sessionId is a UUID v4")
        self.checkout_headers.append(request.headers)

        def work():
            if not self._reserve(session):
                return json_response({"error": "The pool has no available devices."}, 503)
            found = {"sessionId": session, "status": "Succeeded", "connectivityUrl": None}
            return json_response(found | self._links(session))

        return await self._step(request, ["checkout"], work)

    async def _check_in(self, request):
        self._admit(request, "2.0")
        session = request.match_info["id"]
        self._require(request.headers.get("x-ms-sessionId") == session, "x-ms-sessionId matches the path")
        return await self._step(
            request, ["checkin"], lambda: web.Response(status=204 if self._release(session) else 404)
        )

    def _poll(self, session):
        self._polls[session] += 1
        left = self.polls_until_ready - self._polls[session]
        return "Ready" if left < 0 else "Live" if left == 0 else "Waiting"

    async def _status(self, request):
        session = self._admit_to_device(request)
        return await self._step(
            request, ["status"], lambda: json_response({"status": self._poll(session)} | self._links(session))
        )

    async def _mcp(self, request):
        session = self._admit_to_device(request)
        self._require(self._polls[session] > self.polls_until_ready, "MCP waits for Ready")
        return await self._rpc(request, session)

    async def _rpc(self, request, transport):
        self._require(request.content_type == "application/json", "Content-Type")
        message = msgspec.json.decode(await request.read())
        method, params = message["method"], message.get("params", {})
        self._require(message["jsonrpc"] == "2.0", "jsonrpc")
        self._require(("id" in message) != method.startswith("notifications/"), "only requests have an id")
        names = [method]
        if method == "tools/call":
            names = [params["name"], method, *([] if params["name"] in READS else ["input"])]

        def work():
            envelope = {"jsonrpc": "2.0", "id": message.get("id")}
            try:
                result = self._answer(transport, method, params)
            except RpcError as error:
                self.violations.append(error.args[1])
                return self._respond(envelope | {"error": {"code": error.args[0], "message": error.args[1]}})
            return (
                web.Response(status=202) if result is None else self._respond(envelope | {"result": result})
            )

        return await self._step(request, names, work, message.get("id"))

    def _respond(self, message):
        return json_response(message)

    def _answer(self, transport, method, params):
        if method == "initialize":
            if params["protocolVersion"] != "2024-11-05" or set(params["clientInfo"]) != {"name", "version"}:
                raise RpcError(-32602, "initialize has the wrong parameters")
            self._greeted.setdefault(transport, False)
            return {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}}
        if method == "notifications/initialized" and transport in self._greeted:
            self._greeted[transport] = True
            return None
        if not self._greeted.get(transport):
            raise RpcError(-32600, "the handshake comes first")
        if method == "tools/list":
            tools, start = self._listed(params), int(params.get("cursor", 0))
            page = [{"name": n, "description": f"Runs {n}.", "inputSchema": s} for n, s in tools.items()]
            more = {"nextCursor": str(start + 16)} if len(page) > start + 16 else {}
            return {"tools": page[start : start + 16]} | more
        if method == "tools/call":
            return self._run(transport, params["name"], params["arguments"])
        raise RpcError(-32601, f"no method {method}")

    def _listed(self, params):
        return {n: s for n, s in self.tools.items() if self.tree or n != "get_accessibility_tree"}

    def _png(self):
        return self.screen() if callable(self.screen) else self.screen

    def _run(self, session, tool, arguments):
        if tool not in self.tools or not fits(arguments, self.tools[tool]):
            raise RpcError(-32602, f"bad call of {tool}")
        if any(len(key) > 1 and key_name(key) != key for key in arguments.get("keys", ())):
            return text_result("Unknown key name", error=True)
        call = Call(tool, arguments, session)
        self.calls.append(call)
        if tool not in READS:
            self.inputs.append(call)
            if self.on_input:
                self.on_input(call)
        if tool in self.results:
            return text_result(self.results[tool])
        if tool == "take_screenshot":
            return image_result(self._png())
        if tool == "get_screen_size":
            width, height = self.screen_size or struct.unpack_from(">II", self._png(), 16)
            return text_result({"width": width, "height": height})
        if tool == "get_accessibility_tree":
            return text_result(self.tree() if callable(self.tree) else self.tree)
        return text_result("Done.")
