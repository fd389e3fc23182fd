"""The real app, with a reviewer who approves each step in the dialog as soon as it can be approved.

Arguments: sessions, steps, and the dialog's input guard in seconds. It prints what it saw as JSON.
"""

import asyncio
import json
import sys
import time

import psutil

from handrail.domain.spec import SessionSpec
from handrail.ui.approval import guard
from handrail.ui.approval.dialog import ApprovalDialog
from tests.benchmarks.figures.driving import approve, can_approve, drive, until

SESSIONS, STEPS, guard.DELAY = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
seen = {"shown": [], "approved": [], "memory": [], "stalls": [], "with_sessions": []}
process = psutil.Process()
on_show = asyncio.Event()


def megabytes():
    return process.memory_full_info().pss / 2**20


async def note_stalls():
    while True:
        before = time.monotonic()
        await asyncio.sleep(0.01)
        seen["stalls"].append(time.monotonic() - before - 0.01)


async def share_of_a_core(seconds):
    """Of the app and its child processes."""

    def used():
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)

    children = process.children(recursive=True)
    before = used()
    await asyncio.sleep(seconds)
    return (used() - before) / seconds


async def review(workspace, desk):
    board, dialog = workspace.board, workspace.dialog
    for count in range(1, SESSIONS + 1):
        await desk.start(SessionSpec(f"Pay invoice {count}", "w365"))
        if SESSIONS > 1 and count in (1, SESSIONS):
            await until(lambda count=count: len(board.waiting()) == count)
            await asyncio.sleep(3)
            seen["with_sessions"].append(megabytes())
    if SESSIONS == 20:
        await asyncio.sleep(10)
        seen["waiting_cpu"] = await share_of_a_core(30)  # one round of heartbeats
    watching = asyncio.create_task(note_stalls()) if SESSIONS > 1 else None
    for step in range(STEPS):
        await on_show.wait()
        on_show.clear()
        dialog.activateWindow()
        await until(lambda: can_approve(dialog))
        seen["approved"].append(time.monotonic())
        approve(dialog)
        if STEPS > 100 and step in (STEPS // 10, STEPS - 1):
            seen["memory"].append(megabytes())
    await on_show.wait()
    if watching:
        watching.cancel()


def main():
    frame_shown = ApprovalDialog._frame_shown

    def note_shown(dialog):
        frame_shown(dialog)
        dialog.repaint()
        seen["shown"].append(time.monotonic())
        on_show.set()

    ApprovalDialog._frame_shown = note_shown
    drive(review)
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
