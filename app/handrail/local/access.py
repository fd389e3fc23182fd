"""Who may call the local computer: the holder of this run's token, at this address, from no other site."""

import hmac
from collections.abc import Awaitable, Callable

import msgspec
from aiohttp import web

SDK_PATH = "/screenshare-sdk"


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")


class RefusalError(Exception):
    """Ends a request with an error body in the shape that both imitated services use."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.response = json_response({"error": {"code": code, "message": message}}, status)


class Access:
    def __init__(self, token: str, port: int) -> None:
        self._token = token
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")

    def accepts(self, token: str) -> bool:
        return hmac.compare_digest(token.encode(errors="replace"), self._token.encode())

    @web.middleware
    async def guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        try:
            self._check(request)
            return await handler(request)
        except RefusalError as refusal:
            return refusal.response

    def _check(self, request: web.Request) -> None:
        if request.headers.get("Host") not in self._hosts:
            raise RefusalError(403, "wrong_host", "The local computer answers only at its loopback address.")
        if request.headers.get("Origin") not in (None, f"http://{request.host}"):
            raise RefusalError(403, "wrong_origin", "Other sites may not call the local computer.")
        # The viewer's files are public, and its socket takes the token as its first message.
        if request.path.startswith(f"{SDK_PATH}/"):
            return
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer" or not self.accepts(token):
            raise RefusalError(401, "invalid_token", "The token is missing or wrong.")
