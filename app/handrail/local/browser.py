"""One session's browser: a throwaway profile and an offscreen window.

The window is Qt Quick, since a widget's page dialogs block the process, and so every other session.
"""

import asyncio
import contextlib
import itertools
import json
import secrets
from collections.abc import Sequence
from typing import Any, cast
from urllib.parse import quote_plus

from PySide6.QtCore import QUrl
from PySide6.QtQml import QQmlComponent
from PySide6.QtWebEngineCore import QWebEngineUrlRequestInfo, QWebEngineUrlRequestInterceptor
from PySide6.QtWebEngineQuick import QQuickWebEngineProfile

from handrail.local.devices import Devices
from handrail.local.network import Endpoint, Network, is_local
from handrail.local.screen import Screen
from handrail.resources import RESOURCES

HOME_HOST = "practice.example"
HOME_URL = f"http://{HOME_HOST}/"
VISITOR_HEADER = "X-Practice-Visitor"
_SEARCH_URL = "https://duckduckgo.com/?q="
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_FRAMES_DRAWN = (RESOURCES / "local" / "drawn.js").read_text(encoding="utf-8")


class NavigationError(Exception):
    pass


def _endpoint(url: QUrl) -> Endpoint:
    return url.host(QUrl.ComponentFormattingOption.FullyEncoded), url.port(_DEFAULT_PORTS[url.scheme()])


class _Guard(QWebEngineUrlRequestInterceptor):
    def __init__(self, browser: "Browser") -> None:
        super().__init__()
        self._browser = browser

    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        url = info.requestUrl()
        info.block(not self._browser.may_reach(url))
        if url.host() not in self._browser.network.aliases:
            return
        if url.scheme() == "https":
            # The practice sites have no certificate, and their traffic never leaves this process tree.
            url.setScheme("http")
            info.redirect(url)
        else:
            info.setHttpHeader(VISITOR_HEADER.encode(), self._browser.visitor.encode())


class Browser:
    def __init__(self, session_id: str, network: Network, component: QQmlComponent) -> None:
        self.session_id = session_id
        self.network = network
        # Names this browser to the practice sites. Unlike the session id, nothing else knows it.
        self.visitor = secrets.token_urlsafe()
        self._abandoned = False
        self._profile = QQuickWebEngineProfile()
        self._guard = _Guard(self)
        self._profile.setUrlRequestInterceptor(self._guard)
        # Browser.qml, whose functions and signals Python sees only at run time.
        properties = {"profile": self._profile, "home": HOME_URL}
        self.window = cast(Any, component.createWithInitialProperties(properties))
        self.screen = Screen(self.window)
        self.devices = Devices(self.screen, self.window.command)
        self._tickets = itertools.count()
        self._answers: dict[int, asyncio.Future[str]] = {}
        self._loads: list[asyncio.Future[str]] = []
        self.window.addressEntered.connect(self._open_typed)
        self.window.evaluated.connect(self._evaluated)
        self.window.loaded.connect(self._loaded)
        self.window.interrupted.connect(self._interrupted)
        self.window.show()

    @property
    def url(self) -> str:
        return str(self.window.property("url"))

    @property
    def page_top(self) -> int:
        return int(self.window.property("pageTop"))

    @property
    def _loading(self) -> bool:
        return not self._abandoned and self.window.property("loading") and not self.window.property("asking")

    def may_reach(self, url: QUrl) -> bool:
        if url.scheme() in _DEFAULT_PORTS:
            return self.network.permits(self.session_id, *_endpoint(url))
        return url.scheme() in ("data", "blob", "about")

    async def start_at(self, url: str, seconds: float) -> None:
        """Navigate. The first address given is the session's start URL, which may name a local port."""
        self.network.start_of.setdefault(self.session_id, _endpoint(QUrl(url)))
        await self.navigate(url, seconds)

    async def navigate(self, url: str, seconds: float) -> None:
        if not self.may_reach(QUrl(url)):
            raise NavigationError("that address is on this machine, and only the start URL may be")
        same_page = "#" in url and url.partition("#")[0] == self.url.partition("#")[0]
        if self._loading:
            self.window.command("stop")
            await self._wait_for_load(1)
        self._loads.append(done := asyncio.get_running_loop().create_future())
        self.window.load(url)
        if not same_page:
            try:
                failure = await asyncio.wait_for(done, seconds)
            except TimeoutError:
                failure = f"the page did not load in {seconds:g} seconds"
            if failure:
                raise NavigationError("nothing answered there" if "SOCKS" in failure else failure)
        # A page reports itself loaded before its first picture arrives, and drops input until then.
        await self.settle(2)

    async def _wait_for_load(self, seconds: float) -> None:
        if self._loading:
            self._loads.append(done := asyncio.get_running_loop().create_future())
            await asyncio.wait([done], timeout=seconds)

    async def settle(self, seconds: float) -> None:
        """Wait until the page has drawn what the input so far led to, on another page if need be."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._draw_frames()
                while self._loading:
                    await self._wait_for_load(seconds)
                    await self._draw_frames()

    async def wait_for_first_picture(self) -> bool:
        """Whether the page was new. Until it has drawn, the last one stays on show and input is dropped."""
        if new := bool(await self.evaluate("!window.everDrawn")):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._draw_frames(), 2)
        return new

    async def _draw_frames(self) -> None:
        # Qt cannot await a promise, so the page is asked until it is done.
        question = f"({_FRAMES_DRAWN})({next(self._tickets)})"
        while await self.evaluate(question) is False:  # noqa: ASYNC110
            await asyncio.sleep(0.008)

    async def evaluate(self, expression: str, frame: Sequence[int] = (), seconds: float = 1) -> Any:
        """The value of a script in an isolated world, or None if the page cannot answer in time."""
        if self._abandoned or not self.window.property("scriptable"):
            return None
        ticket = next(self._tickets)
        answer = self._answers[ticket] = asyncio.get_running_loop().create_future()
        self.window.evaluate(ticket, json.dumps(frame), f"JSON.stringify({expression})")
        await asyncio.wait([answer], timeout=seconds)
        del self._answers[ticket]
        return json.loads(answer.result()) if answer.done() else None

    async def catch_up(self) -> None:
        """Let the page handle the input sent so far, so that the next input lands on its effects."""
        await self.evaluate("0", seconds=0.25)

    def abandon(self) -> None:
        """End every wait on the page, so that closing need not sit through a slow one."""
        self._abandoned = True
        self._interrupted()

    def close(self) -> None:
        self.network.start_of.pop(self.session_id, None)
        self.window.hide()
        self.screen.forget()
        # The profile must outlive its pages, and the guard its profile.
        self._guard.setParent(self._profile)
        self.window.destroyed.connect(self._profile.deleteLater)
        self.window.deleteLater()

    def _open_typed(self, text: str) -> None:
        text = text.strip()
        url = QUrl.fromUserInput(text)
        if "://" not in text and not url.isLocalFile():
            host = url.host()
            if " " in text or not ("." in host or is_local(host)):
                url = QUrl(_SEARCH_URL + quote_plus(text))
            elif url.port() == -1 and not is_local(host):
                url.setScheme("https")
        if url.scheme() in ("http", "https") and self.may_reach(url):
            self.window.load(url.toString(QUrl.ComponentFormattingOption.FullyEncoded))
        else:
            self.window.notify("This computer opens web addresses only, and none on your own machine.")

    def _evaluated(self, ticket: int, text: str) -> None:
        if (answer := self._answers.get(ticket)) and not answer.done():
            answer.set_result(text)

    def _loaded(self, failure: str) -> None:
        while self._loads:
            if not (done := self._loads.pop()).done():
                done.set_result(failure)

    def _interrupted(self) -> None:
        """A page dialog stops the page's scripts, so nothing should wait for them."""
        self._loaded("")
        for ticket in self._answers:
            self._evaluated(ticket, "null")
