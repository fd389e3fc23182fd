"""The window's way to pools and connection tests. The work is done on the engine's loop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from handrail.cli.wiring import checks
from handrail.cli.wiring.accounts import Accounts
from handrail.domain.pools import Assignment, Pool, PoolPlan
from handrail.settings.model import Profile, Tenant
from handrail.ui.admin.protocol import Finding

if TYPE_CHECKING:
    from handrail.w365.pools import GraphPools

T = TypeVar("T")


class OnEngine(Protocol):
    def __call__(self, work: Coroutine[Any, Any, T], /) -> Awaitable[T]: ...


class Administration:
    def __init__(self, accounts: Accounts, on_engine: OnEngine) -> None:
        self.settings = accounts.store
        self._accounts = accounts
        self._on_engine = on_engine

    async def list_pools(self) -> list[Pool]:
        return await self._with_graph(lambda graph: graph.pools())

    async def create_pool(self, plan: PoolPlan) -> Pool:
        return await self._with_graph(lambda graph: graph.create(plan))

    async def update_pool(self, pool: Pool, plan: PoolPlan) -> None:
        await self._with_graph(lambda graph: graph.update(pool, plan))

    async def delete_pool(self, pool_id: str) -> None:
        await self._with_graph(lambda graph: graph.delete(pool_id))

    async def assignments(self, pool_id: str) -> list[Assignment]:
        return await self._with_graph(lambda graph: graph.assignments(pool_id))

    async def assign(self, pool_id: str, object_id: str) -> None:
        await self._with_graph(lambda graph: graph.assign(pool_id, object_id))

    async def unassign(self, pool_id: str, assignment_id: str) -> None:
        await self._with_graph(lambda graph: graph.unassign(pool_id, assignment_id))

    async def test_model(
        self, profile: Profile, key: str | None, tenant: Tenant, secret: str | None
    ) -> list[Finding]:
        async def finding() -> Finding:
            return await checks.judged("Model", checks.model(self._accounts, profile, tenant, key, secret))

        return [await self._on_engine(finding())]

    async def test_tenant(self, tenant: Tenant, secret: str | None) -> list[Finding]:
        async def findings() -> list[Finding]:
            return [finding async for finding in checks.windows_365(self._accounts, tenant, secret)]

        return await self._on_engine(findings())

    def watch_sign_in(self, listener: Callable[[str], None]) -> None:
        loop = asyncio.get_running_loop()

        def prompt(sentence: str) -> None:
            loop.call_soon_threadsafe(listener, sentence)

        self._accounts.prompt = prompt

    async def _with_graph(self, operation: Callable[["GraphPools"], Awaitable[T]]) -> T:
        async def work() -> T:
            # The keyring may stop to ask for its password, and sessions must not wait for that.
            async with await asyncio.to_thread(self._accounts.pools) as graph:
                return await operation(graph)

        return await self._on_engine(work())
