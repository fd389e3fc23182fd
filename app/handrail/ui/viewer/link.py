"""Keeps one viewer connected: its token, its control, and recovery from its faults."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from typing import Any

from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError, Unavailable
from handrail.domain.ports import ViewerAccess
from handrail.ui.viewer.faults import FAULTS
from handrail.ui.viewer.page import Host, page_html
from handrail.ui.widgets import spawn

CONNECT_SECONDS = 30.0
STEADY_SECONDS = 60.0  # connected for this long, and earlier faults are forgotten
RENEW_EARLY_SECONDS = 120.0
RENEW_RETRY_SECONDS = 15.0
_CONNECTED = ("connected", "reconnected", "controlling", "view-only")


class ViewerLink:
    def __init__(self, desk: Desk, session: str, host: Host, on_change: Callable[[], None]) -> None:
        self._desk, self._session, self._host, self._on_change = desk, session, host, on_change
        self.connected = False
        self.controlling = False
        self.gave_up = False
        self.problem = ""
        self._access: ViewerAccess | None = None  # set while a viewer is loading or running
        self._page_ready = False
        self._control_wanted = self._control_asked = False
        self._connected_at = 0.0
        self._faults: Counter[str] = Counter()
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        self._run("connect", self._connect(0))

    def want_control(self, wanted: bool) -> None:
        self._control_wanted = wanted
        self.controlling &= wanted
        if self._control_asked != wanted and (self.connected or not wanted):
            self._control_asked = wanted
            self._host.order("control", on=wanted)

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        if self._page_ready:
            self._host.order("stop")
        self._access = None
        self.connected = self.controlling = self._control_asked = self._page_ready = False

    def report(self, kind: str, value: str) -> None:
        if self._access is None:
            return
        if kind == "ready":
            self._page_ready, self._control_asked = True, False
            access = self._access
            self._host.order(
                "connect", script_url=access.script_url, options=access.options, token=access.token
            )
        elif kind == "error":
            self._fail(value if value in FAULTS else "UNKNOWN")
        elif value == "disconnected":
            self._fail("DISCONNECTED")
        else:
            self._follow(value)

    def _follow(self, state: str) -> None:
        connected = state in _CONNECTED
        if connected and not self.connected:
            self._tasks["connect"].cancel()
            self._connected_at, self.problem = time.monotonic(), ""
        elif self.connected and not connected:
            self._run("connect", self._time_out())
        self.connected = connected
        self.controlling = state == "controlling" and self._control_wanted
        self.want_control(self._control_wanted)
        self._on_change()

    def _run(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        if name in self._tasks:
            self._tasks[name].cancel()
        self._tasks[name] = spawn(work, self._give_up)

    async def _connect(self, delay: float) -> None:
        await asyncio.sleep(delay)
        try:
            access = await self._desk.viewer_access(self._session)
        except Unavailable:
            self._fail("UNAVAILABLE")
            return
        html = page_html(access.script_url, access.options.get("viewerUrl"), served=self._host.served)
        self._access = access
        self._host.show_page(html)
        self._run("renew", self._renew(at_once=False))
        await self._time_out()

    async def _time_out(self) -> None:
        await asyncio.sleep(CONNECT_SECONDS)
        self._fail("NO_ANSWER")

    async def _renew(self, *, at_once: bool) -> None:
        while self._access and (at_once or self._access.expires_at is not None):
            if not at_once:
                left = (self._access.expires_at or 0) - time.time()
                await asyncio.sleep(
                    max(left - RENEW_EARLY_SECONDS, left / 2) if left > 1 else RENEW_RETRY_SECONDS
                )
            at_once = False
            try:
                fresh = await self._desk.viewer_access(self._session)
            except HandrailError:
                continue  # the old token may still be good; the viewer says when it is not
            self._access = fresh
            if self._page_ready:
                self._host.order("token", token=fresh.token)

    def _fail(self, code: str) -> None:
        if self.connected and time.monotonic() - self._connected_at > STEADY_SECONDS:
            self._faults.clear()
            self._connected_at = time.monotonic()
        fault, tries = FAULTS[code], self._faults[code]
        self._faults[code] += 1
        if tries >= len(fault.delays):
            self._give_up(fault.sentence)
        elif code == "TOKEN_EXPIRED" and not tries and self._takes_new_token():
            self._run("renew", self._renew(at_once=True))
        else:
            self.stop()
            self.problem = f"{fault.sentence} Trying again…"
            self._run("connect", self._connect(fault.delays[tries]))
            self._on_change()

    def _takes_new_token(self) -> bool:
        """With `computerUrl`, what expires is a media token, which only a new viewer replaces."""
        return self.connected and self._access is not None and "computerUrl" not in self._access.options

    def _give_up(self, sentence: str) -> None:
        self.stop()
        self.gave_up, self.problem = True, sentence
        self._on_change()
