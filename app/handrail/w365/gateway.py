"""The Agent 365 gateway: one MCP server for every Cloud PC, with tools to reserve and release them."""

import asyncio
import contextlib
import re
from typing import Any
from urllib.parse import quote, urlsplit

from handrail.domain.errors import ComputerGone, HandrailError, OutcomeUnknown, PoolFull, Unavailable
from handrail.settings.model import Tenant
from handrail.w365.http import Http, Reply, lost
from handrail.w365.link import POOL_FULL, Place, as_uuid, evicted, pool_full, with_quick_retries
from handrail.w365.mcp import SECONDS, Mcp, Result, ToolInfo
from handrail.w365.tokens import Audience, Tokens

_URL = "https://agent365.svc.cloud.microsoft/agents/{tenant}servers/mcp_W365ComputerUse"
_START, _DETAILS, _END = (
    f"mcp_W365ComputerUse_{name}" for name in ("StartSession", "GetSessionDetails", "EndSession")
)
_START_SECONDS = 120
_NOTICE_CHARACTERS = 1000  # a longer text is some tool's output
_GONE = re.compile(
    r"no (active|w365) session found|session (not found|expired|has been terminated)", re.IGNORECASE
)
_UNFINDABLE = (
    "The gateway's reply was lost, and it offers no way to find the Cloud PC that it may have reserved. "
    "If there is one, it is billed until Windows 365 takes it back, after 30 minutes without use."
)


def _says_gone(result: Result) -> bool:
    return len(result.text) < _NOTICE_CHARACTERS and bool(_GONE.search(result.text))


def _computer_url(screen_share_url: str) -> str:
    parts = urlsplit(screen_share_url)
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/screenshare")).geturl()


class Gateway:
    _session_id: str

    def __init__(self, tenant: Tenant, tokens: Tokens) -> None:
        path = f"tenants/{quote(tenant.tenant_id, safe='')}/" if tenant.tenant_id else ""
        self._agent = tenant.agent_app_id or tenant.client_id
        self._http = Http(tokens, Audience.GATEWAY, "the Agent 365 gateway")
        self._mcp = Mcp(self._http, tenant.url or _URL.format(tenant=path), {}, self._explain)
        self._starting: asyncio.Task[None] | None = None
        self._place: Place | None = None
        self._reply_lost: bool | None = None  # unknown until this process tries a checkout

    def _explain(self, reply: Reply) -> HandrailError | None:
        if reply.status == 403:
            app = f"the app {self._agent}" if self._agent else "the agent's app"
            return HandrailError(
                f"The gateway refused this agent. Ask an administrator to consent to Tools.ListInvoke.All "
                f"for {app}, and to assign its agent user to a pool."
            )
        # A 404 with such words is about the transport's session, not the Cloud PC's.
        return evicted() if reply.status not in (401, 404) and _GONE.search(reply.text) else None

    async def reserve(self, key: str) -> Place:
        self._reply_lost = bool(self._reply_lost)
        await self._finish_starting()
        return self._place or await with_quick_retries(lambda: self._start(key))

    async def _takes_key(self) -> bool:
        start = (await self._mcp.tools({})).get(_START)
        if start is None:
            raise HandrailError("That address offers no Cloud PCs. Check the gateway's address in Settings.")
        return start.takes("idempotencyKey")

    async def _start(self, key: str) -> Place:
        arguments = {"idempotencyKey": as_uuid(key)} if await self._takes_key() else {}
        # Only the reply names the Cloud PC, so the request outlives a cancellation.
        self._starting = asyncio.create_task(self._start_session(arguments))
        await asyncio.shield(self._starting)
        assert self._place
        return self._place

    async def _start_session(self, arguments: dict[str, Any]) -> None:
        try:
            result = await self._mcp.call(_START, arguments, repeatable=False, seconds=_START_SECONDS)
            match result.json():
                case {"sessionId": str(session_id)} as found if session_id and not result.is_error:
                    link = found.get("screenShareUrl") or found.get("screenshareUrl") or ""
                    self._place, self._reply_lost = Place(session_id, _computer_url(str(link))), False
                case _ if POOL_FULL.search(result.text):
                    raise pool_full()
                case _ if result.is_error:
                    raise HandrailError(f"The gateway reserved no Cloud PC: {result.text[:300]}")
                case _:
                    raise OutcomeUnknown("The gateway's reply named no Cloud PC.")
        except OutcomeUnknown as error:
            self._reply_lost = True
            raise (Unavailable(str(error)) if arguments else HandrailError(_UNFINDABLE)) from None

    async def _finish_starting(self) -> None:
        if self._starting:
            with contextlib.suppress(HandrailError):
                await asyncio.shield(self._starting)

    def use(self, place: Place, *, proven: bool) -> None:
        self._session_id = place.session_id

    async def state(self) -> str:
        """With no status, the first call to the computer is the proof."""
        match (await self.call(_DETAILS, {}, repeatable=True, seconds=SECONDS)).json():
            case {"status": "Waiting" | "Live" as status}:
                return str(status)
        return "Ready"

    async def tools(self) -> dict[str, ToolInfo]:
        return await self._mcp.tools({"_meta": {"sessionId": self._session_id}})

    async def call(self, name: str, arguments: dict[str, Any], *, repeatable: bool, seconds: float) -> Result:
        aimed = arguments | {"sessionId": self._session_id}
        try:
            result = await self._mcp.call(name, aimed, repeatable=repeatable, seconds=seconds)
        except ComputerGone:
            await self._raise_if_gone(name)
            raise lost(repeatable, "The computer had a fault while it was working.") from None
        if _says_gone(result):
            await self._raise_if_gone(name)
        return result

    async def _raise_if_gone(self, said_by: str) -> None:
        """A web page can say "session expired" too, so only a tool that quotes no page is believed."""
        if said_by in (_DETAILS, "get_screen_size"):
            raise evicted() from None
        with contextlib.suppress(Unavailable):
            await self.call("get_screen_size", {}, repeatable=True, seconds=SECONDS)

    async def release(self, key: str, session_id: str | None) -> None:
        await self._finish_starting()
        if not session_id and not self._place and self._reply_lost is not False:
            if not await self._takes_key():
                raise HandrailError(_UNFINDABLE)
            try:
                await self.reserve(key)  # asking again is the only way to learn the key's Cloud PC
            except PoolFull:
                return  # so it has none
            except BaseException:
                self._reply_lost = True
                raise
        if found := session_id or (self._place and self._place.session_id):
            await with_quick_retries(lambda: self._end(found))

    async def _end(self, session_id: str) -> None:
        with contextlib.suppress(ComputerGone):
            result = await self._mcp.call(_END, {"sessionId": session_id}, repeatable=True)
            if result.is_error and not _says_gone(result):
                raise Unavailable(f"The gateway did not take the Cloud PC back: {result.text[:300]}")
        self._place = None

    async def close(self, *, leased: bool) -> None:
        try:
            await self._finish_starting()
            if self._place and not leased:  # nobody else knows of it
                with contextlib.suppress(HandrailError):
                    await self._end(self._place.session_id)
        finally:
            await self._http.close()
