"""The computers that are checked out."""

import asyncio
import contextlib
from dataclasses import dataclass, field

from PySide6.QtCore import QUrl
from PySide6.QtQml import QQmlComponent, QQmlEngine

from handrail.local.browser import HOME_URL, Browser, NavigationError
from handrail.local.network import Network
from handrail.resources import RESOURCES

MAX_SESSIONS = 24


@dataclass
class Session:
    browser: Browser
    opening: asyncio.Task[None]
    initialised: bool = False
    # Tool calls run one at a time, as they do on a Cloud PC.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    released: asyncio.Event = field(default_factory=asyncio.Event)
    # The viewer whose person has the mouse and keys.
    controller: object = None


class Sessions:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._engine = QQmlEngine()
        self._component = QQmlComponent(self._engine, QUrl.fromLocalFile(RESOURCES / "local" / "Browser.qml"))
        if self._component.isError():
            raise RuntimeError(self._component.errorString())
        self.live: dict[str, Session] = {}
        self.released: set[str] = set()

    async def check_out(self, session_id: str) -> None:
        if session_id not in self.live:
            browser = Browser(session_id, self._network, self._component)
            self.live[session_id] = Session(browser, asyncio.create_task(_open_home(browser)))
        await asyncio.wait([self.live[session_id].opening])

    async def check_in(self, session_id: str) -> None:
        session = self.live.pop(session_id)
        self.released.add(session_id)
        session.released.set()
        session.opening.cancel()
        session.browser.abandon()
        async with session.turn:
            session.browser.close()


async def _open_home(browser: Browser) -> None:
    # A browser whose home page is slow still works.
    with contextlib.suppress(NavigationError):
        await browser.navigate(HOME_URL, 20)
