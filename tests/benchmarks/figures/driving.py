"""Starting the real app with a scripted reviewer inside it."""

import asyncio
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from handrail.__main__ import main
from handrail.ui.main_window import MainWindow


def drive(review):
    """Runs `review(workspace, desk)` once the window is ready, and quits after it."""
    attach, reviewing = MainWindow.attach, []

    async def attach_and_review(window, services):
        await attach(window, services)
        reviewing.append(asyncio.create_task(review(window.workspace, services.desk)))
        reviewing[0].add_done_callback(lambda _: window.interrupt())

    MainWindow.attach = attach_and_review
    del sys.argv[1:]
    try:
        main()
    except SystemExit as end:
        assert not end.code
    return reviewing[0].result()


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


def can_approve(dialog):
    return dialog.isVisible() and dialog.findChild(QWidget, "approve").isEnabled()


def approve(dialog):
    while can_approve(dialog):  # a high risk takes two presses
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
