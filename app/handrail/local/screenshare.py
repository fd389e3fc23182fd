"""The far end of the viewer: pictures out, and a person's mouse and keys in."""

import asyncio
import contextlib
from typing import Literal

import msgspec
from aiohttp import WSMsgType, web

from handrail.local.access import SDK_PATH, Access
from handrail.local.devices import Devices, UnknownKeyError
from handrail.local.screen import HEIGHT, WIDTH, encode_jpeg
from handrail.local.sessions import Session, Sessions
from handrail.local.tools import ButtonName
from handrail.resources import RESOURCES

_FRAME_SECONDS = 1 / 30
_MAX_SCROLL = 2000


class _Hello(msgspec.Struct):
    token: str
    computer: str
    interactive: bool


class _Message(msgspec.Struct):
    type: Literal["shown", "take", "release", "move", "down", "up", "wheel", "keys", "text"]
    x: int = 0
    y: int = 0
    button: ButtonName = "Left"
    right: int = 0
    down: int = 0
    keys: tuple[str, ...] = ()
    text: str = ""


class ScreenShare:
    def __init__(self, sessions: Sessions, access: Access) -> None:
        self._sessions = sessions
        self._access = access

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get(f"{SDK_PATH}/stream", self._stream),
            web.static(SDK_PATH, RESOURCES / "local" / "viewer"),
        ]

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        with contextlib.suppress(TimeoutError, TypeError, msgspec.DecodeError, ConnectionError):
            hello = msgspec.json.decode(await socket.receive_str(timeout=10), type=_Hello)
            if not self._access.accepts(hello.token):
                await socket.send_json({"error": "START_FAILED", "message": "The token is wrong."})
            elif session := self._sessions.live.get(hello.computer):
                await _Viewer(socket, session, hello.interactive).serve()
            else:
                await socket.send_json(
                    {"error": "START_FAILED", "message": "The computer is not checked out."}
                )
        await socket.close()
        return socket


class _Viewer:
    def __init__(self, socket: web.WebSocketResponse, session: Session, interactive: bool) -> None:
        self._socket = socket
        self._session = session
        self._interactive = interactive
        # At most two pictures are on their way, so that a slow viewer skips frames and never lags.
        self._credit = asyncio.Semaphore(2)

    async def serve(self) -> None:
        await self._tell("connected")
        jobs = (self._send_pictures(), self._listen(), self._session.released.wait())
        tasks = [asyncio.ensure_future(job) for job in jobs]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            self._let_go()

    async def _tell(self, state: str) -> None:
        with contextlib.suppress(ConnectionError):
            await self._socket.send_json({"state": state})

    async def _send_pictures(self) -> None:
        screen, shown = self._session.browser.screen, None
        while not self._session.released.is_set():
            image, next_paint = screen.grab(), screen.next_paint
            pause = asyncio.ensure_future(asyncio.sleep(_FRAME_SECONDS))
            if image != shown:
                shown = image
                await self._socket.send_bytes(await asyncio.to_thread(encode_jpeg, image))
                await self._credit.acquire()
            await pause
            await next_paint.wait()

    async def _listen(self) -> None:
        async for received in self._socket:
            if received.type != WSMsgType.TEXT or self._session.released.is_set():
                return
            message = msgspec.json.decode(received.data, type=_Message)
            if message.type == "shown":
                self._credit.release()
            elif message.type == "take" and self._interactive:
                previous, self._session.controller = self._session.controller, self
                if isinstance(previous, _Viewer) and previous is not self:
                    await previous._tell("view-only")
                await self._tell("controlling")
            elif message.type == "release":
                self._let_go()
                await self._tell("view-only")
            elif self._session.controller is self:
                _relay(message, self._session.browser.devices)

    def _let_go(self) -> None:
        if self._session.controller is self:
            self._session.controller = None
            if not self._session.released.is_set():
                self._session.browser.devices.release_all()


def _relay(message: _Message, devices: Devices) -> None:
    if message.type == "text":
        devices.paste(message.text)
    elif message.type == "keys":
        with contextlib.suppress(UnknownKeyError):
            devices.chord(message.keys)
    else:
        devices.move(max(0, min(WIDTH - 1, message.x)), max(0, min(HEIGHT - 1, message.y)), message.keys)
        if message.type == "down":
            devices.press(message.button, message.keys)
        elif message.type == "up":
            devices.release(message.button, message.keys)
        elif message.type == "wheel":
            devices.scroll(*(max(-_MAX_SCROLL, min(_MAX_SCROLL, by)) for by in (message.right, message.down)))
