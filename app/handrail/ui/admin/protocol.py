"""The seam between the window and the accounts behind it."""

from collections.abc import Callable
from typing import Literal, Protocol

from handrail.domain.pools import Assignment, Pool, PoolPlan
from handrail.domain.value import Value
from handrail.settings.model import Profile, Tenant
from handrail.settings.store import SettingsStore

Outcome = Literal["ok", "warning", "failed", "skipped"]


class Finding(Value, frozen=True):
    """How one link of the set-up fared and, if it is broken, how to mend it."""

    link: str
    outcome: Outcome
    text: str


class Admin(Protocol):
    """Called, and calls back, on the window's event loop. Failures are `HandrailError`s."""

    settings: SettingsStore

    async def list_pools(self) -> list[Pool]: ...

    async def create_pool(self, plan: PoolPlan) -> Pool: ...

    async def update_pool(self, pool: Pool, plan: PoolPlan) -> None: ...

    async def delete_pool(self, pool_id: str) -> None: ...

    async def assignments(self, pool_id: str) -> list[Assignment]: ...

    async def assign(self, pool_id: str, object_id: str) -> None: ...

    async def unassign(self, pool_id: str, assignment_id: str) -> None: ...

    async def test_model(
        self, profile: Profile, key: str | None, tenant: Tenant, secret: str | None
    ) -> list[Finding]:
        """Try values that need not be saved. A key or secret of None stands for the saved one."""

    async def test_tenant(self, tenant: Tenant, secret: str | None) -> list[Finding]:
        """The same for Windows 365. It checks out no Cloud PC."""

    def watch_sign_in(self, listener: Callable[[str], None]) -> None:
        """From now on, report the sentence that gives a device code, and "" once that code is spent."""
