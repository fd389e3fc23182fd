"""The reviewer of the soak. Its argument is the minutes, and it prints what it saw as JSON."""

import asyncio
import json
import sys
import time
from collections import defaultdict
from contextlib import suppress
from itertools import count

import psutil
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from handrail.domain.commands import Finish
from handrail.domain.errors import NotAllowed
from handrail.domain.practice import practice_spec
from handrail.domain.spec import SessionSpec
from tests.benchmarks.figures.driving import approve, drive

MINUTES = float(sys.argv[1])
seen = {"ended": 0, "switches": 0, "samples": defaultdict(list)}


def sample():
    process, held = psutil.Process(), 0
    children = process.children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            held += child.memory_info().rss
    for what, value in {
        "Memory (RSS), MB": process.memory_info().rss / 2**20,
        "Children's memory, MB": held / 2**20,
        "Threads": process.num_threads(),
        "File handles": process.num_fds(),
        "Child processes": len(children),
        "Widgets": len(QApplication.allWidgets()),
    }.items():
        seen["samples"][what].append(value)


async def keep_sessions_going(board, desk, spec):
    while True:
        session = await desk.start(spec)
        while not (session in board.snapshots and board.snapshots[session].session.closed):
            await asyncio.sleep(0.5)
            if (state := board.snapshots.get(session)) and state.session.need == "answer":
                with suppress(NotAllowed):
                    await desk.send(Finish(session, succeeded=True))
            assert not (state and state.session.failure), state.session.failure
        seen["ended"] += 1


async def watch_each_in_turn(workspace):
    for turn in count():
        await asyncio.sleep(3)
        if turn % 10 == 9:
            QTest.keySequence(workspace.window(), "Ctrl+2")  # the wall
        elif sessions := workspace.board.open_sessions():
            workspace.select(sessions[turn % len(sessions)].id)
        seen["switches"] += 1
        sample()


async def review(workspace, desk):
    specs = [practice_spec(""), *[SessionSpec("Pay the invoices", "w365")] * 3]
    work = [watch_each_in_turn(workspace), *(keep_sessions_going(workspace.board, desk, s) for s in specs)]
    tasks, end = list(map(asyncio.create_task, work)), time.monotonic() + MINUTES * 60
    while time.monotonic() < end:
        await asyncio.sleep(0.25)
        if workspace.dialog.isVisible():
            workspace.dialog.activateWindow()
            approve(workspace.dialog)
        for task in filter(asyncio.Task.done, tasks):
            task.result()
    for task in tasks:
        task.cancel()


if __name__ == "__main__":
    drive(review)
    print(json.dumps(seen))
