"""Starts what stands behind the window: this home folder's engine, or a seat in a team."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from pathlib import Path

from handrail.cli.window import hand_over
from handrail.cli.window.admin import Administration
from handrail.cli.window.archive import JournalArchive
from handrail.cli.window.hand_over import Work
from handrail.cli.window.instance import Instance
from handrail.cli.wiring.journals import require_team, team_url
from handrail.cli.wiring.logs import start_logging
from handrail.domain.desk import Desk
from handrail.engine.thread import EngineThread, ThreadDesk
from handrail.lists.orders import Order
from handrail.ui.services import Services


async def connect(
    home: Path, instance: Instance, first: Work, on_start: Callable[[str], None] | None, at_exit: ExitStack
) -> Services:
    url = team_url() and require_team()
    behind_module = "handrail.cli.window.seat" if url else "handrail.cli.wiring.engine"
    # This import takes long enough to freeze the window.
    await asyncio.to_thread(importlib.import_module, behind_module)
    start_logging(home)
    behind: Desk
    if url:
        from handrail.cli.window.seat import Seat, ThreadTeam

        seat = await asyncio.to_thread(Seat, home, url)
        on_engine = EngineThread()
        at_exit.callback(lambda: on_engine.close(seat.close()))
        await on_engine(seat.desk.open())
        behind, accounts, team = seat.desk, seat.accounts, ThreadTeam(seat.desk, on_engine)
        archive = JournalArchive(seat.journal, accounts.store, lambda: seat.desk.me)
    else:
        from handrail.cli.wiring.engine import Engine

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
    await on_engine(hand_over.serve(instance, start))
    desk = ThreadDesk(behind, on_engine)
    return Services(desk, Administration(accounts, on_engine), requests(), archive, team=team)
