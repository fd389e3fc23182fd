"""The engine with its real parts, for one home folder."""

from pathlib import Path

from handrail.cli.wiring.accounts import Accounts
from handrail.cli.wiring.equipment import Equipment
from handrail.engine.parts import Timing
from handrail.engine.supervisor import Supervisor
from handrail.journal.journal import Journal
from handrail.journal.upkeep import Upkeep
from handrail.settings.store import SettingsStore


class Engine:
    """Await `supervisor.recover()`, use the supervisor, and `close`, all on one event loop."""

    def __init__(self, home: Path, timing: Timing | None = None) -> None:
        self.journal = Journal(home)
        self.accounts = Accounts(SettingsStore(home))
        self.equipment = Equipment(self.accounts)
        self.supervisor = Supervisor(self.journal, self.equipment, timing or Timing())
        self._upkeep = Upkeep(self.journal, lambda: self.accounts.store.load().retention_days)

    async def close(self) -> None:
        """Sessions that the reviewer has neither stopped nor kept by now are stopped."""
        await self.supervisor.shut_down(keep=False)
        await self.equipment.local.close()
        self._upkeep.stop()
        self.journal.close()
