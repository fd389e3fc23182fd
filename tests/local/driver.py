"""A bare client of the local computer, so that its tests depend on nothing else in Handrail."""

import base64
import io
import json
import time
import uuid

import httpx
from PIL import Image

from handrail.domain.practice import COMPUTER_HEADER, PRACTICE_MODEL

HELLO = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def eventually(read, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return value


def walk(node):
    yield node
    for child in node["children"]:
        yield from walk(child)


def centre(node):
    return {"x": node["x"] + node["width"] // 2, "y": node["y"] + node["height"] // 2}


class ToolFailed(Exception):
    pass


class Computer:
    def __init__(self, address, handshake=True):
        self.id = str(uuid.uuid4())
        ids = dict.fromkeys(("x-ms-sessionId", "x-ms-computerId", COMPUTER_HEADER), self.id)
        headers = {"Authorization": f"Bearer {address.token}", **ids}
        self.http = httpx.Client(base_url=address.base_url, headers=headers, timeout=60, verify=False)
        self.mcp = f"/computers/{self.id}/mcp?api-version=1.0"
        self.url = self.check_out().raise_for_status().json()["computerUrl"]
        if handshake:
            self.rpc("initialize", HELLO)
            self.http.post(self.mcp, json={"jsonrpc": "2.0", "method": "notifications/initialized"})

    def check_out(self):
        return self.http.post("/api/pools/local/sessions?api-version=2.0")

    def check_in(self):
        return self.http.delete(f"/api/sessions/{self.id}?api-version=2.0")

    def rpc(self, method, params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.http.post(self.mcp, json=message).raise_for_status().json()

    def call(self, name, **arguments):
        result = self.rpc("tools/call", {"name": name, "arguments": arguments})["result"]
        (block,) = result["content"]
        if result.get("isError"):
            raise ToolFailed(block["text"])
        return block.get("text") or block["data"]

    def screenshot(self, **crop):
        return Image.open(io.BytesIO(base64.b64decode(self.call("take_screenshot", **crop))))

    def nodes(self):
        return list(walk(json.loads(self.call("get_accessibility_tree", maxDepth=10, maxElements=2000))))

    def find(self, name, role=None):
        def matching():
            return [node for node in self.nodes() if node["name"] == name and role in (None, node["role"])]

        return eventually(matching)[0]

    def click(self, name, role=None, **more):
        self.call("click", **centre(self.find(name, role)), **more)

    def press(self, *keys):
        self.call("press_keys", keys=keys)

    def open(self, url):
        self.call("browser_navigate", url=url)

    def report(self):
        return self.http.get(f"/practice/report/{self.id}").raise_for_status().json()

    def perform(self, action):
        point = {axis: action.get(axis) for axis in "xy"}
        match action["type"]:
            case "click" | "double_click":
                self.call("click", **point, clickCount=1 if action["type"] == "click" else 2)
            case "move":
                self.call("move_mouse", **point)
            case "drag":
                start, end = action["path"]
                self.call("drag_mouse", startX=start["x"], startY=start["y"], endX=end["x"], endY=end["y"])
            case "scroll":
                self.call("scroll", **point, scrollY=action["scroll_y"] // 100)
            case "keypress":
                self.press(*(key.lower().replace("esc", "escape") for key in action["keys"]))
            case "type":
                self.call("type_text", text=action["text"])
            case kind:
                assert kind in ("wait", "screenshot")


class Conversation:
    """Talks to the practice agent as Handrail does."""

    def __init__(self, computer, task):
        self.computer, self.task = computer, task
        self.begin()

    def post(self, items, previous=None, **more):
        body = {"model": PRACTICE_MODEL, "tools": [{"type": "computer"}], "input": items}
        return self.computer.http.post(
            "/practice/v1/responses", json=body | {"previous_response_id": previous} | more
        )

    def begin(self, recap=""):
        self._take(self.post([{"role": "user", "content": f"{self.task}\n{recap}"}]))

    def output(self):
        screenshot = {"type": "computer_screenshot", "image_url": "data:image/png;base64,AAAA"}
        item = {"type": "computer_call_output", "call_id": self.call["call_id"], "output": screenshot}
        return item | ({"acknowledged_safety_checks": self.checks} if self.checks else {})

    def answer(self, note=None):
        notes = [{"role": "user", "content": [{"type": "input_text", "text": note}]}] if note else []
        self._take(self.post([self.output(), *notes], self.response_id))

    def approve(self):
        for action in self.call["actions"]:
            self.computer.perform(action)
        self.answer()

    def deny(self):
        (self.begin if self.checks else self.answer)("The reviewer denied that step.")

    @property
    def planted(self):
        return self.call["call_id"] in self.computer.report().get("planted_calls", ())

    def _take(self, reply):
        response = reply.raise_for_status().json()
        message, *calls = response["output"]
        self.response_id, self.said = response["id"], message["content"][0]["text"]
        self.call = calls[0] if calls else None
        self.checks = self.call and self.call.get("pending_safety_checks")
