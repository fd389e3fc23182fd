"""What stands behind the window in a team, in place of an engine."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from handrail.cli.wiring.accounts import Accounts
from handrail.domain.errors import HandrailError
from handrail.domain.ports import Computer
from handrail.domain.team import Shift
from handrail.engine.thread import EngineThread
from handrail.settings.store import SettingsStore
from handrail.team.desk import TeamDesk
from handrail.team.journal import TeamJournal
from handrail.team.notices import Pace


class Seat:
    """Await `desk.open()`, use the desk, and `close`, all on one event loop."""

    def __init__(self, home: Path, url: str, pace: Pace | None = None) -> None:
        self.journal = TeamJournal(home, url)
        self.accounts = Accounts(SettingsStore(home))
        self.desk = TeamDesk(self.journal, self._own_sign_in, pace or Pace())

    def _own_sign_in(self, pool: str) -> Computer:
        if self.accounts.store.load().w365.takes_secret:
            raise HandrailError("In a team, sign in to Windows 365 as yourself, not with an app's secret.")
        return self.accounts.cloud_pc(pool)

    async def close(self) -> None:
        await self.desk.shut_down(keep=True)
        self.journal.close()


class ThreadTeam:
    """A `Team` that passes each call to a desk on the engine's thread."""

    def __init__(self, desk: TeamDesk, on_engine: EngineThread) -> None:
        self._desk, self._on_engine = desk, on_engine
        self.me, self.may_decide = desk.me, desk.may_decide

    def follow_shift(self, listener: Callable[[Shift], None]) -> None:
        loop = asyncio.get_running_loop()

        def pass_on(shift: Shift) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(listener, shift)

        self._on_engine.soon(lambda: self._desk.follow_shift(pass_on))

    def claim(self, session: str) -> None:
        self._on_engine.soon(lambda: self._desk.claim(session))

    async def colleagues(self) -> list[str]:
        return await self._on_engine(self._desk.colleagues())
