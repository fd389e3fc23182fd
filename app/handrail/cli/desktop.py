"""Opening the window, with the engine behind it."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.cli.instance import Instance
from handrail.domain.spec import SessionSpec
from handrail.ui.app import run_window

if TYPE_CHECKING:
    from handrail.ui.services import Services


def open_window(
    home: Path, spec: SessionSpec | None = None, on_start: Callable[[str], None] | None = None
) -> int:
    """Start `spec` in the window, which is opened unless it is open already. Returns the exit status.

    If this process opens the window, `on_start` gets the id of that one session, on the window's loop.
    """
    instance = Instance(home)
    if (session := instance.own_or_hand_over(spec)) is not None:
        print(f"Started session {session} in the open window." if spec else "Handrail is already open.")
        return 0
    with ExitStack() as at_exit:
        at_exit.callback(instance.release)
        return run_window(lambda: _connect(home, instance, spec, on_start, at_exit))


async def _connect(
    home: Path,
    instance: Instance,
    first: SessionSpec | None,
    on_start: Callable[[str], None] | None,
    at_exit: ExitStack,
) -> "Services":
    # These imports take long enough to freeze the window.
    await asyncio.to_thread(importlib.import_module, "handrail.cli.wiring")
    from handrail.cli.admin import Administration
    from handrail.cli.logs import start_logging
    from handrail.cli.wiring import Engine
    from handrail.engine.thread import EngineThread, ThreadDesk
    from handrail.ui.services import Services

    start_logging(home)
    engine = await asyncio.to_thread(Engine, home)
    on_engine = EngineThread()
    at_exit.callback(lambda: on_engine.close(engine.close()))
    await on_engine(engine.supervisor.recover())

    window_loop, started = asyncio.get_running_loop(), asyncio.Queue[str]()

    async def start(spec: SessionSpec | None) -> str:
        session = await engine.supervisor.start(spec) if spec else ""
        window_loop.call_soon_threadsafe(started.put_nowait, session)
        return session

    async def requests() -> AsyncIterator[str]:
        while True:
            yield await started.get()

    if first:
        session = await on_engine(start(first))
        if on_start:
            on_start(session)
    await on_engine(instance.serve(start))
    desk = ThreadDesk(engine.supervisor, on_engine)
    return Services(desk, Administration(engine.accounts, on_engine), requests())
