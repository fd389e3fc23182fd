"""The base of the test servers."""

import asyncio
import threading

import msgspec
from aiohttp import web


def json_response(value, status=200):
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")


class Loopback:
    """An aiohttp server on its own thread. Subclasses give `routes()`."""

    tls = None
    base_path = ""
    largest_request = 4 * 2**20
    middlewares = ()
    cancels_handlers = False  # when their client leaves

    @property
    def url(self):
        return self.origin + self.base_path

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    async def _start(self):
        app = web.Application(client_max_size=self.largest_request, middlewares=self.middlewares)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.05, handler_cancellation=self.cancels_handlers
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self.tls, backlog=512).start()
        self.origin = f"{'https' if self.tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"

    def hang_up(self):
        """Close every open connection, as a server does with idle ones."""

        async def close():
            for connection in self._runner.server.connections:
                connection.force_close()
            await asyncio.sleep(0.01)

        asyncio.run_coroutine_threadsafe(close(), self._loop).result()

    def __exit__(self, *_):
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
