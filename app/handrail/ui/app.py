"""Starts Qt, paints the window, and only then waits for the engine."""

import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from handrail.domain.errors import HandrailError
from handrail.ui.system_libraries import missing_display_advice, missing_library_advice

if TYPE_CHECKING:
    from handrail.ui.main_window import MainWindow
    from handrail.ui.services import Services


def run_window(connect: Callable[[], Awaitable["Services"]]) -> int:
    """Returns the exit status, once the reviewer has quit and the sessions are dealt with."""
    if advice := missing_library_advice() or missing_display_advice():
        print(advice, file=sys.stderr)
        return 1
    if sys.platform == "linux" and os.geteuid() == 0:
        os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"  # Chromium's sandbox refuses to start as root

    import qasync
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from handrail.ui.main_window import MainWindow
    from handrail.ui.theme import apply_theme

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    app = QApplication(["handrail"])
    app.setApplicationName("Handrail")
    app.setDesktopFileName("handrail")
    app.setQuitOnLastWindowClosed(False)
    apply_theme(app)
    window = MainWindow()
    window.show()
    with qasync.QEventLoop(app) as loop, _on_interrupt(lambda: loop.call_soon(window.interrupt)):
        status: int = loop.run_until_complete(_live(window, connect))
    return status


async def _live(window: "MainWindow", connect: Callable[[], Awaitable["Services"]]) -> int:
    await window.painted()
    try:
        await window.attach(await connect())
    except HandrailError as error:
        print(error, file=sys.stderr)
        await window.fail(str(error))
        return 1
    problems = await window.finished()
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


@contextmanager
def _on_interrupt(handle: Callable[[], object]) -> Iterator[None]:
    """Python handles a signal only while it runs, so a socket wakes it from Qt's loop."""
    from PySide6.QtCore import QSocketNotifier

    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(64))
        signal.set_wakeup_fd(writer.fileno())
        numbers = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]
        before = {
            number: signal.signal(number, lambda *_: handle())
            for number in numbers
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN  # under nohup
        }
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
            signal.set_wakeup_fd(-1)
            notifier.setEnabled(False)
