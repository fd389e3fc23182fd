"""A strict, scriptable Responses and Files server on loopback, on a thread of its own.

    script = [
        [reasoning("The form is open."), computer(click(10, 20), typed("42"), checks=[check("sc_1")])],
        [function("look_up", invoice=42), computer(SCREENSHOT)],
        "The invoice is paid.",
    ]
    with ResponsesServer(script) as model:
        model.fail(Status(429, retry_after=1), Cut())  # the next two requests; the script does not advance
        ...  # base URL: model.url, key: model.key; for Azure and Foundry: model.origin
        assert model.requests[-1].acknowledged == []
        assert not model.rejected

A reply is a string, an item or a list of items. A list of replies is played in order and then says "Done.".
A function of the `Request` may stand in for the list, or for one reply, and may return a fault.
Whatever the real service would refuse gets a 400 and is noted in `rejected`.
"""

import asyncio
import base64
import itertools
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from aiohttp import web

from tests.servers.loopback import Loopback

SCREENSHOT = {"type": "screenshot"}
WAIT = {"type": "wait"}
TOKENS_PER_REPLY = 120
_CALLS = ("computer_call", "function_call")
_IMAGES = ("https://", "data:image/png;base64,iVBORw0KGg", "data:image/jpeg;base64,/9j/")
_OUTPUTS = ("computer_call_output", "function_call_output")


def click(x, y, button="left"):
    return {"type": "click", "x": x, "y": y, "button": button}


def typed(text):
    return {"type": "type", "text": text}


def keypress(*keys):
    return {"type": "keypress", "keys": list(keys)}


def check(id, code="malicious_instructions", message="The page may hold instructions."):
    return {"id": id, "code": code, "message": message}


def computer(*actions, checks=(), **fields):
    """`fields` overrides the item's own, such as `call_id`."""
    return {"type": "computer_call", "actions": list(actions), "pending_safety_checks": list(checks)} | fields


def function(name, /, **arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def message(text):
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "role": "assistant", "content": [part]}


def reasoning(*summaries):
    return {"type": "reasoning", "summary": [{"type": "summary_text", "text": text} for text in summaries]}


@dataclass
class Status:
    """An HTTP error."""

    status: int
    code: str | None = None
    message: str = "Something went wrong."
    param: str | None = None
    retry_after: float | None = None
    headers: dict = field(default_factory=dict)


@dataclass
class Cut:
    """A stream that offers a click and then stops: by a reset, or `cleanly`."""

    cleanly: bool = False


@dataclass
class Failed:
    """A stream that offers a click and ends in `response.failed`, `response.incomplete` or `error`."""

    code: str = "server_error"
    event: str = "response.failed"


@dataclass
class Drop:
    """The connection closes with no answer."""


@dataclass
class Hang:
    """The stream starts and then says nothing until the client leaves."""


Fault = Status | Cut | Failed | Drop | Hang


class Refused(Exception):
    def __init__(self, message, code=None, param=None, status=400):
        self.fault = Status(status, code, message, param)


@dataclass
class Request:
    path: str
    headers: Mapping
    body: dict
    size: int
    depth: int = 0  # how many replies this conversation has had, if it is stored

    def items(self, *types):
        return [item for item in self.body["input"] if item.get("type", "message") in types]

    def _user_parts(self):
        return [part for item in self.items("message") if item["role"] == "user" for part in item["content"]]

    @property
    def fresh(self):
        """Whether it starts a conversation."""
        return "previous_response_id" not in self.body and all(
            item.get("role") == "user" for item in self.body["input"]
        )

    @property
    def messages(self):
        return [part["text"] for part in self._user_parts() if part["type"] == "input_text"]

    @property
    def outputs(self):
        return self.items(*_OUTPUTS)

    @property
    def acknowledged(self):
        return [ack["id"] for item in self.outputs for ack in item.get("acknowledged_safety_checks", ())]

    @property
    def images(self):
        shown = [part for part in self._user_parts() if part["type"] == "input_image"]
        return shown + [item["output"] for item in self.items("computer_call_output")]

    @property
    def documents(self):
        return [part for part in self._user_parts() if part["type"] == "input_file"]

    @property
    def pngs(self):
        return [base64.b64decode(image["image_url"].partition(",")[2]) for image in self.images]

    @property
    def tools(self):
        return {tool.get("name", tool["type"]): tool for tool in self.body.get("tools", ())}


class ResponsesServer(Loopback):
    base_path = "/v1"
    largest_request = 50 * 2**20
    cancels_handlers = True

    def __init__(self, script=(), *, key="sk-test-0123456789abcdef", record=True):
        """`record=False` keeps only the last request, for long runs."""
        self.script = script if callable(script) else list(script)
        self.key = key
        self.requests = []  # those answered from the script
        self.attempts = 0
        self.rejected = []
        self.files = {}
        self.stored = {}  # response id: its depth and its calls
        self.hanging = 0
        self.offline = False  # while set, every connection drops
        self.middlewares = [self._guard]
        self._record = record
        self._file_names = {}
        self.faults = []
        self._checks = {}
        self._numbers = itertools.count(1)

    def fail(self, *faults):
        self.faults.extend(faults)

    def routes(self):
        return [
            web.post("/{base:.*}v1/responses", self._respond),
            web.post("/{base:.*}v1/files", self._upload),
            web.get("/{base:.*}v1/files", self._list),
            web.delete("/{base:.*}v1/files/{id}", self._delete),
        ]

    @web.middleware
    async def _guard(self, http, handler):
        if self.offline:
            return await self._misbehave(http, Drop())
        key = http.headers.get("api-key") or http.headers.get("Authorization", "").removeprefix("Bearer ")
        if key != self.key:
            return _error(Status(401, "invalid_api_key", f"Incorrect API key provided: {key}."))
        try:
            return await handler(http)
        except Refused as refusal:
            self.rejected.append(refusal.fault.message)
            return _error(refusal.fault)

    async def _upload(self, http):
        form = await http.post()
        if form.get("purpose") not in ("vision", "assistants", "user_data"):
            raise Refused("Invalid purpose.")
        file_id = f"file-{next(self._numbers)}"
        with form["file"].file as file:
            self.files[file_id] = file.read()
        self._file_names[file_id] = form["file"].filename
        return web.json_response({"id": file_id, "object": "file", "purpose": form["purpose"]})

    async def _list(self, http):
        """Two to a page, so that a client has to turn pages."""
        ids = list(self.files)
        rest = ids[ids.index(http.query["after"]) + 1 :] if "after" in http.query else ids
        page = [{"id": each, "object": "file", "filename": self._file_names[each]} for each in rest[:2]]
        return web.json_response({"object": "list", "data": page, "has_more": len(rest) > 2})

    async def _delete(self, http):
        if self.files.pop(http.match_info["id"], None) is None:
            return _error(Status(404, message="No such File object."))
        return web.json_response({"id": http.match_info["id"], "object": "file", "deleted": True})

    async def _respond(self, http):
        raw = await http.read()
        request = Request(http.path_qs, http.headers, json.loads(raw), len(raw))
        self.attempts += 1
        self._validate(request)
        reply = self.faults.pop(0) if self.faults else self._next_reply(request)
        if isinstance(reply, Fault):
            return await self._misbehave(http, reply)
        self.requests[len(self.requests) if self._record else 0 :] = [request]
        response = self._response(request, reply)
        if not request.body.get("stream"):
            return web.json_response(response)
        return web.Response(body=_frames(_events(response)), content_type="text/event-stream")

    def _next_reply(self, request):
        reply = self.script if callable(self.script) else self.script.pop(0) if self.script else "Done."
        return reply(request) if callable(reply) else reply

    def _validate(self, request):
        body, waiting = request.body, []
        if not body.get("model") or not body.get("input"):
            raise Refused("Missing required parameter: 'model' or 'input'.")
        preview = "computer_use_preview" in request.tools
        if preview and body.get("truncation") != "auto":
            raise Refused("The preview tool needs truncation set to auto.")
        if len(request.tools) != len(body.get("tools", ())):
            raise Refused("Tool names must be unique.")
        if previous := body.get("previous_response_id"):
            if previous not in self.stored:
                text = f"Previous response with id '{previous}' not found."
                raise Refused(text, "previous_response_not_found", "previous_response_id")
            request.depth, calls = self.stored[previous]
            waiting = list(calls)
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind in _CALLS:
                if "pending_safety_checks" in item and not preview:
                    raise Refused("Unknown parameter: 'pending_safety_checks'.")
                if kind == "computer_call" and not item.get("action" if preview else "actions"):
                    raise Refused("A computer call has no action.")
                waiting.append((kind, item["call_id"]))
            elif kind in _OUTPUTS:
                if not waiting or waiting.pop(0) != (kind.removesuffix("_output"), item["call_id"]):
                    raise Refused(f"No tool call found, in this place, for output {item['call_id']}.")
                self._validate_checks(item)
            elif kind == "reasoning" and not (previous or item.get("encrypted_content")):
                raise Refused(f"Item with id '{item['id']}' not found.", status=404)
            elif item.get("role") == "user" and waiting:
                break
        if waiting:
            raise Refused(f"No tool output found for call {waiting[0][1]}.", param="input")
        for image in request.images:
            address = image.get("image_url") or ""
            known = address.startswith(_IMAGES)
            if not known and image.get("file_id") not in self.files:
                raise Refused("The image is not valid.")
        for document in request.documents:
            named = document.get("filename", "").endswith(".pdf")
            if not (named and document.get("file_data", "").startswith("data:application/pdf;base64,JVBER")):
                raise Refused("A file needs a name that ends in .pdf, and a PDF as a data URL.")

    def _validate_checks(self, output):
        acknowledged = output.get("acknowledged_safety_checks")
        if acknowledged == []:
            raise Refused("Unknown parameter: 'acknowledged_safety_checks'.")
        if [ack["id"] for ack in acknowledged or ()] != self._checks.get(output["call_id"], []):
            raise Refused(
                f"The safety checks of {output['call_id']} are not acknowledged as they were raised."
            )

    def _response(self, request, reply):
        items = [message(item) if isinstance(item, str) else item for item in _as_list(reply)]
        output = [self._item(request, item) for item in items]
        response = _envelope(f"resp_{next(self._numbers)}", output)
        if request.body.get("store", True):
            calls = dict.fromkeys((item["type"], item.get("call_id")) for item in output)
            self.stored[response["id"]] = request.depth + 1, [call for call in calls if call[0] in _CALLS]
        return response

    def _item(self, request, scripted):
        number, kind = next(self._numbers), scripted["type"]
        prefix = {"computer_call": "cu", "function_call": "fc", "reasoning": "rs"}.get(kind, "msg")
        item = {"id": f"{prefix}_{number}", "status": "completed"} | scripted
        if kind in _CALLS:
            item.setdefault("call_id", f"call_{number}")
        if kind == "reasoning" and "reasoning.encrypted_content" in request.body.get("include", ()):
            item["encrypted_content"] = f"sealed-{number}"
        if kind == "computer_call" and "computer_use_preview" in request.tools:
            item["action"] = next(iter(item.pop("actions")), None)
        if item.get("pending_safety_checks"):
            self._checks[item["call_id"]] = [raised.get("id") for raised in item["pending_safety_checks"]]
        return item

    async def _misbehave(self, http, fault):
        if isinstance(fault, Status):
            return _error(fault)
        stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        if not isinstance(fault, Drop):
            bait = computer(click(1, 1), id="cu_cut", call_id="call_cut", status="completed")
            response = _envelope("resp_cut", [message("I will") | {"id": "msg_cut"}, bait])
            await stream.prepare(http)
            await stream.write(_frames(list(_events(response))[:-1]))
        if isinstance(fault, Failed):
            await stream.write(_frames([_failure(fault, response)]))
        elif isinstance(fault, Hang):
            self.hanging += 1
            try:
                await asyncio.Event().wait()
            finally:
                self.hanging -= 1
        elif fault != Cut(cleanly=True):
            http.transport.close()
        return stream


def _as_list(reply):
    return reply if isinstance(reply, list) else [reply]


def _error(fault):
    headers = fault.headers | ({} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)})
    error = {"message": fault.message, "type": "error", "code": fault.code, "param": fault.param}
    return web.json_response({"error": error}, status=fault.status, headers=headers)


def _envelope(response_id, output):
    usage = {"input_tokens": TOKENS_PER_REPLY - 20, "output_tokens": 20, "total_tokens": TOKENS_PER_REPLY}
    head = {"id": response_id, "object": "response", "created_at": 1, "model": "scripted"}
    return head | {"status": "completed", "output": output, "usage": usage}


def _failure(fault, response):
    error = {"code": fault.code, "message": "The reply failed."}
    if fault.event == "error":
        return {"type": "error", "param": None} | error
    status = fault.event.removeprefix("response.")
    why = {"error": error} if status == "failed" else {"incomplete_details": {"reason": fault.code}}
    return {"type": fault.event, "response": response | {"status": status} | why}


def _frames(events):
    return "".join(
        f"event: {event['type']}\ndata: {json.dumps(event | {'sequence_number': number})}\n\n"
        for number, event in enumerate(events)
    ).encode()


def _streamed(name, text, where, key="text"):
    """Two deltas, and then the whole text again."""
    for delta in (text[: len(text) // 2], text[len(text) // 2 :]):
        yield {"type": f"response.{name}.delta", "delta": delta} | where
    yield {"type": f"response.{name}.done", key: text} | where


def _events(response):
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    for index, item in enumerate(response["output"]):
        where = {"output_index": index, "item_id": item["id"]}
        blank = {key: type(item[key])() for key in ("content", "summary", "arguments") if key in item}
        yield {"type": "response.output_item.added", "output_index": index, "item": item | blank}
        for number, part in enumerate(item.get("summary", ())):
            yield from _streamed("reasoning_summary_text", part["text"], where | {"summary_index": number})
        for number, part in enumerate(item.get("content", ())):
            name, key = ("refusal", "refusal") if part["type"] == "refusal" else ("output_text", "text")
            place = where | {"content_index": number}
            yield {"type": "response.content_part.added", "part": part | {key: ""}} | place
            yield from _streamed(name, part[key], place, key)
        if "arguments" in item:
            yield from _streamed("function_call_arguments", item["arguments"], where, "arguments")
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": response}
