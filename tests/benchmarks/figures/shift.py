"""The real app, with a reviewer who approves each step in the dialog as soon as it can be approved.

Arguments: sessions, steps, and the dialog's input guard in seconds. It prints what it saw as JSON.
"""

import asyncio
import json
import sys
import time

import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from handrail.cli.desktop import open_window
from handrail.domain.spec import SessionSpec
from handrail.settings.home import home_folder
from handrail.ui.approval import guard
from handrail.ui.approval.dialog import ApprovalDialog
from handrail.ui.main_window import MainWindow

SESSIONS, STEPS, guard.DELAY = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
seen = {"shown": [], "approved": [], "memory": [], "stalls": []}
process = psutil.Process()
on_show = asyncio.Event()


def megabytes():
    return process.memory_full_info().pss / 2**20


async def until(condition):
    while not condition():  # noqa: ASYNC110
        await asyncio.sleep(0.005)


async def note_stalls():
    while True:
        before = time.monotonic()
        await asyncio.sleep(0.01)
        seen["stalls"].append(time.monotonic() - before - 0.01)


async def share_of_a_core(seconds):
    before = time.process_time()
    await asyncio.sleep(seconds)
    return (time.process_time() - before) / seconds


async def review(window, desk):
    board, dialog = window.workspace.board, window.workspace.dialog
    await asyncio.sleep(1)
    seen["idle"] = megabytes()
    for count in range(1, SESSIONS + 1):
        await desk.start(SessionSpec(f"Pay invoice {count}", "w365"))
        if count in (1, SESSIONS):
            await until(lambda count=count: len(board.waiting()) == count)
            await asyncio.sleep(3 if SESSIONS > 1 else 0)
            seen.setdefault("with_sessions", []).append(megabytes())
    if SESSIONS > 1:
        await asyncio.sleep(SESSIONS / 10)
        seen["waiting_cpu"] = await share_of_a_core(10)
    watching = asyncio.create_task(note_stalls())
    for step in range(STEPS):
        await on_show.wait()
        on_show.clear()
        dialog.activateWindow()
        await until(lambda: dialog.findChild(QWidget, "approve").isEnabled())
        seen["approved"].append(time.monotonic())
        while dialog.findChild(QWidget, "approve").isEnabled():
            QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
        if step in (STEPS // 10, STEPS - 1):
            seen["memory"].append(megabytes())
    await on_show.wait()
    watching.cancel()


def main():
    attach, frame_shown = MainWindow.attach, ApprovalDialog._frame_shown

    async def attach_and_review(window, services):
        await attach(window, services)
        window.reviewing = asyncio.create_task(review(window, services.desk))
        window.reviewing.add_done_callback(lambda task: (window.interrupt(), task.result()))

    def note_shown(dialog):
        frame_shown(dialog)
        dialog.repaint()
        seen["shown"].append(time.monotonic())
        on_show.set()

    MainWindow.attach, ApprovalDialog._frame_shown = attach_and_review, note_shown
    open_window(home_folder())
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
