"""A thin MCP client for both dialects: one JSON reply to a POST, or a stream of events."""

import asyncio
import contextlib
import functools
import itertools
import json
import re
from collections.abc import AsyncIterator, Callable
from importlib.metadata import PackageNotFoundError, version
from typing import Any, Generic, TypeVar

import httpx
import msgspec

from handrail.domain.errors import HandrailError, Unavailable
from handrail.domain.value import prepared
from handrail.w365.http import Http, Reply, TokenRefused, lost, whole_body

T = TypeVar("T")

SECONDS = 35  # the service gives up at 30
_PAGES = 100
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
_NOT_RUN = {-32700, -32600, -32601, -32602}  # bad JSON, request, method or arguments


class _Block(msgspec.Struct):
    type: str
    text: str = ""
    data: bytes = b""  # msgspec undoes the base64 as it parses


class Result(msgspec.Struct, rename="camel"):
    content: list[_Block] = []
    is_error: bool | None = None

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.content if block.type == "text")

    @property
    def image(self) -> bytes:
        return next((block.data for block in self.content if block.type == "image"), b"")

    def json(self) -> Any:
        """The first JSON object or array, or None. The gateway puts other lines around it."""
        text = self.text
        if start := re.search(r"^ *[{\[]", text, re.MULTILINE):
            with contextlib.suppress(ValueError, RecursionError):
                return json.JSONDecoder().raw_decode(text, start.end() - 1)[0]
        return None


class ToolInfo(msgspec.Struct, rename="camel"):
    name: str
    description: str | None = None
    input_schema: dict[str, Any] = {}

    def takes(self, argument: str) -> bool:
        return argument in (self.input_schema.get("properties") or ())


class _Page(msgspec.Struct, rename="camel"):
    tools: list[ToolInfo]
    next_cursor: str | None = None


class _Hello(msgspec.Struct, rename="camel"):
    protocol_version: str = "2024-11-05"


class _Fault(msgspec.Struct):
    code: int
    message: str = ""


class _Head(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None


class _Answer(_Head, Generic[T]):
    result: T | None = None
    error: _Fault | None = None


@functools.cache
def _own_version() -> str:
    try:
        return version("handrail")
    except PackageNotFoundError:
        return "0"


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The data of each server-sent event."""
    line: list[bytes] = []
    data: list[bytes] = []
    async for chunk in chunks:
        *finished, rest = chunk.split(b"\n")
        for end in finished:
            whole = b"".join([*line, end]).removesuffix(b"\r")
            line = []
            if whole.startswith(b"data:"):
                data.append(whole[5:])
            elif not whole and data:
                yield b"\n".join(data)
                data = []
        line.append(rest)


async def _read_answer(response: httpx.Response, chunks: AsyncIterator[bytes]) -> bytes:
    """The body, or in a stream the first message that is neither a notification nor the server's request."""
    if not response.headers.get("content-type", "").startswith("text/event-stream"):
        return await whole_body(response, chunks)
    async for data in _events(chunks):
        with contextlib.suppress(*_UNREADABLE):
            if msgspec.json.decode(data, type=prepared(_Head)).method is None:
                # Reading to the end keeps the connection, but a server may hold the stream open.
                with contextlib.suppress(TimeoutError, httpx.HTTPError):
                    async with asyncio.timeout(0.05):
                        await whole_body(response, chunks)
                return data
    return b""


class Mcp:
    """`explain` turns an HTTP refusal that is particular to the service into an error."""

    def __init__(
        self, http: Http, url: str, headers: dict[str, str], explain: Callable[[Reply], HandrailError | None]
    ) -> None:
        self._http = http
        self._url = url
        self._headers = {"Accept": "application/json, text/event-stream", **headers}
        self._explain = explain
        self._ids = itertools.count(1)
        self._greeting = asyncio.Lock()
        self._session: dict[str, str] | None = None  # the headers that the handshake asks for

    async def tools(self, params: dict[str, Any]) -> dict[str, ToolInfo]:
        found: dict[str, ToolInfo] = {}
        cursor: dict[str, str] = {}
        for _ in range(_PAGES):
            page = _accepted(await self._ask("tools/list", params | cursor, _Page, True, SECONDS))
            found |= {tool.name: tool for tool in page.tools}
            if not page.next_cursor:
                return found
            cursor = {"cursor": page.next_cursor}
        raise HandrailError("The computer's list of tools does not end.")

    async def call(
        self, name: str, arguments: dict[str, Any], *, repeatable: bool, seconds: float = SECONDS
    ) -> Result:
        """A refusal is returned, not raised, since its text may quote what was typed."""
        params = {"name": name, "arguments": arguments}
        answer = await self._ask("tools/call", params, Result, repeatable, seconds)
        if isinstance(answer, _Fault):
            return Result([_Block("text", answer.message)], is_error=True)
        return answer

    async def _ask(
        self, method: str, params: dict[str, Any], shape: type[T], repeatable: bool, seconds: float
    ) -> T | _Fault:
        message = self._request(method, params)
        session = await self._greet()
        reply = await self._post(message, session, repeatable, seconds)
        if reply.status == 404 and session:  # the server forgot the transport's session, and ran nothing
            reply = await self._post(message, await self._greet(stale=session), repeatable, seconds)
        return self._parse(reply, message, shape, repeatable)

    async def _greet(self, stale: dict[str, str] | None = None) -> dict[str, str]:
        async with self._greeting:
            if self._session is None or self._session is stale:
                self._session = None
                client = {"name": "handrail", "version": _own_version()}
                params = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client}
                message = self._request("initialize", params)
                reply = await self._post(message, {}, True, SECONDS)
                hello = _accepted(self._parse(reply, message, _Hello, True))
                session = {}
                if name := reply.headers.get("Mcp-Session-Id"):
                    session = {"Mcp-Session-Id": name, "MCP-Protocol-Version": hello.protocol_version}
                done = {"jsonrpc": "2.0", "method": "notifications/initialized"}
                self.require_ok(await self._post(done, session, True, SECONDS), repeatable=True)
                self._session = session
            return self._session

    def _request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        return {"jsonrpc": "2.0", "id": next(self._ids), "method": method, "params": params}

    async def _post(
        self, message: dict[str, Any], session: dict[str, str], repeatable: bool, seconds: float
    ) -> Reply:
        return await self._http.request(
            "POST",
            self._url,
            json=message,
            headers=self._headers | session,
            repeatable=repeatable,
            seconds=seconds,
            read=_read_answer,
        )

    def require_ok(self, reply: Reply, *, repeatable: bool) -> None:
        if reply.ok:
            return
        if error := self._explain(reply):
            raise error
        if reply.status == 401:
            raise TokenRefused
        if reply.status in (429, 503):
            raise Unavailable("The computer is busy or not ready.", reply.retry_after)
        if reply.status >= 500 or reply.status == 408:
            raise lost(repeatable, f"The computer's service had a fault (HTTP {reply.status}).")
        raise HandrailError(f"The computer's service refused the request (HTTP {reply.status}).")

    def _parse(self, reply: Reply, asked: dict[str, Any], shape: type[T], repeatable: bool) -> T | _Fault:
        self.require_ok(reply, repeatable=repeatable)
        try:
            answer: _Answer[T] = msgspec.json.decode(reply.body, type=prepared(_Answer[shape]))  # type: ignore[valid-type]
        except _UNREADABLE:
            answer = _Answer()
        if answer.error and answer.error.code in _NOT_RUN:
            return answer.error
        if answer.error:
            raise self._explain(reply) or lost(repeatable, "The computer had a fault while it was working.")
        if answer.result is None or str(answer.id) != str(asked["id"]):
            raise lost(repeatable, "The computer's reply was broken or cut short.")
        return answer.result


def _accepted(answer: T | _Fault) -> T:
    if isinstance(answer, _Fault):
        raise HandrailError(f"The computer refused to start work: {answer.message[:300]}")
    return answer
