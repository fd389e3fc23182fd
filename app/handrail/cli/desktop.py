"""Opening the window, with the engine behind it."""

import asyncio
import importlib
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.cli.instance import Instance, Work
from handrail.cli.journals import require_team, team_url
from handrail.lists.orders import Order
from handrail.settings.home import home_folder
from handrail.ui.app import run_window

if TYPE_CHECKING:
    from handrail.domain.desk import Desk
    from handrail.ui.services import Services


def main() -> None:
    sys.exit(open_window(home_folder()))


def open_window(home: Path, spec: Work = None, on_start: Callable[[str], None] | None = None) -> int:
    """Start `spec` in the window, which is opened unless it is open already. Returns the exit status.

    If this process opens the window, `on_start` gets the id of that one session, on the window's loop.
    """
    instance = Instance(home)
    if (session := instance.own_or_hand_over(spec)) is not None:
        if isinstance(spec, Order):
            print("The open window has the list.")
        else:
            print(f"Started session {session} in the open window." if spec else "Handrail is already open.")
        return 0
    with ExitStack() as at_exit:
        at_exit.callback(instance.release)
        return run_window(lambda: _connect(home, instance, spec, on_start, at_exit))


async def _connect(
    home: Path,
    instance: Instance,
    first: Work,
    on_start: Callable[[str], None] | None,
    at_exit: ExitStack,
) -> "Services":
    # These imports take long enough to freeze the window.
    url = team_url() and require_team()
    for module in ("team_window" if url else "wiring", "archive"):
        await asyncio.to_thread(importlib.import_module, f"handrail.cli.{module}")
    from handrail.cli.admin import Administration
    from handrail.cli.archive import JournalArchive
    from handrail.cli.logs import start_logging
    from handrail.engine.thread import EngineThread, ThreadDesk
    from handrail.ui.services import Services

    start_logging(home)
    behind: Desk
    if url:
        from handrail.cli.team_window import Seat, ThreadTeam

        seat = await asyncio.to_thread(Seat, home, url)
        on_engine = EngineThread()
        at_exit.callback(lambda: on_engine.close(seat.close()))
        await on_engine(seat.desk.open())
        behind, accounts, team = seat.desk, seat.accounts, ThreadTeam(seat.desk, on_engine)
        archive = JournalArchive(seat.journal, accounts.store, lambda: seat.desk.me)
    else:
        from handrail.cli.wiring import Engine

        engine = await asyncio.to_thread(Engine, home)
        on_engine = EngineThread()
        at_exit.callback(lambda: on_engine.close(engine.close()))
        await on_engine(engine.supervisor.recover())
        behind, accounts, team = engine.supervisor, engine.accounts, None
        archive = JournalArchive(engine.journal, accounts.store, engine.equipment.reviewer)

    window_loop, started = asyncio.get_running_loop(), asyncio.Queue[str | Order]()

    async def start(spec: Work) -> str:
        if isinstance(spec, Order):  # the window starts its rows, since it may have to ask about some
            if not team:
                await asyncio.to_thread(accounts.ready_spec, spec.common)
            window_loop.call_soon_threadsafe(started.put_nowait, spec)
            return ""
        session = await behind.start(spec) if spec else ""
        window_loop.call_soon_threadsafe(started.put_nowait, session)
        return session

    async def requests() -> AsyncIterator[str | Order]:
        while True:
            yield await started.get()

    if first:
        session = await on_engine(start(first))
        if on_start:
            on_start(session)
    await on_engine(instance.serve(start))
    desk = ThreadDesk(behind, on_engine)
    return Services(desk, Administration(accounts, on_engine), requests(), archive, team=team)
