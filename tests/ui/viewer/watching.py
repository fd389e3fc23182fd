"""A live screen on a desk that follows the control table and notes what it is asked."""

import asyncio
import io
import time
from functools import cache

from msgspec.structs import replace
from PIL import Image, ImageDraw
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from handrail.domain.commands import LoseControl, ReturnControl, TakeControl
from handrail.domain.desk import Snapshot
from handrail.domain.errors import HandrailError, NotAllowed
from handrail.domain.screen import Size
from handrail.domain.session import Session
from handrail.domain.spec import Lease, SessionSpec
from handrail.ui.viewer.live_screen import LiveScreen
from handrail.ui.widgets import column, shortcut
from tests.support.dialog import until

SCREEN = Size(1280, 720)


@cache
def screen_png():
    image, png = Image.new("RGB", (SCREEN.width, SCREEN.height), "white"), io.BytesIO()
    ImageDraw.Draw(image).rectangle((0, 0, 1280, 90), "navy")
    ImageDraw.Draw(image).rectangle((200, 300, 600, 500), "orange")
    image.save(png, "PNG")
    return png.getvalue()


def ready(name="s1", task="Pay invoice 42", **fields):
    lease = Lease(name, "https://device.example/computers/pc-1", SCREEN)
    return Session(
        name, SessionSpec(task), 0, **{"lease_state": "ready", "lease": lease, "opened": True, **fields}
    )


async def let_pass(seconds):
    """Only for showing that something does not happen."""
    end = time.monotonic() + seconds
    await until(lambda: time.monotonic() > end)


class WatchedDesk:
    def __init__(self):
        self.session = ready()
        self.listener = None
        self.sent, self.relayed, self.screenshots = [], [], []
        self.screenshot = screen_png()  # or an error
        self.relay_error = None
        self.relay_open = asyncio.Event()
        self.relay_open.set()
        self.fences_at_once = True
        self.access = None  # makes a ViewerAccess from a token
        self.tokens = 0

    def change(self, **fields):
        self.session = replace(self.session, **fields)
        self.listener(Snapshot(self.session))

    async def send(self, command):
        self.sent.append(command)
        taken = "person" if self.fences_at_once else "fencing"
        if command.session == self.session.id:
            self.change(
                control={TakeControl: taken, ReturnControl: "agent", LoseControl: "paused"}[type(command)]
            )

    async def live_png(self, session):
        self.screenshots.append(session)
        if isinstance(self.screenshot, Exception):
            raise self.screenshot
        return self.screenshot

    async def relay(self, session, action):
        await self.relay_open.wait()
        if self.session.control != "person":
            raise NotAllowed("Take control first.")
        if self.relay_error:
            raise self.relay_error
        self.relayed.append(action)

    async def viewer_access(self, session):
        if not self.access:
            raise HandrailError("This computer has no video.")
        self.tokens += 1
        return self.access(f"secret-{self.tokens}")


class Hands:
    """Mouse and keys that enter by the window, as real ones do."""

    def __init__(self, live):
        self.live = live

    def __getitem__(self, name):
        return next(each for each in self.live.findChildren(QWidget, name)[::-1])

    @property
    def handle(self):
        return self.live.window().windowHandle()

    @property
    def caption(self):
        return self["pictureCaption"].text()

    @property
    def problem(self):
        return self["screenProblem"].text()

    @property
    def webviews(self):
        return [each for each in self.live.findChildren(QWidget) if each.inherits("QWebEngineView")]

    def at(self, x, y, screen=SCREEN):
        canvas = self["screen"]
        point = QPoint(round(x * canvas.width() / screen.width), round(y * canvas.height() / screen.height))
        return canvas.mapTo(self.live.window(), point)

    def click(
        self, x, y, button=Qt.MouseButton.LeftButton, held=Qt.KeyboardModifier.NoModifier, screen=SCREEN
    ):
        QTest.mouseClick(self.handle, button, held, self.at(x, y, screen))

    def press(self, keys):
        chord = QKeySequence(keys)[0]
        QTest.keyClick(self.handle, chord.key(), chord.keyboardModifiers())

    def type(self, text):
        for character in text:
            QTest.keyClicks(QApplication.focusWidget(), character)

    async def shows(self, caption):
        await until(
            lambda: self.caption.startswith(caption), lambda: f"{caption}: {self.caption} {self.problem}"
        )

    async def take_control(self):
        self.press("Ctrl+T")
        await until(lambda: self.live.typing_in_control, "control")


class Watcher(Hands):
    """The live screen in a window that has shortcuts and a text box of its own."""

    def __init__(self, desk):
        super().__init__(LiveScreen(desk))
        self.desk, self.window, self.box, self.fired = desk, QWidget(), QLineEdit(), []
        self.window.setLayout(column(self.live, self.box))
        self.window.resize(900, 700)
        shortcut(self.window, "Ctrl+T", self.live.toggle_control)
        shortcut(self.window, "Ctrl+N", lambda: self.fired.append("new"))
        self.live.pause_all_requested.connect(lambda: self.fired.append("pause"))
        desk.listener = self.live.show_session

    async def open(self, caption="Screenshots"):
        self.window.show()
        self.window.activateWindow()
        self.desk.change()
        await until(self.window.isActiveWindow)
        await self.shows(caption)
