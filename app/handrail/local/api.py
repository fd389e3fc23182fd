"""The Windows 365 direct session API: checkout, status, MCP and checkin."""

import uuid
from typing import Any, Literal

import msgspec
from aiohttp import web

from handrail.local.access import RefusalError, json_response
from handrail.local.sessions import MAX_SESSIONS, Session, Sessions
from handrail.local.tools import TOOLS, call_tool, list_tools

POOL_ID = "local"
_BAD_JSON, _BAD_REQUEST, _BAD_METHOD, _BAD_ARGUMENTS = -32700, -32600, -32601, -32602


class _Message(msgspec.Struct):
    jsonrpc: Literal["2.0"]
    method: str
    id: int | str | None = None
    params: dict[str, Any] = {}


class _Hello(msgspec.Struct, rename="camel"):
    protocol_version: str
    capabilities: dict[str, Any]
    client_info: dict[str, Any]


class _Call(msgspec.Struct):
    name: str
    arguments: dict[str, Any] = {}


class _RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class SessionApi:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/pools/{pool}/sessions", self._check_out),
            web.delete("/api/sessions/{id}", self._check_in),
            web.get("/computers/{id}/status", self._status),
            web.post("/computers/{id}/mcp", self._mcp),
        ]

    async def _check_out(self, request: web.Request) -> web.Response:
        _require_version(request, "2.0")
        if request.match_info["pool"] != POOL_ID:
            raise RefusalError(404, "unknown_pool", f"The local computer's only pool is “{POOL_ID}”.")
        if await request.read():
            raise RefusalError(400, "unexpected_body", "Checkout takes no body.")
        session_id = request.headers.get("x-ms-sessionId") or str(uuid.uuid4())
        try:
            uuid.UUID(session_id)
        except ValueError:
            raise RefusalError(400, "bad_session_id", "x-ms-sessionId must be a UUID.") from None
        if session_id in self._sessions.released:
            raise RefusalError(409, "released", "That session has been given back.")
        if session_id not in self._sessions.live and len(self._sessions.live) >= MAX_SESSIONS:
            raise RefusalError(429, "pool_exhausted", f"All {MAX_SESSIONS} local computers are in use.")
        await self._sessions.check_out(session_id)
        reply = {"sessionId": session_id, "status": "Succeeded", "connectivityUrl": None}
        return json_response(reply | _links(request, session_id))

    async def _check_in(self, request: web.Request) -> web.Response:
        _require_version(request, "2.0")
        session_id = _matching_id(request, "x-ms-sessionId")
        if session_id not in self._sessions.live:
            raise RefusalError(404, "unknown_session", "There is no such session.")
        await self._sessions.check_in(session_id)
        return web.Response(status=204)

    async def _status(self, request: web.Request) -> web.Response:
        status = "Ready" if self._session(request).opening.done() else "Live"
        return json_response({"status": status} | _links(request, request.match_info["id"]))

    async def _mcp(self, request: web.Request) -> web.Response:
        session = self._session(request)
        if request.content_type != "application/json":
            raise RefusalError(415, "not_json", "MCP messages are application/json.")
        if not session.opening.done():
            raise RefusalError(503, "not_ready", "The computer is still starting.")
        reply: dict[str, Any] = {"jsonrpc": "2.0", "id": None}
        try:
            message = _parse(await request.read())
            if message.id is None:
                session.initialised |= message.method == "notifications/initialized"
                return web.Response(status=202)
            reply["id"] = message.id
            reply["result"] = await _answer(session, message)
        except msgspec.ValidationError as error:
            reply["error"] = {"code": _BAD_ARGUMENTS, "message": str(error)}
        except _RpcError as error:
            reply["error"] = {"code": error.code, "message": str(error)}
        return json_response(reply)

    def _session(self, request: web.Request) -> Session:
        _require_version(request, "1.0")
        if session := self._sessions.live.get(_matching_id(request, "x-ms-computerId")):
            return session
        raise _released()


def _released() -> RefusalError:
    return RefusalError(403, "released", "That computer is not checked out.")


def _parse(body: bytes) -> _Message:
    try:
        return msgspec.json.decode(body, type=_Message)
    except msgspec.ValidationError as error:
        raise _RpcError(_BAD_REQUEST, str(error)) from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise _RpcError(_BAD_JSON, "The message is not JSON.") from error


async def _answer(session: Session, message: _Message) -> dict[str, Any]:
    if message.method == "initialize":
        msgspec.convert(message.params, _Hello)
        server = {"name": "handrail-local", "version": "1.0"}
        return {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": server}
    if message.method not in ("tools/list", "tools/call"):
        raise _RpcError(_BAD_METHOD, f"Unknown method: {message.method}")
    if not session.initialised:
        raise _RpcError(_BAD_REQUEST, "The MCP handshake has not been made.")
    if message.method == "tools/list":
        return {"tools": list_tools()}
    call = msgspec.convert(message.params, _Call)
    if call.name not in TOOLS:
        raise _RpcError(_BAD_ARGUMENTS, f"Unknown tool: {call.name}")
    tool = msgspec.convert(call.arguments, TOOLS[call.name])
    async with session.turn:
        if session.released.is_set():
            raise _released()
        return await call_tool(tool, session.browser)


def _require_version(request: web.Request, version: str) -> None:
    if request.query.getall("api-version", []) != [version]:
        raise RefusalError(400, "bad_api_version", f"Give api-version={version}, once.")


def _matching_id(request: web.Request, header: str) -> str:
    if request.headers.get(header) != request.match_info["id"]:
        raise RefusalError(400, "id_mismatch", f"{header} must repeat the id in the path.")
    return request.match_info["id"]


def _links(request: web.Request, session_id: str) -> dict[str, str]:
    computer = f"http://{request.host}/computers/{session_id}"
    return {"computerUrl": f"{computer}?api-version=1.0", "screenshareUrl": f"{computer}/screenshare"}
