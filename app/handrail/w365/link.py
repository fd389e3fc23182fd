"""What the two ways to a Cloud PC, the session API and the gateway, have in common."""

import hashlib
import re
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

import stamina

from handrail.domain.errors import ComputerGone, PoolFull, Unavailable
from handrail.domain.value import Value
from handrail.w365.http import TokenRefused
from handrail.w365.mcp import Result, ToolInfo

T = TypeVar("T")

# The reply for a pool with nothing free is undocumented, so it is recognised by its words.
POOL_FULL = re.compile(
    r"exhaust|capacity|pool\W*(is )?full|no\W?(available|free)"
    r"|no (cloud ?pc|device|computer|machine|session)s? (is |are )?(available|free)",
    re.IGNORECASE,
)


class Place(Value, frozen=True):
    """Where a reserved computer is."""

    session_id: str
    computer_url: str


class Link(Protocol):
    async def reserve(self, key: str) -> Place:
        """If cancelled, the request goes on, and `release` waits for it."""

    def use(self, place: Place, *, proven: bool) -> None:
        """Aim the calls below. `proven`: this computer has answered before."""

    async def state(self) -> str:
        """Waiting, Live or Ready."""

    async def tools(self) -> dict[str, ToolInfo]: ...

    async def call(
        self, name: str, arguments: dict[str, Any], *, repeatable: bool, seconds: float
    ) -> Result: ...

    async def release(self, key: str, session_id: str | None) -> None: ...

    async def close(self, *, leased: bool) -> None:
        """`leased`: the caller was given a lease, and so can find the computer again."""


def as_uuid(key: str) -> str:
    """The service takes only a UUID as an idempotency key."""
    try:
        return str(uuid.UUID(key))
    except ValueError:
        return str(uuid.UUID(bytes=hashlib.sha256(key.encode()).digest()[:16], version=4))


def pool_full(retry_after: float | None = None) -> PoolFull:
    return PoolFull("No computer in the pool is free yet.", retry_after)


def evicted() -> ComputerGone:
    return ComputerGone(
        "The Cloud PC is gone, with whatever was open on it. Windows 365 takes one back after 30 minutes "
        "without use, or when someone else releases it."
    )


def _worth_retrying(error: BaseException) -> bool:
    return isinstance(error, Unavailable) and not (
        isinstance(error, PoolFull | TokenRefused) or error.retry_after
    )


async def with_quick_retries(request: Callable[[], Awaitable[T]]) -> T:
    """Longer waits are the engine's."""
    retrying = stamina.AsyncRetryingCaller(
        attempts=3, timeout=None, wait_initial=0.1, wait_max=1, wait_jitter=0.1
    )
    return await retrying(_worth_retrying, request)
