"""The real engine and wiring on the test's own event loop.

async with rig(home, monkeypatch, model=responses_server, cloud=w365_server) as r:   # both optional
    session = await r.start("Pay the invoice")      # or: await r.practice("pay-invoice")
    await r.approve(session)                        # waits for the proposal first
    state = await r.until(session, lambda s: s.need == "answer")
"""

import asyncio
from contextlib import asynccontextmanager

from handrail.cli.wiring.engine import Engine
from handrail.domain import commands
from handrail.domain.proposal import Approval, Denial
from handrail.domain.spec import SessionSpec
from handrail.engine.parts import Timing

QUICK = Timing(retries=(0.01,) * 4, pool_poll=0.05, heartbeat=0.2, stop_grace=0.5, quit=20, tree=5)


def approval_of(proposal):
    return Approval(proposal.actions, tuple(check.id for check in proposal.checks))


class Reviewer:
    """Watches a desk and decides as a test tells it to."""

    def __init__(self, desk):
        self.desk = desk
        self.snapshots = {}
        self._changed = asyncio.Event()
        self._decided = set()

    def see(self, snapshot):
        self.snapshots[snapshot.session.id] = snapshot
        self._changed.set()

    def state(self, session):
        return self.snapshots[session].session

    async def until(self, session, condition, seconds=60):
        try:
            async with asyncio.timeout(seconds):
                while not (session in self.snapshots and condition(self.state(session))):
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise AssertionError(f"It never happened. Last seen: {self.snapshots.get(session)}") from None
        return self.state(session)

    async def needs(self, session):
        """The state once it needs a person for something new, or has closed."""

        def new(state):
            return state.need and not (state.need == "proposal" and state.proposal.id in self._decided)

        await asyncio.sleep(0)
        return await self.until(session, lambda state: state.closed or new(state))

    async def proposal(self, session):
        state = await self.needs(session)
        assert state.need == "proposal", (state.need, state.failure, state.outcome, state.end_reason)
        return state.proposal

    async def decide(self, session, proposal, decision, **more):
        await self.desk.send(commands.Decide(session, proposal.id, decision, **more))
        self._decided.add(proposal.id)
        return proposal

    async def approve(self, session, **more):
        proposal = await self.proposal(session)
        return await self.decide(session, proposal, approval_of(proposal), **more)

    async def deny(self, session, reason=""):
        return await self.decide(session, await self.proposal(session), Denial(reason))

    async def start(self, task="Do the task", **spec):
        return await self.desk.start(SessionSpec(task, **{"computer": "w365"} | spec))

    async def practice(self, name, **spec):
        return await self.desk.start(SessionSpec(name, practice=name, **spec))

    async def events(self, session, kind=object):
        return [record.event for record in await self.desk.records(session) if isinstance(record.event, kind)]


def environment(model=None, cloud=None):
    """The variables that point Handrail at the loopback servers."""
    variables = cloud.environment() if cloud else {}
    return variables | ({"OPENAI_API_KEY": model.key, "OPENAI_BASE_URL": model.url} if model else {})


@asynccontextmanager
async def rig(home, monkeypatch, model=None, cloud=None, timing=QUICK):
    for name, value in environment(model, cloud).items():
        monkeypatch.setenv(name, value)
    engine = Engine(home, timing)
    reviewer = Reviewer(engine.supervisor)
    reviewer.engine = engine
    try:
        await engine.supervisor.recover()
        await engine.supervisor.watch(reviewer.see)
        yield reviewer
    finally:
        await engine.close()
