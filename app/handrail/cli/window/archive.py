"""The `Archive`, on threads of its own so that neither the window nor the engine waits for it."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import TypeVar

from handrail.cli.wiring.results import export_results
from handrail.domain.archive import Filters, Oversight, Page, Progress, Query, Storage, Verdict
from handrail.domain.rows import Entry, PastRun
from handrail.journal import bundle, decisions, erasure, oversight, search, upkeep, verdicts
from handrail.journal.journal import Journal
from handrail.journal.rows import past_runs, position
from handrail.settings.store import SettingsStore

Result = TypeVar("Result")

_REPORT_EVERY = 0.1  # seconds


class _Cancelled(Exception):
    pass


class JournalArchive:
    def __init__(self, journal: Journal, settings: SettingsStore, reviewer: Callable[[], str]) -> None:
        self._journal = journal
        self._settings = settings
        self._reviewer = reviewer
        self._threads = ThreadPoolExecutor(4, "archive")

    async def search(self, query: Query, offset: int = 0) -> Page:
        return await self._run(lambda _: search.search(self._journal, query, offset))

    async def filters(self) -> Filters:
        return await self._run(lambda _: search.filters(self._journal))

    async def oversight(
        self, first: date, last: date, reviewer: str = "", *, practice: bool = False
    ) -> Oversight:
        return await self._run(
            lambda _: oversight.oversight(
                self._journal, first, last, time.time(), reviewer, practice=practice
            )
        )

    async def export_bundle(self, session: str, path: Path, progress: Progress) -> None:
        def export(report: Progress) -> None:
            bundle.export_bundle(self._journal, session, path, self._reviewer(), time.time(), report)

        await self._run(export, progress)

    async def export_decisions(self, sessions: str | Query, path: Path, progress: Progress) -> int:
        def export(report: Progress) -> int:
            if isinstance(sessions, str):
                chosen = [search.session_named(self._journal, sessions)]
            else:
                chosen = search.matching(self._journal, sessions)[::-1]
            return decisions.export_decisions(self._journal, chosen, path, report)

        return await self._run(export, progress)

    async def position(self) -> int:
        return await self._run(lambda _: position(self._journal))

    async def past_runs(self, entries: Collection[Entry]) -> list[PastRun]:
        return await self._run(lambda _: past_runs(self._journal, entries))

    async def export_results(self, rows: Sequence[Entry] | str, path: Path) -> int:
        return await self._run(lambda _: export_results(self._journal, rows, path))

    async def verify(self, bundle: Path | None, progress: Progress) -> Verdict:
        if bundle:
            return await self._run(
                lambda report: verdicts.on_bundle(bundle, self._journal.home, report), progress
            )
        return await self._run(lambda report: verdicts.on_journal(self._journal, report), progress)

    async def erase(self, session: str) -> None:
        await self._run(
            lambda _: erasure.remove_content(self._journal, session, time.time(), self._reviewer())
        )
        if erasure.quickly_rewritten(self._journal):
            await self._run(lambda _: erasure.finish_erasures(self._journal))
        else:  # it takes seconds, and `Upkeep` tries again if it fails
            self._threads.submit(erasure.finish_erasures, self._journal)

    async def storage(self) -> Storage:
        return await self._run(
            lambda _: upkeep.storage(self._journal, self._settings.load().retention_days, time.time())
        )

    async def public_key(self) -> str:
        return await self._run(lambda _: self._journal.signer.load())

    async def _run(self, work: Callable[[Progress], Result], progress: Progress | None = None) -> Result:
        """Work stops at its next report once nobody is waiting for it."""
        loop, abandoned, due = asyncio.get_running_loop(), threading.Event(), 0.0

        def show(done: int, total: int) -> None:
            if progress and not abandoned.is_set():
                progress(done, total)

        def report(done: int, total: int) -> None:
            nonlocal due
            if abandoned.is_set() or loop.is_closed():
                raise _Cancelled
            if done == total or time.monotonic() > due:
                due = time.monotonic() + _REPORT_EVERY
                loop.call_soon_threadsafe(show, done, total)

        try:
            return await asyncio.wrap_future(self._threads.submit(work, report))
        finally:
            abandoned.set()
