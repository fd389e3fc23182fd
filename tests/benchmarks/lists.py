"""Reading, queuing and stopping a task list in the window: `python -m tests.benchmarks.lists`."""

import asyncio
import os
import tempfile
from pathlib import Path

from handrail.domain.spec import SessionSpec
from handrail.lists.orders import Order
from handrail.ui.lists.importer import Importer
from tests.benchmarks.history import on_the_window_loop, sized, timed, window_on
from tests.benchmarks.journal import show
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.lists import sheet_of
from tests.support.rig import environment


async def awaited(work, done=lambda: True):
    task = asyncio.ensure_future(work)
    run = await timed(lambda: None, lambda: task.done() and done())
    task.result()
    return [run]


async def importing(home, count):
    text = "task,vendor,amount\n" + "".join(f"Pay invoice {n},Contoso,{n}.50\n" for n in range(count))
    sheet = sheet_of(home, text)
    async with window_on(home) as (window, services, orders):
        board, archive = window.workspace.board, services.archive
        # The first session of a run loads the agent's libraries.
        first = await services.desk.start(SessionSpec("Warm up", "w365"))
        await timed(lambda: None, lambda: first in board.snapshots and board.snapshots[first].session.need)

        yield "Read a task list", await awaited(asyncio.to_thread(sheet_of, home, text))
        order = Order(sheet, SessionSpec("", "w365"))
        yield "Queue a task list", await awaited(orders.put(order), lambda: len(board.snapshots) > count)
        importer = window.findChild(Importer)
        yield "Stop a task list", await awaited(importer.stop(*importer.sheets, running_too=True))
        yield "Look up a task list's earlier runs", await awaited(archive.past_runs(sheet.entries))
        yield (
            "Export a task list's results",
            await awaited(archive.export_results(sheet.entries, home / "results.csv")),
        )


async def measure():
    found = []
    for count in (10, 1_000):
        with tempfile.TemporaryDirectory() as home, ResponsesServer() as model, W365Server() as cloud:
            os.environ.update(environment(model, cloud))
            found += await sized(importing(Path(home), count), f"{count:,} rows", "a task list")
    return found


def rows(quick):
    return on_the_window_loop(measure())


if __name__ == "__main__":
    show(rows(quick=False))
