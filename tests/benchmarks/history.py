"""History, Oversight and the replay through the window: `python -m tests.benchmarks.history [--quick]`."""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import asynccontextmanager, closing
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import keyring
import keyring.backends.fail
import qasync
from PySide6.QtCore import QDate, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from handrail.cli.window.admin import Administration
from handrail.cli.window.archive import JournalArchive
from handrail.cli.wiring.engine import Engine
from handrail.engine.thread import EngineThread, ThreadDesk
from handrail.interpreter import tune
from handrail.journal import upkeep
from handrail.journal.journal import Journal
from handrail.ui.main_window import MainWindow
from handrail.ui.services import Services
from handrail.ui.theme import apply_theme
from tests.benchmarks.journal import desktop, grown, show, sizes
from tests.support.record import Script

PACE = 0.15  # seconds between presses of a quick reader


async def timed(act, done):
    """Seconds until `done()`, and the longest that the window's loop was held."""
    began = last = time.perf_counter()
    act()
    stall = 0.0
    while True:
        finished = done()
        await asyncio.sleep(0.001)  # after the last, so that the painting counts too
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
        if finished:
            return now - began, stall


def on_the_window_loop(work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    tune()
    keyring.set_keyring(keyring.backends.fail.Keyring())
    app = QApplication.instance() or QApplication([])
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app)
    with qasync.QEventLoop(app) as loop:
        return loop.run_until_complete(work)


@asynccontextmanager
async def window_on(home):
    """The window, what stands behind it, and the queue by which `handrail run` would reach it."""
    engine, on_engine, orders = Engine(home), EngineThread(), asyncio.Queue()

    async def requests():
        while True:
            yield await orders.get()

    archive = JournalArchive(engine.journal, engine.accounts.store, engine.equipment.reviewer)
    desk, admin = ThreadDesk(engine.supervisor, on_engine), Administration(engine.accounts, on_engine)
    main, services = MainWindow(), Services(desk, admin, requests(), archive)
    main.resize(1280, 720)
    main.show()
    await main.attach(services)
    try:
        yield main, services, orders
    finally:
        main.interrupt()
        await main.finished()
        main.deleteLater()
        on_engine.close(engine.close())


class Window:
    def __init__(self, main):
        self._main, self._found = main, {}

    def __getitem__(self, name):
        if name not in self._found:
            self._found[name] = next(
                each for each in self._main.findChildren(QWidget, name) if each.isVisible()
            )
        return self._found[name]

    async def listed(self, act):
        """Times `act` until the list has been filled anew."""
        seen = SimpleNamespace(reset=False)

        def begin():
            act()
            self["history"].model().modelReset.connect(
                lambda: setattr(seen, "reset", True), Qt.ConnectionType.SingleShotConnection
            )

        run = await timed(begin, lambda: seen.reset)
        await asyncio.sleep(0.3)
        return run

    async def search(self, text):
        return await self.listed(lambda: self["searchText"].setText(text))


async def searching(w):
    yield "Open History", [await w.listed(w["tabHistory"].click)]
    runs = []
    for _ in range(5):
        w["tabSessions"].click()
        await asyncio.sleep(0.1)
        runs.append(await w.listed(w["tabHistory"].click))
    yield "Open History again", runs
    yield "Search History for a word that is nowhere", [await w.search(f"zanzibar{n}") for n in range(5)]
    yield "Search History for three words", [await w.search(f"pay invoice 7{n}") for n in range(5)]
    await w.search("")
    choose = w["reviewer"].setCurrentIndex
    yield "Filter History by reviewer", [await w.listed(lambda n=n: choose(n)) for n in (1, 2, 3, 4, 0)]
    w["tabOversight"].click()
    w["period"].setCurrentText("Choose dates")
    w["firstDay"].setDate(QDate(2026, 6, 1))
    w["lastDay"].setDate(QDate(2026, 6, 1))
    await asyncio.sleep(0.5)
    for days in (30, 365):
        yield f"Oversight of {days} days", [await oversight(w, each) for each in (days - 2, days - 1, days)]


async def oversight(w, days):
    first = QDate(2026, 6, 1).addDays(1 - days)
    return await timed(
        lambda: w["firstDay"].setDate(first), lambda: f"in {days} days" in w["cloudSummary"].text()
    )


async def replaying(w, main, steps):
    def drawn():
        slider = main.findChild(QWidget, "scrubber")
        return slider and slider.isVisible() and not w["shownScreen"].image.isNull()

    await w.listed(w["tabHistory"].click)
    yield "Open a replay", [await timed(w["openReplay"].click, drawn)]
    slider, runs = w["scrubber"], []
    for _ in range(8):
        await asyncio.sleep(PACE)
        runs.append(await timed(lambda: QTest.keyClick(slider, Qt.Key.Key_Right), drawn))
    yield "Step on in a replay", runs
    yield (
        "Jump in a replay",
        [await timed(lambda n=n: slider.setValue(steps * n // 10), drawn) for n in (9, 3, 6)],
    )
    w["back"].click()
    await asyncio.sleep(0.1)  # for the reading ahead to stop


def record_a_session(home, steps):
    with closing(Journal(home)) as journal:
        drawn = cache(desktop)
        script = Script(journal, screens=lambda step: drawn(step % 30))
        for _ in range(steps):
            script.step(says="I will press the button that pays the invoice.", risk="high")
        script.end()
        list(upkeep.compact(journal))


async def sized(measured, size, what):
    found = [row async for row in measured]
    stalls = max(stall for _, runs in found for _, stall in runs)
    times = [(f"{name}, {size}", [seconds for seconds, _ in runs]) for name, runs in found]
    return [*times, (f"Longest stall of the window in {what}, {size}", [stalls])]


async def measure(quick):
    found = []
    for events in sizes(quick)[::-1]:  # the first also pays for the imports
        async with window_on(grown(events)) as (main, *_):
            await asyncio.sleep(1)
            found += await sized(searching(Window(main)), f"{events:,} events", "History")
    for steps in (10, 100 if quick else 1_000):
        with tempfile.TemporaryDirectory() as folder:
            record_a_session(Path(folder), steps)
            async with window_on(Path(folder)) as (main, *_):
                found += await sized(replaying(Window(main), main, steps), f"{steps:,} steps", "a replay")
    return found


def rows(quick):
    return on_the_window_loop(measure(quick))


if __name__ == "__main__":
    show(rows("--quick" in sys.argv))
