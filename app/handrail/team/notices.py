"""Waking up when the database has news, and at a steady pace in case a notice was lost."""

import asyncio
import contextlib
import threading
from dataclasses import dataclass
from typing import Literal

import psycopg

from handrail.team.database import TeamDatabase


@dataclass(frozen=True)
class Pace:
    """In seconds."""

    tick: float = 1
    seat: float = 12  # a silent window keeps its claim, and control, for this long
    stalled: float = 30  # and a silent worker its sessions
    verdict: float = 45  # an order waits for a worker
    drain: float = 25  # input in flight may take, when a worker is told to stop


class Notices:
    """It listens on a thread, since psycopg's async mode does not run on Windows' usual event loop."""

    def __init__(self, database: TeamDatabase, channel: Literal["desks", "workers"], tick: float) -> None:
        self._database, self._channel, self._tick = database, channel, tick
        self._news = asyncio.Event()
        self._closed = threading.Event()

    def open(self) -> None:
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=(loop,), name="notices", daemon=True).start()

    def wake(self) -> None:
        self._news.set()

    async def wait(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._tick):
                await self._news.wait()
        self._news.clear()

    def close(self) -> None:
        self._closed.set()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        while not self._closed.is_set():
            # RuntimeError: the loop has closed.
            with contextlib.suppress(psycopg.Error, RuntimeError), self._database.connect() as connection:
                connection.execute(f"LISTEN handrail_{self._channel}")
                while not self._closed.is_set():
                    for _ in connection.notifies(timeout=self._tick):
                        loop.call_soon_threadsafe(self._news.set)
            self._closed.wait(self._tick)
