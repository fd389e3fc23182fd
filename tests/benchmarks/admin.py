"""How settings and the Pools page grow with their input: `python -m tests.benchmarks.admin`."""

import asyncio
import os
import tempfile
import time
import timeit
from pathlib import Path

from PySide6.QtWidgets import QApplication

from handrail.cli.accounts import Accounts
from handrail.cli.admin import Administration
from handrail.settings.model import Profile, Settings
from handrail.settings.store import SettingsStore
from handrail.ui.admin.pools_page import PoolsPage
from tests.servers.graph import GraphServer
from tests.support.forms import Hands


def load_ms(store, agents):
    store.save(Settings("0", {str(n): Profile(instructions="Be careful. " * 20) for n in range(agents)}))
    return min(timeit.repeat(store.load, number=1, repeat=50)) * 1000


async def page_ms(store, pools):
    with GraphServer() as graph:
        graph.page_size = 100
        for number in range(pools):
            graph.add(f"Pool {number}")
        os.environ.update(graph.environment())
        page = PoolsPage(Administration(Accounts(store), asyncio.ensure_future))
        started = time.perf_counter()
        page.show()
        await Hands(page).sees("None yet")
        return (time.perf_counter() - started) * 1000


async def main():
    with tempfile.TemporaryDirectory() as home:
        store = SettingsStore(Path(home))
        for agents in (1, 100):
            print(f"Load settings, {agents:>4} agents {load_ms(store, agents):8.2f} ms")
        await page_ms(store, 1)  # imports and fonts
        for pools in (10, 1000):
            print(f"Pools page,    {pools:>4} pools  {await page_ms(store, pools):8.2f} ms")


if __name__ == "__main__":
    app = QApplication(["benchmark", "-platform", "offscreen"])
    asyncio.run(main())
