"""A Cloud PC, or the local computer, behind the engine's `Computer` seam."""

import asyncio
import re
import time
from typing import Any

from handrail.domain.actions import CallFunction, ComputerAction
from handrail.domain.errors import HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.png import checked_size
from handrail.domain.ports import Computer, Progress, Tool, ViewerAccess
from handrail.domain.screen import Element, Size
from handrail.domain.spec import Lease
from handrail.settings.model import Tenant
from handrail.w365 import mapping, toolbox, tree, viewer
from handrail.w365.direct import Direct
from handrail.w365.gateway import Gateway
from handrail.w365.http import TokenRefused, lost
from handrail.w365.link import Link, Place
from handrail.w365.mapping import Scale, ToolCall
from handrail.w365.mcp import Result, ToolInfo
from handrail.w365.tokens import Tokens

READY_SECONDS = 120
_KEYBOARD = ("type_text", "press_keys")
_STATES = {
    "Waiting": "A computer is reserved. Waiting for it to start…",
    "Live": "The computer is on. Waiting for its desktop…",
}


def cloud_pc(tenant: Tenant, tokens: Tokens) -> Computer:
    """One session's computer. Nothing is sent until it is used."""
    link = Gateway if tenant.transport == "gateway" else Direct
    return _CloudPc(tenant, tokens, link(tenant, tokens))


class _CloudPc:
    def __init__(self, tenant: Tenant, tokens: Tokens, link: Link) -> None:
        self._tenant = tenant
        self._tokens = tokens
        self._link = link
        self._place: Place | None = None
        self._leased = False
        self._tools: dict[str, ToolInfo] = {}
        self._scale: Scale | None = None

    async def check_out(self, key: str, progress: Progress) -> Lease:
        progress("Reserving a computer…")
        try:
            place = await self._link.reserve(key)
            self._use(place, proven=False)
            frame = await self._first_frame(progress)
        except TokenRefused as error:  # it has never worked, so waiting will not help
            raise HandrailError(str(error)) from None
        self._leased = True
        return Lease(place.session_id, place.computer_url, frame)

    async def _first_frame(self, progress: Progress) -> Size:
        deadline, pause, said = time.monotonic() + READY_SECONDS, 0.02, ""
        while True:
            try:
                await self._get_ready()
                return checked_size(await self.screenshot())
            except TokenRefused:
                raise
            except Unavailable as error:
                if time.monotonic() > deadline:
                    raise Unavailable(f"The computer was not ready in {READY_SECONDS} seconds.") from error
                if str(error) != said:
                    progress(said := str(error))
                await asyncio.sleep(min(error.retry_after or pause, 5))
                pause = min(pause * 1.5, 1)

    async def attach(self, lease: Lease) -> None:
        self._use(Place(lease.session_id, lease.computer_url), proven=True)
        self._leased = True
        self._scale = Scale(lease.screen, await self._get_ready())

    def _use(self, place: Place, *, proven: bool) -> None:
        self._link.use(place, proven=proven)
        self._place, self._scale = place, None

    async def _get_ready(self) -> Size:
        state = await self._link.state()
        if state.lower() != "ready":
            raise Unavailable(_STATES.get(state, _STATES["Waiting"]))
        device = await self._device_size()
        self._tools = await self._link.tools()
        return device

    async def check_in(self, key: str, lease: Lease | None) -> None:
        known = lease or self._place
        await self._link.release(key, known.session_id if known else None)

    async def close(self) -> None:
        await self._link.close(leased=self._leased)

    async def _call(self, name: str, arguments: dict[str, Any]) -> Result:
        if self._place is None:
            raise Unavailable("The computer is not ready yet.")
        return await self._link.call(
            name, arguments, repeatable=toolbox.only_reads(name), seconds=toolbox.seconds_for(arguments)
        )

    async def _device_size(self) -> Size:
        match (await self._call("get_screen_size", {})).json():
            case {"width": int(width), "height": int(height)} if width > 0 and height > 0:
                return Size(width, height)
        raise Unavailable(_STATES["Live"])

    def _ready_scale(self) -> Scale:
        if self._scale is None:
            raise Unavailable("The computer is not ready yet.")
        return self._scale

    async def heartbeat(self) -> None:
        device = await self._device_size()
        self._scale = Scale(self._ready_scale().frame, device)

    async def screenshot(self) -> bytes:
        result = await self._call("take_screenshot", {})
        if result.is_error:
            raise Unavailable(f"The computer could not take a screenshot: {result.text[:300]}")
        frame = checked_size(result.image)
        if self._scale is None or frame != self._scale.frame:
            self._scale = Scale(frame, await self._device_size())
        return result.image

    async def tree(self) -> Element | None:
        scale, tool = self._ready_scale(), self._tools.get("get_accessibility_tree")
        if tool is None:
            return None
        result = await self._call(tool.name, tree.ARGUMENTS)
        return None if result.is_error else tree.parse_tree(result.json(), scale)

    async def tools(self) -> tuple[Tool, ...]:
        return toolbox.offered(self._tools)

    async def open(self, url: str) -> None:
        result = await self._call("browser_navigate", {"url": url})
        if result.is_error:
            raise HandrailError(f"The computer could not open the start page: {result.text[:300]}")

    async def perform(self, action: ComputerAction | CallFunction) -> str:
        scale = self._ready_scale()
        if isinstance(action, CallFunction):
            arguments = toolbox.parse_arguments(action.name, action.arguments, self._tools)
            return toolbox.output(action.name, arguments, await self._call(action.name, arguments))
        await self._send(mapping.for_agent(action, scale, self._tools))
        return ""

    async def relay(self, action: ComputerAction) -> None:
        await self._send(mapping.for_person(action, self._ready_scale(), self._tools))

    async def _send(self, calls: list[ToolCall]) -> None:
        for sent, (name, arguments) in enumerate(calls):
            try:
                result = await self._call(name, arguments)
            except Unavailable as error:
                if sent:
                    raise OutcomeUnknown(f"Only part of the text was typed. {error}") from None
                raise
            if result.is_error:
                raise _refusal(name, result.text)

    async def viewer_access(self) -> ViewerAccess:
        if self._place is None:
            raise Unavailable("The computer is not ready yet.")
        return await viewer.viewer_access(self._tenant, self._tokens, self._place.computer_url)


def _refusal(tool: str, reason: str) -> HandrailError:
    if re.search(r"timed? ?out", reason, re.IGNORECASE):  # passed on by something that stopped waiting
        return lost(toolbox.only_reads(tool), "The computer did not finish the action in time.")
    if tool not in _KEYBOARD:
        return HandrailError(f"The computer refused the action: {reason[:300]}")
    # The reason may quote the keys.
    if "unknown key" in reason.lower():
        return HandrailError("The computer does not know one of those keys.")
    return HandrailError("The computer refused the keyboard input.")
