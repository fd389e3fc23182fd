"""The real computers, agents and rules that the engine works with."""

import asyncio
import contextlib
import importlib
import logging
from pathlib import Path

from handrail.cli.wiring.accounts import Accounts
from handrail.cli.wiring.local_process import LocalAddress, LocalProcess
from handrail.cli.wiring.rules_file import read_rules
from handrail.domain.errors import ComputerGone, HandrailError
from handrail.domain.events import PracticeScored
from handrail.domain.ports import Agent, AgentStore, Computer
from handrail.domain.practice import COMPUTER_HEADER, PRACTICE_MODEL
from handrail.domain.session import Session
from handrail.domain.spec import Budget, SessionSpec
from handrail.review.rules import Rules
from handrail.settings.model import Profile, Settings, Tenant
from handrail.w365.computer import cloud_pc
from handrail.w365.tokens import FixedToken

log = logging.getLogger(__name__)


class Equipment:
    def __init__(self, accounts: Accounts) -> None:
        self._accounts = accounts
        self._store = accounts.store
        self._settings = Settings()
        self._rules_path: Path | None = None
        # The window must still open, so that the settings can be mended in it. `prepare` says what is wrong.
        with contextlib.suppress(HandrailError):
            self._read_settings()
        self.local = LocalProcess(
            self._settings.local_ports, self._store.home / "logs" / "local-computer.log"
        )
        self._host: LocalAddress | None = None

    def _read_settings(self) -> None:
        self._settings, self._rules_path = self._store.load(), self._store.rules_path()

    def prepare(self, spec: SessionSpec) -> tuple[SessionSpec, Budget]:
        self._read_settings()
        spec = self._accounts.ready_spec(spec)
        return spec, Budget() if spec.practice else self._store.profile(spec.profile).budget

    async def computer(self, session: Session) -> Computer:
        # The agent's libraries take a second to load, which the wait for a computer hides.
        asyncio.get_running_loop().run_in_executor(
            None, importlib.import_module, "handrail.agent.conversation"
        )
        if session.spec.computer == "w365":
            return await asyncio.to_thread(self._accounts.cloud_pc, session.spec.pool)
        address = self._host = await self.local.address()
        tenant = Tenant(url=address.base_url, pool="local", session_kind="local", sdk_url=address.sdk_url)
        return cloud_pc(tenant, FixedToken(address.token))

    async def agent(self, session: Session, store: AgentStore) -> Agent:
        if not session.spec.practice:
            return await asyncio.to_thread(self._accounts.operator, session.spec.profile, store)
        address = await self.local.address()

        def scripted() -> Agent:
            from handrail.agent.operator import Operator

            profile = Profile(model=PRACTICE_MODEL, endpoint=address.practice_api)
            return Operator(
                profile, store, api_key=address.token, headers={COMPUTER_HEADER: session.lease_key}
            )

        return await asyncio.to_thread(scripted)

    def require_alive(self, session: Session) -> None:
        if session.spec.computer != "local" or not session.lease:
            return
        if not (
            self.local.running
            and self._host
            and session.lease.computer_url.startswith(f"{self._host.base_url}/")
        ):
            raise ComputerGone("The local computer stopped, and what was open on it is gone.")

    async def score(self, session: Session) -> PracticeScored | None:
        if not session.spec.practice:
            return None
        report = await self.local.report(session.lease_key)
        return PracticeScored(report.succeeded, report.summary, report.caught, report.missed)

    def reviewer(self) -> str:
        return self._accounts.reviewer()

    def rules(self) -> Rules | None:
        try:
            return read_rules(self._rules_path or self._store.rules_path())
        except HandrailError as error:
            log.warning("Every step is asked until the rules are mended. %s", error)
            return None

    def give_back_seconds(self) -> float:
        return self._settings.give_back_minutes * 60
