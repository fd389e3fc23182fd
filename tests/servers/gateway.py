"""A strict Agent 365 gateway on loopback: `W365Server`'s computers behind MCP Streamable HTTP.

Its steps for `fail` are the MCP methods and tool names, `START` and `END` among them.
"""

import uuid

import msgspec
from aiohttp import web

from tests.servers.loopback import json_response
from tests.servers.w365 import STRING, RpcError, W365Server, schema, text_result

START, DETAILS, END = (
    f"mcp_W365ComputerUse_{name}" for name in ("StartSession", "GetSessionDetails", "EndSession")
)
PATH = "/agents/servers/mcp_W365ComputerUse"


class GatewayServer(W365Server):
    def __init__(self, *, takes_key=True, streams=True, reports_status=True, **options):
        super().__init__(**options)
        self.takes_key = takes_key
        self.streams = streams
        self.reports_status = reports_status
        self.gone = text_result("No W365 session found for this id.", error=True)
        self.transports = set()  # clear it to make the gateway forget them
        self._keys = {}

    def tenant(self, **settings):
        return super().tenant(**{"transport": "gateway", "url": self.url + PATH, "pool": ""} | settings)

    def routes(self):
        return [web.post(PATH, self._mcp)]

    async def _mcp(self, request):
        self._admit(request)
        accepted = request.headers.get("Accept", "")
        self._require("application/json" in accepted and "text/event-stream" in accepted, "Accept")
        transport = request.headers.get("Mcp-Session-Id")
        if (await request.json())["method"] == "initialize":
            self._require(transport is None, "initialize starts a new transport session")
            self.transports.add(transport := uuid.uuid4().hex)
        self._require(transport, "Mcp-Session-Id")
        if transport not in self.transports:
            raise web.HTTPNotFound(text="Session not found")
        response = await self._rpc(request, transport)
        response.headers["Mcp-Session-Id"] = transport
        return response

    def _respond(self, message):
        if not self.streams:
            return json_response(message)
        notice = {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info"}}
        events = (b"event: message\r\ndata: %s\r\n\r\n" % msgspec.json.encode(m) for m in (notice, message))
        return web.Response(body=b": ping\r\n\r\n" + b"".join(events), content_type="text/event-stream")

    def _listed(self, params):
        by_id = schema({"sessionId": STRING})
        tools = {
            START: schema(**{"idempotencyKey": STRING} if self.takes_key else {}),
            DETAILS: by_id,
            END: by_id,
        }
        if params.get("_meta", {}).get("sessionId") in self.held:
            tools |= super()._listed(params)
            tools["list_windows"] = by_id  # only some schemas name it
        return tools

    def _run(self, transport, tool, arguments):
        result = self._start_session(arguments) if tool == START else self._on_session(tool, dict(arguments))
        trailer = {"type": "text", "text": f"CorrelationId: {uuid.uuid4()}"}
        return result | {"content": [*result["content"], trailer]}

    def _start_session(self, arguments):
        if set(arguments) != ({"idempotencyKey"} if self.takes_key else set()):
            raise RpcError(-32602, "StartSession takes what its schema lists")
        key = uuid.UUID(arguments["idempotencyKey"]) if self.takes_key else uuid.uuid4()
        session = self._keys.setdefault(key, str(uuid.uuid4()))
        if not self._reserve(session):
            return text_result("No Cloud PCs are available in the pool.", error=True)
        link = f"{self._links(session)['screenshareUrl']}?api-version=1.0"
        return text_result({"sessionId": session, "screenShareUrl": link})

    def _on_session(self, tool, arguments):
        if "sessionId" not in arguments:
            raise RpcError(-32602, "every call names its sessionId")
        session = arguments.pop("sessionId")
        if session not in self.held:
            return self.gone
        if tool == END:
            self._release(session)
            return text_result("Ended.")
        if tool == DETAILS:
            status = self._poll(session)
            return text_result({"status": status} if self.reports_status else {"sessionId": session})
        if self._polls[session] <= self.polls_until_ready:
            return text_result("The device is starting.", error=True)
        return super()._run(session, tool, arguments)
