"""The main window's frame. It paints at once; what fills it is imported when the engine is up."""

import asyncio
import builtins
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QPaintEvent, QPixmap
from PySide6.QtWidgets import QApplication, QProgressBar, QStackedLayout, QWidget

from handrail.resources import RESOURCES
from handrail.ui.widgets import Label, column, notice, row, shortcut, spawn

if TYPE_CHECKING:
    from handrail.ui.services import Services
    from handrail.ui.workspace import Workspace

# A window that starts minimised or covered may never be painted.
_PAINT_SECONDS = 0.5
_SIZE = QSize(1440, 900)
_TITLE_BAR = QSize(4, 32)

# PySide hooks every later import, for a `__feature__` syntax that Handrail does not use. The hook reads
# each module's source, which is slow, and its probing can make pydantic fail to import.
builtins.__import__ = vars(builtins)["__orig_import__"]


class MainWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("mainWindow")
        self.setWindowTitle("Handrail")
        room = self.screen().availableSize() - _TITLE_BAR
        self.resize(_SIZE.boundedTo(room))
        self.workspace: Workspace | None = None
        self._painted = asyncio.Event()
        self._done = asyncio.Event()
        self._problems: list[str] = []
        self._asking: asyncio.Task[None] | None = None
        self._leaving = False
        self._interrupted = False

        self._doing = Label("Starting…", tone="muted", name="doing")
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress.setFixedWidth(220)
        self._progress.setAccessibleName("Progress")
        middle = column(None, Label("Handrail", kind="title"), self._doing, self._progress, None)
        self._splash = QWidget()
        self._splash.setLayout(row(None, middle, None))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._splash)
        shortcut(self, "Ctrl+Q", self.request_quit)

    async def painted(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._painted.wait(), _PAINT_SECONDS)
        self.activateWindow()  # without a window manager nothing else would

    async def attach(self, services: "Services") -> None:
        from handrail.ui.workspace import Workspace

        QApplication.setWindowIcon(QPixmap(RESOURCES / "icons" / "handrail.png"))
        workspace = Workspace(services, self)
        workspace.quit_requested.connect(self.request_quit)
        await workspace.open()
        self.workspace = workspace
        self._pages.addWidget(workspace)
        self._pages.setCurrentWidget(workspace)
        self._progress.setMaximum(1)  # an endless bar keeps a timer running
        workspace.take_focus()
        if self._interrupted:
            self.interrupt()

    async def fail(self, message: str) -> None:
        self._progress.hide()
        self._doing.setText("Could not start.")
        if not self._interrupted:
            self._asking = spawn(notice(self, "Handrail cannot start", message))
            await asyncio.wait([self._asking])

    async def finished(self) -> list[str]:
        """Waits for the quit. Returns a sentence for each computer that could not be given back."""
        await self._done.wait()
        return self._problems

    def request_quit(self) -> None:
        if self.workspace is None:
            self.interrupt()
        elif not self._leaving and (self._asking is None or self._asking.done()):
            self._asking = spawn(self._ask_and_quit(self.workspace))

    def interrupt(self) -> None:
        """Stop the sessions and quit, with no question: nobody may be there to answer."""
        self._interrupted = True
        if self._asking:
            self._asking.cancel()
        if self.workspace:
            self._leave(self.workspace, keep=False)

    async def _ask_and_quit(self, workspace: "Workspace") -> None:
        keep = await workspace.ask_to_quit()
        if keep is not None:
            self._leave(workspace, keep=keep)

    def _leave(self, workspace: "Workspace", *, keep: bool) -> None:
        if self._leaving:
            return
        self._leaving = True
        self._doing.setText("Closing…" if keep else "Giving the computers back…")
        self._progress.setMaximum(0)
        self._pages.setCurrentWidget(self._splash)
        closing = spawn(self._shut_down(workspace, keep), self._problems.append)
        closing.add_done_callback(lambda _: self._done.set())

    async def _shut_down(self, workspace: "Workspace", keep: bool) -> None:
        self._problems += await workspace.shut_down(keep=keep)
        if self._problems and not self._interrupted:
            self._progress.hide()
            text = "\n\n".join(self._problems)
            self._asking = spawn(notice(self, "Not every computer was given back", text))
            await asyncio.wait([self._asking])
        self.hide()

    def bring_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painted.set()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._done.is_set():
            event.ignore()
            self.request_quit()
