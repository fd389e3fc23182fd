"""Pool administration through Microsoft Graph."""

import asyncio
from typing import Generic, Self, TypeVar
from urllib.parse import quote, urlsplit

import msgspec

from handrail.domain.errors import HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.pools import (
    Assignment,
    NoPoolAccess,
    Pool,
    PoolPlan,
    check_change,
    check_new,
    check_principal,
)
from handrail.domain.value import prepared
from handrail.domain.wording import excerpt
from handrail.w365 import pool_format
from handrail.w365.http import Http, Reply
from handrail.w365.pool_format import WireAssignment, WirePool
from handrail.w365.tokens import Audience, Tokens

ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 60
MOST_PAGES = 200
_CHECK_FIRST = "The change may have been made, so look at the pool before you try again."

T = TypeVar("T")


class _Page(msgspec.Struct, Generic[T]):
    value: list[T]
    next_link: str | None = msgspec.field(default=None, name="@odata.nextLink")


class _Fault(msgspec.Struct):
    code: str | None = None
    message: str | None = None


class _Failure(msgspec.Struct):
    error: _Fault


class GraphPools:
    def __init__(self, graph_url: str, tokens: Tokens) -> None:
        self._base = f"{graph_url.rstrip('/')}/deviceManagement/virtualEndpoint/cloudPcPools"
        self._http = Http(tokens, Audience.GRAPH, "Microsoft Graph")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def pools(self) -> list[Pool]:
        found = await self._pages(self._base, _Page[WirePool])
        return sorted((each.pool() for each in found), key=lambda pool: pool.plan.name.casefold())

    async def find(self, name_or_id: str) -> Pool:
        pools = await self.pools()
        found = [pool for pool in pools if pool.id == name_or_id]
        found = found or [pool for pool in pools if pool.plan.name.casefold() == name_or_id.casefold()]
        if len(found) != 1:
            how_many = "More than one pool" if found else "No pool"
            raise HandrailError(f"{how_many} has the name or id “{excerpt(name_or_id)}”.")
        return found[0]

    async def create(self, plan: PoolPlan) -> Pool:
        check_new(plan)
        reply = await self._request("POST", self._base, pool_format.creation(plan))
        return _decode(reply, WirePool).pool() if reply.body else await self.find(plan.name)

    async def update(self, pool: Pool, plan: PoolPlan) -> None:
        check_change(pool.plan, plan)
        if plan != pool.plan:
            await self._request("PATCH", self._url(pool.id), pool_format.change(pool.plan, plan))

    async def delete(self, pool_id: str) -> None:
        await self._request("DELETE", self._url(pool_id))

    async def assignments(self, pool_id: str) -> list[Assignment]:
        found = await self._pages(self._url(pool_id, "assignments"), _Page[WireAssignment])
        return [each.assignment() for each in found]

    async def assign(self, pool_id: str, object_id: str) -> None:
        check_principal(object_id)
        await self._request("POST", self._url(pool_id, "assignments"), pool_format.user_assignment(object_id))

    async def unassign(self, pool_id: str, assignment_id: str) -> None:
        await self._request("DELETE", self._url(pool_id, "assignments", assignment_id))

    def _url(self, *segments: str) -> str:
        # An assignment id of ".." would turn its removal into the removal of the pool.
        if not all(segment.strip(". ") for segment in segments):
            raise HandrailError("That is not the id of a pool or an assignment.")
        return "/".join([self._base, *(quote(segment, safe="") for segment in segments)])

    async def _pages(self, url: str, kind: type[_Page[T]]) -> list[T]:
        found: list[T] = []
        for _ in range(MOST_PAGES):
            page = _decode(await self._request("GET", url), kind)
            found += page.value
            if not page.next_link:
                return found
            origin = "{}://{}/".format(*urlsplit(self._base)[:2])
            if not page.next_link.lower().startswith(origin.lower()):
                raise HandrailError("Microsoft Graph's list goes on at another host, which gets no token.")
            url = page.next_link
        raise HandrailError(f"Microsoft Graph's list did not end after {MOST_PAGES} pages.")

    async def _request(self, method: str, url: str, body: object = None) -> Reply:
        """A throttled request was not carried out, so any can be repeated. After a fault, only a read."""
        reading = method == "GET"
        for attempt in range(1, ATTEMPTS + 1):
            try:
                reply = await self._http.request(method, url, repeatable=reading, json=body)
            except OutcomeUnknown as error:
                raise OutcomeUnknown(f"{error} {_CHECK_FIRST}") from None
            if reply.ok:
                return reply
            wait = 2.0 ** (attempt - 2) if reply.retry_after is None else reply.retry_after
            passing = reply.status == 429 or (reading and reply.status in (502, 503, 504))
            if not passing or attempt == ATTEMPTS or wait > LONGEST_WAIT_SECONDS:
                break
            await asyncio.sleep(wait)
        raise _refusal(reply, reading)


def _decode(reply: Reply, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(reply.body, type=prepared(kind))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise HandrailError(
            f"Microsoft Graph's answer cannot be read ({error}). Check its address in Settings."
        ) from None


def _refusal(reply: Reply, reading: bool) -> HandrailError:
    try:
        fault = _decode(reply, _Failure).error
    except HandrailError:
        fault = _Fault()
    text = excerpt(fault.message or "no reason was given", 1000).rstrip(".")
    said = (
        f"Microsoft Graph answered {reply.status}{f' ({excerpt(fault.code)})' if fault.code else ''}: {text}."
    )
    if reply.status == 401:
        return NoPoolAccess(f"{said} Check the sign-in in Settings.")
    if reply.status == 403:
        permission = "CloudPC.Read.All" if reading else "CloudPC.ReadWrite.All"
        return NoPoolAccess(f"{said} Ask an administrator to grant the permission {permission}.")
    if reply.status == 429:
        when = f"in {reply.retry_after:.0f} seconds" if reply.retry_after else "shortly"
        return Unavailable(f"{said} Try again {when}.", reply.retry_after)
    if reply.status >= 500:
        return Unavailable(said) if reading else OutcomeUnknown(f"{said} {_CHECK_FIRST}")
    return HandrailError(said)
