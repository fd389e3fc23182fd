"""History, Oversight and the replay through the window: `python -m tests.benchmarks.history [EVENTS ...]`."""

import asyncio
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import keyring
import keyring.backends.fail
import qasync
from PySide6.QtCore import QDate, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from handrail.cli.admin import Administration
from handrail.cli.archive import JournalArchive
from handrail.cli.wiring import Engine
from handrail.engine.thread import EngineThread, ThreadDesk
from handrail.journal import upkeep
from handrail.journal.journal import Journal
from handrail.ui.main_window import MainWindow
from handrail.ui.services import Services
from handrail.ui.theme import apply_theme
from tests.benchmarks.journal import desktop, fill
from tests.support.record import Script

STEPS = 60
PACE = 0.15  # seconds between presses of a quick reader


async def timed(act, done):
    """Seconds until `done()`, the longest that the window's loop was held, and that thread's CPU time."""
    cpu = time.thread_time()
    began = last = time.perf_counter()
    act()
    stall = 0.0
    while True:
        finished = done()
        await asyncio.sleep(0.001)  # after the last, so that the painting counts too
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
        if finished:
            return now - began, stall, time.thread_time() - cpu


def show(what, runs):
    taken, stalls, cpu = ([seconds * 1000 for seconds in column] for column in zip(*runs, strict=True))
    print(
        f"  {what:<44}{median(taken):8.0f}{max(taken):8.0f}{max(stalls):15.0f}{median(cpu):8.0f}", flush=True
    )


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
        await asyncio.sleep(0.5)
        return run

    async def search(self, text):
        return await self.listed(lambda: self["searchText"].setText(text))


async def searching(w):
    show("Open History, the first time", [await w.listed(w["tabHistory"].click)])
    runs = []
    for _ in range(5):
        w["tabSessions"].click()
        runs.append(await w.listed(w["tabHistory"].click))
    show("Open History again", runs)
    show("Type a word that is nowhere", [await w.search(f"zanzibar{n}") for n in range(5)])
    show("Type three words", [await w.search(f"pay invoice 7{n}") for n in range(5)])
    await w.search("")
    choose = w["reviewer"].setCurrentIndex
    show("Choose a reviewer", [await w.listed(lambda n=n: choose(n)) for n in (1, 2, 3, 4, 0)])


async def oversight(w):
    w["tabOversight"].click()
    w["period"].setCurrentText("Choose dates")
    w["firstDay"].setDate(QDate(2026, 6, 1))
    w["lastDay"].setDate(QDate(2026, 6, 1))
    for days in (30, 365):
        first = QDate(2026, 6, 1).addDays(1 - days)
        run = await timed(
            lambda first=first: w["firstDay"].setDate(first),
            lambda days=days: f"in {days} days" in w["cloudSummary"].text(),
        )
        show(f"Oversight of {days} days", [run])


async def scrubbing(w, main, session, kind):
    w["tabHistory"].click()
    await w.search(session)

    def drawn():
        return main.findChild(QWidget, "scrubber").isVisible() and not w["shownScreen"].image.isNull()

    show(f"Open a replay, {kind} frames", [await timed(w["openReplay"].click, drawn)])
    slider = w["scrubber"]
    for what, pause, keys in (
        ("Step on", PACE, [Qt.Key.Key_Right] * 20),
        ("Step on, as fast as frames come", 0, [Qt.Key.Key_Right] * 20),
    ):
        runs = []
        for key in keys:
            await asyncio.sleep(pause)
            runs.append(await timed(lambda key=key: QTest.keyClick(slider, key), drawn))
        show(f"  {what}", runs)
    runs = []
    for place in (0, 55, 12):  # none of them has been read ahead
        await asyncio.sleep(1)
        runs.append(await timed(lambda place=place: slider.setValue(place), drawn))
    show("  Jump far", runs)
    w["back"].click()
    await asyncio.sleep(0.5)


def long_session(journal):
    script = Script(journal, screens=desktop)
    for _ in range(STEPS):
        script.step(says="I will press the button that pays the invoice.", risk="high")
    return script


async def measure(home, events):
    with closing(Journal(home)) as journal:
        packed = long_session(journal).end()
        list(upkeep.compact(journal))
        fill(journal, events)
    engine, on_engine = Engine(home), EngineThread()
    await on_engine(engine.supervisor.recover())

    async def no_requests():
        yield await asyncio.Future()

    archive = JournalArchive(engine.journal, engine.accounts.store, engine.equipment.reviewer)
    desk, admin = ThreadDesk(engine.supervisor, on_engine), Administration(engine.accounts, on_engine)
    main = MainWindow()
    main.resize(1280, 720)
    main.show()
    await main.attach(Services(desk, admin, no_requests(), archive))
    fresh = long_session(engine.journal).id  # still open, so its frames stay as they came
    await asyncio.sleep(2)
    print(f"{f'{events:,} events, ms':<46}{'median':>8}{'worst':>8}{'longest stall':>15}{'UI CPU':>8}")
    w = Window(main)
    await searching(w)
    await scrubbing(w, main, fresh, "fresh 1440×900")
    await scrubbing(w, main, packed, "compacted")
    await oversight(w)
    main.interrupt()
    await main.finished()
    main.deleteLater()
    on_engine.close(engine.close())


async def main():
    keyring.set_keyring(keyring.backends.fail.Keyring())
    for events in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            await measure(Path(folder), events)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app)
    with qasync.QEventLoop(app) as loop:
        loop.run_until_complete(main())
