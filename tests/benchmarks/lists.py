"""Long task lists: reading one, queuing its rows in the window, and stopping them."""

import asyncio
import os
import tempfile
import time
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from handrail.cli.admin import Administration
from handrail.cli.archive import JournalArchive
from handrail.cli.wiring import Engine
from handrail.domain.spec import SessionSpec
from handrail.engine.thread import EngineThread, ThreadDesk
from handrail.lists.orders import Order
from handrail.ui.lists.importer import Importer
from handrail.ui.main_window import MainWindow
from handrail.ui.services import Services
from handrail.ui.theme import apply_theme
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.lists import sheet_of
from tests.support.rig import environment


async def timed(name, rows, work, done=lambda: True):
    start = last = time.perf_counter()
    stall, task = 0, asyncio.ensure_future(work)
    while not (task.done() and done()):
        await asyncio.sleep(0.002)
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
    print(f"{rows:>6}  {name:16}{(last - start) * 1000:9.0f}{stall * 1000:15.0f}")
    return task.result()


async def measure(home, rows):
    engine, on_engine, orders = Engine(home), EngineThread(), asyncio.Queue()

    async def requests():
        while True:
            yield await orders.get()

    archive = JournalArchive(engine.journal, engine.accounts.store, engine.equipment.reviewer)
    desk, window = ThreadDesk(engine.supervisor, on_engine), MainWindow()
    window.show()
    await window.attach(Services(desk, Administration(engine.accounts, on_engine), requests(), archive))
    board = window.workspace.board
    # The first session of a run loads the agent's libraries.
    first = await desk.start(SessionSpec("Warm up", "w365"))
    while not (first in board.snapshots and board.snapshots[first].session.need):  # noqa: ASYNC110
        await asyncio.sleep(0.05)

    text = "task,vendor,amount\n" + "".join(f"Pay invoice {n},Contoso,{n}.50\n" for n in range(rows))
    sheet = await timed("read", rows, asyncio.to_thread(sheet_of, home, text))
    order = Order(sheet, SessionSpec("", "w365"))
    await timed("queue", rows, orders.put(order), lambda: len(board.snapshots) > rows)
    importer = window.findChild(Importer)
    await timed("stop the rest", rows, importer.stop(*importer.sheets, running_too=True))
    await timed("look up again", rows, archive.past_runs(sheet.entries))
    await timed("export", rows, archive.export_results(sheet.entries, home / "results.csv"))
    window.interrupt()
    await window.finished()
    on_engine.close(engine.close())


async def main():
    print(f"{'rows':>6}  {'':16}{'ms':>9}{'longest stall':>15}")
    for rows in (100, 1_000):
        with tempfile.TemporaryDirectory() as home, ResponsesServer() as model, W365Server() as cloud:
            os.environ.update(environment(model, cloud))
            await measure(Path(home), rows)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app)
    with qasync.QEventLoop(app) as loop:
        loop.run_until_complete(main())
