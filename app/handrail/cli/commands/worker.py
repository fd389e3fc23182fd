"""`handrail worker`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli.wiring.journals import require_team
from handrail.domain.errors import HandrailError
from handrail.settings.home import home_folder

if TYPE_CHECKING:
    from handrail.engine.parts import Timing
    from handrail.team.notices import Pace


def worker(
    concurrency: Annotated[
        int, typer.Option(min=1, max=1000, help="Sessions at once. A task list counts as one.")
    ] = 20,
    health_port: Annotated[int, typer.Option(min=0, max=65535, help="Serve GET /health on this port.")] = 0,
    health_host: Annotated[str, typer.Option(help="The address to serve it on.")] = "127.0.0.1",
) -> None:
    """Run a team's sessions, with no window, until told to stop."""
    require_team()
    from handrail.engine.parts import Timing
    from handrail.team.notices import Pace

    serve(home_folder(), Timing(), Pace(), concurrency, (health_host, health_port))


def serve(home: Path, timing: "Timing", pace: "Pace", concurrency: int, health: tuple[str, int]) -> None:
    import asyncio
    import signal
    from contextlib import AsyncExitStack, closing

    from handrail.cli.wiring.accounts import Accounts
    from handrail.cli.wiring.equipment import Equipment
    from handrail.cli.wiring.logs import start_logging
    from handrail.settings.store import SettingsStore
    from handrail.team.journal import TeamJournal
    from handrail.team.probes import health_check, metrics
    from handrail.team.worker import Worker

    async def work(journal: TeamJournal) -> None:
        equipment = Equipment(Accounts(SettingsStore(home)))
        running, loop = Worker(journal, equipment, timing, pace, concurrency), asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(running.drain))
        async with AsyncExitStack() as stack:
            stack.push_async_callback(equipment.local.close)
            stack.enter_context(metrics(running))
            if health[1]:
                await stack.enter_async_context(health_check(running, *health))
            print(f"Working as {journal.login}, on up to {concurrency} sessions.", flush=True)
            await running.run()

    with closing(TeamJournal(home, require_team())) as journal:
        if "worker" not in journal.roles:
            raise HandrailError(
                f"The login {journal.login} is not a worker. Make one with: "
                "handrail team add-user NAME --role worker"
            )
        SettingsStore(home).load()  # nobody is here to mend broken settings, so say so now
        start_logging(home)
        # psycopg cannot use Windows' usual event loop.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(work(journal))
