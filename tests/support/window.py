"""The real window over the real engine, worked as a reviewer works it.

    async with window(home, monkeypatch, model=responses_server, cloud=w365_server) as w:  # both optional
        session = await w.start_practice("pay-invoice")     # or: await w.new_session("Pay the invoice")
        while proposal := await w.next_proposal(session):   # None once it needs something else
            await w.approve()                               # or: await w.deny("Wrong amount")
        await w.click("succeeded")
        state = await w.rig.until(session, lambda s: s.closed)

Controls are found by their object names, among those that are showing. `w.rig` is the engine's side.
"""

import asyncio
import sys
from contextlib import asynccontextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QWidget

from handrail.cli.window.admin import Administration
from handrail.cli.window.archive import JournalArchive
from handrail.ui.main_window import MainWindow
from handrail.ui.services import Services
from handrail.ui.theme import apply_theme
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.dialog import DialogDriver
from tests.support.rig import QUICK, rig


class Driver:
    def __init__(self, main, reviewer, requests):
        self.main = main
        self.dialog = main.workspace.dialog
        self.review = DialogDriver(self.dialog)
        self.rig = reviewer
        self.requests = requests  # put a session's id here, as the command line does
        self._decided = set()

    async def until(self, condition, seconds=45):
        try:
            async with asyncio.timeout(seconds):
                while not (result := condition()):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
        except TimeoutError:
            raise AssertionError(f"It never happened. The window shows: {self.words()}") from None
        return result

    def find(self, name, within=None):
        """The control, or None. By default it is looked for in the main window and its dialogs."""
        found = (within or self.main).findChildren(QWidget, name)
        return next((each for each in reversed(found) if each.isVisible()), None)

    async def shown(self, name, within=None):
        return await self.until(lambda: self.find(name, within))

    def words(self, within=None):
        """All the text that is showing in labels and text boxes."""
        widgets = [each for each in (within or self.main).findChildren(QWidget) if each.isVisible()]
        labels = [each.text() for each in widgets if isinstance(each, QLabel)]
        boxes = [each.toPlainText() for each in widgets if isinstance(each, QPlainTextEdit)]
        return "\n".join(filter(None, labels + boxes))

    async def reads(self, text, within=None):
        await self.until(lambda: text in self.words(within))

    def lines(self, name):
        """The rows of "sessionList" or "timeline", as a screen reader gets them."""
        model = self.main.findChild(QWidget, name).model()
        return [model.index(row, 0).data() for row in range(model.rowCount())]

    async def click(self, name, within=None):
        control = await self.until(lambda: (each := self.find(name, within)) and each.isEnabled() and each)
        QTest.mouseClick(control, Qt.MouseButton.LeftButton)

    async def press(self, keys, within=None):
        """Press a chord such as "Ctrl+R" in that window, by default the main one."""
        top = within or self.main
        await self.activate(top)
        chord = QKeySequence(keys)[0]
        QTest.keyClick(top.windowHandle(), chord.key(), chord.keyboardModifiers())

    async def activate(self, top):
        def is_active():
            QApplication.processEvents()  # another window may have asked for the keyboard a moment ago
            return QApplication.activeWindow() is top or top.activateWindow()

        await self.until(is_active)

    async def type(self, name, text, within=None):
        field = await self.shown(name, within)
        await self.activate(field.window())
        field.setFocus()
        (field.insertPlainText if isinstance(field, QPlainTextEdit) else field.insert)(text)

    async def start(self, task="Do the task", **spec):
        """Start a session behind the window's back, and wait until it is listed."""
        session = await self.rig.start(task, **spec)
        await self.until(lambda: session in self.main.workspace.board.snapshots)
        return session

    async def _started_by(self, action):
        before = set(self.rig.snapshots)
        await action
        await self.until(lambda: self.main.workspace.selected not in {"", *before})
        return self.main.workspace.selected

    async def start_practice(self, task_id):
        async def choose():
            self.find("practice").menu().findChild(QAction, task_id).trigger()

        return await self._started_by(choose())

    async def new_session(self, task, url=""):
        await self.click("newSession")
        await self.type("taskText", task)
        await self.type("startUrl", url)
        return await self._started_by(self.click("start"))

    async def next_proposal(self, session):
        """The session's next proposal, once the dialog shows it; None if it needs something else."""

        def new(state):
            return state.need and not (state.need == "proposal" and state.proposal.id in self._decided)

        state = await self.rig.until(session, lambda state: state.closed or new(state))
        if state.need != "proposal":
            return None
        board = self.main.workspace.board
        await self.until(
            lambda: (
                self.dialog.session_id == session
                and board.snapshots[session].session.proposal == state.proposal
            )
        )
        return state.proposal

    def _on_show(self):
        session = self.dialog.session_id
        return session, self.rig.state(session).proposal

    async def _decision_taken(self, session, proposal):
        self._decided.add(proposal.id)
        await self.rig.until(session, lambda s: s.proposal != proposal or s.proposal_state != "pending")

    async def approve(self):
        """Tick every safety check and approve what the dialog shows, twice if it is a high risk."""
        session, proposal = self._on_show()
        await self.review.tick()
        await self.review.approve()
        await self._decision_taken(session, proposal)

    async def deny(self, reason=""):
        session, proposal = self._on_show()
        await self.review.deny(reason)
        await self._decision_taken(session, proposal)

    async def take_control(self, session):
        await self.press("Ctrl+T", self.dialog if self.dialog.session_id == session else self.main)
        await self.rig.until(session, lambda state: state.control == "person")
        await self.reads("You have control", await self.shown("controlBanner"))

    async def hand_back(self, session, note=""):
        await self.click("handBack")
        await self.type("handBackNote", note)
        await self.click("confirmHandBack")
        await self.rig.until(session, lambda state: state.control != "person")


async def _pump(app):
    while True:
        app.processEvents()
        app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        await asyncio.sleep(0.003)


async def _directly(work):
    return await work


@asynccontextmanager
async def window(home, monkeypatch, model=None, cloud=None, timing=QUICK):
    async with (
        rig(home, monkeypatch, model, cloud, timing) as reviewer,
        window_at(reviewer, monkeypatch) as driver,
    ):
        yield driver


@asynccontextmanager
async def window_at(reviewer, monkeypatch, team=None):
    app = QApplication.instance() or QApplication([])
    if not app.property("themed"):
        apply_theme(app)
    faults = []  # Qt only prints what a slot raises
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: faults.append(error))
    requests = asyncio.Queue()

    async def each_request():
        while True:
            yield await requests.get()

    pump = asyncio.create_task(_pump(app))
    main = MainWindow()
    main.resize(1280, 720)
    main.show()
    engine = reviewer.engine
    admin = Administration(engine.accounts, _directly)
    archive = JournalArchive(engine.journal, engine.accounts.store, engine.accounts.reviewer)
    try:
        await main.attach(Services(reviewer.desk, admin, each_request(), archive, team))
        yield Driver(main, reviewer, requests)
    finally:
        if main.workspace:
            main.interrupt()
            await main.finished()
        main.deleteLater()
        await asyncio.sleep(0.02)
        pump.cancel()
    if faults:
        raise faults[0]


@asynccontextmanager
async def scripted(home, monkeypatch, script, **timing):
    """A window with a scripted model and a Cloud PC, which the driver has as `model` and `cloud`."""
    with ResponsesServer(script) as model, W365Server() as cloud:
        async with window(home, monkeypatch, model, cloud, replace(QUICK, **timing)) as driver:
            driver.model, driver.cloud = model, cloud
            yield driver
