"""The Pools page, with few pools and many: `python -m tests.benchmarks.admin`."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from handrail.cli.window.admin import Administration
from handrail.cli.wiring.accounts import Accounts
from handrail.settings.store import SettingsStore
from handrail.ui.admin.pools_page import PoolsPage
from tests.benchmarks.history import on_the_window_loop
from tests.benchmarks.journal import show
from tests.servers.graph import GraphServer
from tests.support.forms import Hands


async def opening(store, pools):
    with GraphServer() as graph:
        graph.page_size = 100
        for number in range(pools):
            graph.add(f"Pool {number}")
        os.environ.update(graph.environment())
        page = PoolsPage(Administration(Accounts(store), asyncio.ensure_future))
        started = time.perf_counter()
        page.show()
        await Hands(page).sees("None yet")
        page.deleteLater()
        return time.perf_counter() - started


async def measure(times):
    with tempfile.TemporaryDirectory() as home:
        store = SettingsStore(Path(home))
        await opening(store, 1)  # imports and fonts
        return [
            (f"Open the Pools page, {pools:,} pools", [await opening(store, pools) for _ in range(times)])
            for pools in (10, 1_000)
        ]


def rows(quick):
    return on_the_window_loop(measure(3 if quick else 10))


if __name__ == "__main__":
    show(rows(quick=False))
