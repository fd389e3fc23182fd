"""Procrastinate hands each lineup to one worker, and notices workers that have gone silent."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

import psycopg
from procrastinate import App, JobContext, PsycopgConnector, exceptions
from procrastinate.connector import Notify
from procrastinate.jobs import Status
from procrastinate.worker import Worker

from handrail.team.database import TeamDatabase
from handrail.team.notices import Pace

log = logging.getLogger(__name__)

T = TypeVar("T")

_DAY = 86_400
_WITHOUT_A_JOB = (
    "SELECT lineup, bool_or(seq > 1) FROM placements JOIN sessions ON id = session "
    "WHERE closed_at IS NULL AND NOT EXISTS "
    "(SELECT FROM procrastinate_jobs j WHERE lock = lineup AND j.status IN ('todo', 'doing')) "
    "GROUP BY lineup ORDER BY min(number)"
)


class _PatientConnector(PsycopgConnector):
    """Procrastinate gives up its jobs at the first failed query. Local computers cannot move, so wait."""

    def __init__(self, parameters: dict[str, Any], rest: float) -> None:
        super().__init__(kwargs=parameters, min_size=1, max_size=3, timeout=rest * 3, reconnect_timeout=rest)
        self._rest = rest

    async def _patiently(self, query: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await query()
            except (exceptions.ConnectorException, psycopg.OperationalError) as error:
                if not isinstance(error.__cause__ or error, psycopg.OperationalError):
                    raise
            await asyncio.sleep(self._rest)

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        attempt = super().execute_query_async
        await self._patiently(lambda: attempt(query, **arguments))

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        attempt: Callable[..., Awaitable[dict[str, Any]]] = super().execute_query_one_async
        return await self._patiently(lambda: attempt(query, **arguments))

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        attempt: Callable[..., Awaitable[list[dict[str, Any]]]] = super().execute_query_all_async
        return await self._patiently(lambda: attempt(query, **arguments))

    async def listen_notify(self, on_notification: Notify, channels: Iterable[str]) -> None:
        attempt = super().listen_notify
        await self._patiently(lambda: attempt(on_notification, channels))


class Jobs:
    """A stalled job is replaced, not retried, so that a worker which thaws cannot finish its successor's."""

    def __init__(
        self, database: TeamDatabase, pace: Pace, limit: int, work: Callable[[int, str], Awaitable[None]]
    ) -> None:
        self._database, self._pace = database, pace
        self._app = App(connector=_PatientConnector(database.parameters, pace.tick))
        self._running: set[int] = set()
        self._unheard_of: set[int] = set()
        self._stopping = False

        async def supervise(context: JobContext, lineup: str) -> None:
            assert context.job.id
            self._running.add(context.job.id)
            try:
                await work(context.job.id, lineup)
            finally:
                self._running.discard(context.job.id)

        self._task = self._app.task(name="supervise", pass_context=True)(supervise)
        self._worker = Worker(
            self._app,
            concurrency=limit,
            delete_jobs="always",
            install_signal_handlers=False,
            fetch_job_polling_interval=pace.tick * 2,
            abort_job_polling_interval=_DAY,
            update_heartbeat_interval=pace.stalled / 6,
            stalled_worker_timeout=_DAY,
        )
        self.opened = asyncio.Event()

    async def run(self) -> None:
        async with self._app.open_async():
            self.opened.set()
            while not self._stopping:
                try:
                    await self._worker.run()  # type: ignore[no-untyped-call]
                except exceptions.ConnectorException:
                    log.warning("The job queue failed, and is being joined again.")
                    await asyncio.sleep(self._pace.tick)

    def stop(self) -> None:
        self._stopping = True
        self._worker.stop()  # type: ignore[no-untyped-call]

    def still_mine(self) -> set[int]:
        query = "SELECT id FROM procrastinate_jobs WHERE worker_id = :me AND status = 'doing'"
        return {row.id for row in self._database.run(query, me=self._worker.worker_id)}

    async def replace_stalled(self) -> int:
        manager = self._app.job_manager
        stalled = [
            job.id for job in await manager.get_stalled_jobs(seconds_since_heartbeat=self._pace.stalled)
        ]
        # A job is mine without my knowing if the connection broke just as it was handed over.
        unheard_of = self.still_mine() - self._running
        lost, self._unheard_of = unheard_of & self._unheard_of, unheard_of
        for job in filter(None, (*stalled, *lost)):
            with contextlib.suppress(exceptions.ConnectorException):  # another worker was quicker
                await manager.finish_job_by_id_async(job, Status.ABORTED, delete_job=True)
        return len(stalled)

    async def offer(self) -> None:
        """Give every lineup with an open session a job, however it came to lack one."""
        for lineup, begun in self._database.run(_WITHOUT_A_JOB):
            with contextlib.suppress(exceptions.AlreadyEnqueued):
                # One that has begun holds a billed computer, so it goes ahead of new ones.
                job = self._task.configure(lock=lineup, queueing_lock=lineup, priority=int(begun))
                await job.defer_async(lineup=lineup)
