"""The engine on a thread of its own, seen from the window's event loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from handrail.domain.actions import ComputerAction
from handrail.domain.commands import Command
from handrail.domain.desk import Desk, Snapshot
from handrail.domain.events import Record
from handrail.domain.ports import ViewerAccess
from handrail.domain.spec import SessionSpec

T = TypeVar("T")


class EngineThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="engine", daemon=True)
        self._thread.start()

    async def __call__(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    def soon(self, work: Callable[[], object]) -> None:
        self._loop.call_soon_threadsafe(work)

    def close(self, last_work: Coroutine[Any, Any, object]) -> None:
        """Blocks, since the window's loop has ended by now."""
        try:
            asyncio.run_coroutine_threadsafe(last_work, self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


class ThreadDesk:
    """A `Desk` that passes each call to one on the engine's thread."""

    def __init__(self, desk: Desk, on_engine: EngineThread) -> None:
        self._desk = desk
        self._on_engine = on_engine

    async def watch(self, listener: Callable[[Snapshot], None]) -> None:
        loop = asyncio.get_running_loop()

        def pass_on(snapshot: Snapshot) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(listener, snapshot)

        await self._on_engine(self._desk.watch(pass_on))

    async def start(self, spec: SessionSpec, files: Sequence[bytes] = ()) -> str:
        return await self._on_engine(self._desk.start(spec, files))

    async def send(self, command: Command) -> None:
        await self._on_engine(self._desk.send(command))

    async def pause_all(self) -> None:
        await self._on_engine(self._desk.pause_all())

    async def records(self, session: str, after: int = 0) -> list[Record]:
        return await self._on_engine(self._desk.records(session, after))

    async def png(self, session: str, frame_hash: str) -> bytes:
        return await self._on_engine(self._desk.png(session, frame_hash))

    async def file(self, session: str, key: str) -> bytes:
        return await self._on_engine(self._desk.file(session, key))

    async def live_png(self, session: str) -> bytes:
        return await self._on_engine(self._desk.live_png(session))

    async def relay(self, session: str, action: ComputerAction) -> None:
        await self._on_engine(self._desk.relay(session, action))

    async def viewer_access(self, session: str) -> ViewerAccess:
        return await self._on_engine(self._desk.viewer_access(session))

    async def shut_down(self, *, keep: bool) -> list[str]:
        return await self._on_engine(self._desk.shut_down(keep=keep))
