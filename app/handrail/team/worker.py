"""The engine with no window: it runs the sessions that it is handed and obeys the team's reviewers."""

import asyncio
import contextlib
import logging
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from handrail.domain.commands import LoseControl
from handrail.domain.errors import JournalError, NotAllowed
from handrail.engine.parts import Parts, Timing
from handrail.engine.runner import Runner
from handrail.team.clerk import Clerk
from handrail.team.jobs import Jobs
from handrail.team.journal import TeamJournal
from handrail.team.notices import Notices, Pace
from handrail.team.orders import Order, Word
from handrail.team.stint import Stint

log = logging.getLogger(__name__)

_OPEN = (
    "SELECT session, lineup FROM placements JOIN sessions ON id = session "
    "WHERE closed_at IS NULL AND lineup = ANY(:lineups) ORDER BY number"
)
_REPORT = "UPDATE placements SET activity = :activity, gives_back_at = :due WHERE session = :session"
_LONGEST_REST = 60  # seconds between tries at a lineup that keeps being dropped


@dataclass
class _Job:
    id: int
    stint: Stint
    done: asyncio.Event
    lost: bool = False
    drops: int = 0
    began_at: float = 0


class Worker:
    def __init__(self, journal: TeamJournal, parts: Parts, timing: Timing, pace: Pace, limit: int) -> None:
        self._journal, self._parts, self._timing, self._pace = journal, parts, timing, pace
        self._run = journal.database.run
        self._clerk = Clerk(journal, parts, timing)
        self._queue = Jobs(journal.database, pace, limit, self._hold)
        self._notices = Notices(journal.database, "workers", pace.tick)
        self._chores, self._admitting = asyncio.Event(), asyncio.Event()
        self._starts: list[Order] = []
        self._jobs: list[tuple[str, _Job]] = []
        self._words: list[tuple[str, Word]] = []
        self._reported: dict[str, tuple[str, float | None]] = {}
        self._draining = asyncio.Event()
        self._in_touch_since = self._last_in_touch = 0.0
        self._tidied_at = 0.0
        self._problem = "It is starting."
        self.counts: Counter[str] = Counter()

    @property
    def runners(self) -> dict[str, Runner]:
        return {session: runner for _, job in self._jobs for session, runner in job.stint.runners.items()}

    @property
    def problem(self) -> str:
        """Empty if it is healthy."""
        return "It is draining." if self._draining.is_set() else self._problem

    def drain(self) -> None:
        """Let input in flight finish, and leave the sessions to other workers."""
        self._draining.set()

    async def run(self) -> None:
        await asyncio.to_thread(self._journal.publish_key)
        self._notices.open()
        queue = asyncio.create_task(self._queue.run())
        tasks = [
            queue,
            asyncio.create_task(self._repeat(self._attend, self._notices.wait)),
            asyncio.create_task(self._repeat(self._keep_house, self._rest)),
            asyncio.create_task(self._repeat(self._admit, self._admitting.wait)),
            asyncio.create_task(self._draining.wait()),
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            self._draining.set()
            self._queue.stop()
            for _, job in self._jobs:
                job.stint.drop()
            self._notices.wake()
            await asyncio.wait([queue], timeout=self._pace.drain)
            for task in done:
                task.result()
        finally:
            self._notices.close()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=self._pace.tick)

    async def _hold(self, job_id: int, lineup: str) -> None:
        entry = lineup, _Job(job_id, self._new_stint(), asyncio.Event())
        self._jobs.append(entry)
        self._notices.wake()
        try:
            await entry[1].done.wait()
        finally:
            entry[1].stint.drop()
            self._jobs.remove(entry)

    def _new_stint(self) -> Stint:
        return Stint(self._journal, self._parts, self._timing, self._notices.wake)

    async def _repeat(
        self, work: Callable[[], Awaitable[None]], wait: Callable[[], Awaitable[object]]
    ) -> None:
        await self._queue.opened.wait()
        while True:
            try:
                await work()
            except JournalError as error:
                if not self._problem:
                    log.warning("Nothing runs for now. %s", error)
                self._problem, self._last_in_touch = str(error), 0
                await asyncio.sleep(self._pace.tick)
            else:
                await wait()

    async def _rest(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._chores.wait(), self._pace.tick)
        self._chores.clear()

    async def _attend(self) -> None:
        """Nothing here yields between adopting a session and obeying its orders, so a pause comes first."""
        self._tend_jobs()
        if self._words:
            self._clerk.orders.submit(*self._words)
            self._words.clear()
        waiting, runners = self._clerk.orders.waiting(), self.runners
        for order in waiting:
            if order.kind == "start":
                continue
            if runner := runners.get(order.session):
                if not runner.recorder.dropped:
                    self._clerk.pass_to(runner, order)
                    self.counts["orders"] += 1
            elif order.unattended:
                self._clerk.answer_unattended(order)
        for _, job in self._jobs:
            if job.stint.idle and (job.lost or self._draining.is_set()):
                job.done.set()
        self._starts = [order for order in waiting if order.kind == "start"]
        if self._starts and not self._draining.is_set():
            self._admitting.set()

    async def _admit(self) -> None:
        """Apart from `_attend`, so that starts never hold a decision up."""
        self._admitting.clear()
        if starts := self._starts:
            author = random.choice(starts).author  # so that workers seldom try the same ones
            for order in starts:
                if order.author == author and not self._draining.is_set():
                    await self._clerk.admit(order)
                    self._chores.set()
            self._notices.wake()

    def _tend_jobs(self) -> None:
        if not self._jobs:
            return
        mine, now = self._queue.still_mine(), time.monotonic()
        rows = self._run(_OPEN, lineups=[lineup for lineup, _ in self._jobs])
        for lineup, job in self._jobs:
            self._words += job.stint.words
            job.stint.words.clear()
            job.lost = job.id not in mine
            if job.lost or self._draining.is_set():
                job.stint.drop()
                continue
            sessions = [row.session for row in rows if row.lineup == lineup]
            if not sessions and job.stint.idle:
                job.done.set()
            rest = min(self._pace.tick * (2**job.drops - 1), _LONGEST_REST)
            if job.stint.dropped and job.stint.idle and now >= job.began_at + rest:
                job.drops = job.drops + 1 if now < job.began_at + 2 * _LONGEST_REST else 0
                job.stint, job.began_at = self._new_stint(), now
                self.counts["drops"] += 1
            for session in sessions:
                if not (job.stint.dropped or session in job.stint.runners or session in job.stint.damaged):
                    job.stint.adopt(session)
                    self.counts["adoptions"] += 1

    async def _keep_house(self) -> None:
        present = {row.person for row in self._run("SELECT person FROM seats WHERE until > now()")}
        now = time.monotonic()
        if now - self._last_in_touch > self._pace.stalled / 2:
            self._in_touch_since = now
        self._last_in_touch, self._problem = now, ""
        # After an outage everyone looks silent, so they are given time to be heard again.
        if now - self._in_touch_since > self._pace.stalled / 2:
            self.counts["stalls"] += await self._queue.replace_stalled()
        await self._queue.offer()
        for session, runner in self.runners.items():
            state = runner.recorder.session
            if state.control in ("fencing", "person") and state.controller not in present:
                with contextlib.suppress(NotAllowed):
                    runner.obey(LoseControl(session), state.controller)
        self._report()
        if now - self._tidied_at > 3600:
            self._tidied_at = now
            self._clerk.orders.forget_old()

    def _report(self) -> None:
        """What a window shows that is not in the record."""
        latest: dict[str, tuple[str, float | None]] = {}
        for _, job in self._jobs:
            latest |= {session: (why, None) for session, why in job.stint.damaged.items()}
            for session, runner in job.stint.runners.items():
                latest[session] = runner.snapshot.activity, runner.snapshot.gives_back_at
        for session, (activity, due) in latest.items():
            if self._reported.get(session) != (activity, due):
                self._run(_REPORT, session=session, activity=activity.replace("\0", ""), due=due)
        self._reported = latest
