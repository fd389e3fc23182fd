"""Switching session, the timeline, the list and the wall: `python -m tests.benchmarks.window`."""

import asyncio
import gc
import os
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import qasync
from msgspec.structs import replace
from PySide6.QtWidgets import QApplication, QWidget

from handrail import interpreter
from handrail.cli.window.admin import Administration
from handrail.cli.window.archive import JournalArchive
from handrail.cli.wiring.engine import Engine
from handrail.domain.desk import Snapshot
from handrail.journal.journal import Journal
from handrail.ui.board import Board
from handrail.ui.main_window import MainWindow
from handrail.ui.services import Services
from handrail.ui.sessions.session_list import SessionList
from handrail.ui.theme import apply_theme
from handrail.ui.viewer.wall import Wall
from tests.support.proposals import NotingDesk, pending, plain_png
from tests.support.record import Script

STEPS, SESSIONS = (10, 1000), (10, 100)
THOUGHT = "The invoice list is open, so I will find the invoice and check its amount against the task. " * 2


async def timed(act, done=lambda: True):
    """Seconds until `done()` and the painting after it, and the longest that the window's loop was held."""
    began = last = time.perf_counter()
    act()
    stall, finished = 0.0, False
    while not finished:
        finished = done()
        await asyncio.sleep(0.001)
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
    return last - began, stall


async def stall_within(seconds):
    end = time.perf_counter() + seconds
    return (await timed(lambda: None, lambda: time.perf_counter() > end))[1]


def recorded(journal, steps):
    script = Script(journal)
    for step in range(steps):
        script.step(says=f"{step}. {THOUGHT}")
    return script.end()


async def switching(home, rounds):
    with closing(Journal(home)) as journal:
        sessions = {steps: recorded(journal, steps) for steps in (*STEPS, 0)}
    engine, main = Engine(home), MainWindow()
    archive = JournalArchive(engine.journal, engine.accounts.store, engine.accounts.reviewer)

    async def requests():
        yield await asyncio.Future()

    main.resize(1280, 720)
    main.show()
    admin = Administration(engine.accounts, lambda work: work)
    await main.attach(Services(engine.supervisor, admin, requests(), archive))
    timeline = main.findChild(QWidget, "timeline")
    model, bar = timeline.model(), timeline.verticalScrollBar()

    def at_its_end():
        return model.rowCount() and "given back" in model.index(model.rowCount() - 1).data()

    found = []
    for steps in STEPS:
        shown, stalls = [], []
        for _ in range(rounds):
            main.workspace.select(sessions[0])
            await asyncio.sleep(0.2)
            taken, stall = await timed(partial(main.workspace.select, sessions[steps]), at_its_end)
            shown.append(taken)
            stalls.append(
                max(stall, await stall_within(0.2 + steps / 1500))
            )  # earlier rows are still laid out
        scrolls = [(await timed(lambda: bar.setValue(bar.value() - 40)))[0] for _ in range(rounds)]
        found += [
            (f"Switch to a session of {steps:,} steps", shown),
            (f"Longest stall while switching to {steps:,} steps", stalls),
            (f"Scroll a timeline of {steps:,} steps", scrolls),
        ]
    main.interrupt()
    await main.finished()
    await engine.close()
    return found


class StillDesk(NotingDesk):
    async def live_png(self, session):
        return plain_png("white")


async def crowd(count, rounds):
    sessions = [replace(pending(session=f"s{number}"), lease_state="ready") for number in range(count)]
    board, wall = Board(QApplication.instance()), Wall(StillDesk())
    board.changed.connect(lambda snapshots: [wall.update_session(each) for each in snapshots])
    view = SessionList(board)
    view.resize(250, 660)
    wall.resize(1280, 660)
    view.show()

    def change_all():
        for session in sessions:
            board.receive(Snapshot(replace(session)))
        board.flush()

    changes, openings = [], []
    for _ in range(rounds):
        changes.append((await timed(change_all))[0])
        openings.append((await timed(wall.show))[0])
        await asyncio.sleep(0.2)
        wall.hide()
    view.hide()
    return [
        (f"Redraw the list when all of {count} sessions change", changes),
        (f"Open the wall, {count} sessions", openings),
    ]


async def measure(rounds):
    with tempfile.TemporaryDirectory() as folder:
        found = await switching(Path(folder), rounds)
    return found + [row for count in SESSIONS for row in await crowd(count, rounds)]


def in_qt(work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app)
    interpreter.tune()  # as the app does
    gc.collect()
    with qasync.QEventLoop(app) as loop:
        return loop.run_until_complete(work)


def rows(quick):
    return in_qt(measure(5 if quick else 11))


def print_rows(found):
    print(f"{'ms':<68}{'median':>8}{'worst':>8}")
    for name, seconds in found:
        print(f"{name:<68}{median(seconds) * 1000:>8.0f}{max(seconds) * 1000:>8.0f}")


if __name__ == "__main__":
    print_rows(rows(quick=False))
