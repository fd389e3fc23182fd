"""All the sessions of one journal. It is the `Desk`, on the engine's own event loop."""

import asyncio
import contextlib
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.actions import ComputerAction
from handrail.domain.desk import Snapshot
from handrail.domain.errors import HandrailError, JournalError, NotAllowed
from handrail.domain.fold import fold
from handrail.domain.ports import ViewerAccess
from handrail.domain.session import Session
from handrail.domain.spec import SessionSpec
from handrail.domain.wording import excerpt
from handrail.engine import outlines
from handrail.engine.lineup import Lineup
from handrail.engine.parts import Parts, Timing
from handrail.engine.reading import RecordReader
from handrail.engine.recorder import Recorder
from handrail.engine.runner import Runner
from handrail.journal.journal import Journal
from handrail.journal.verify import verify_session


class Supervisor(RecordReader):
    def __init__(self, journal: Journal, parts: Parts, timing: Timing) -> None:
        self._journal = journal
        self._parts = parts
        self._timing = timing
        self._runners: dict[str, Runner] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._damaged: list[Session] = []
        self._relaying: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._listeners: list[Callable[[Snapshot], None]] = []
        self._unpublished: dict[str, Runner] = {}
        self._published = asyncio.Event()
        self._lineup = Lineup()
        self._quitting = False

    async def recover(self) -> None:
        """Take up every session that the last run left open."""
        for summary in self._journal.summaries(closed_limit=0):
            try:
                await asyncio.to_thread(self._journal.signer.load)
                verify_session(self._journal, summary.id)
                recorder = Recorder(
                    self._journal, summary.id, self._journal.records(summary.id), self._timing.clock
                )
            except HandrailError as error:
                self._damaged.append(outlines.damaged(summary, f"It cannot be restored. {error}"))
                continue
            with contextlib.suppress(JournalError):
                recorder.note_recovery()
            self._launch(recorder)

    async def watch(self, listener: Callable[[Snapshot], None]) -> None:
        for session in (*outlines.recently_closed(self._journal), *self._damaged):
            listener(Snapshot(session))
        for runner in self._runners.values():
            listener(runner.snapshot)
        self._listeners.append(listener)

    async def start(self, spec: SessionSpec, files: Sequence[bytes] = ()) -> str:
        spec, budget = await asyncio.to_thread(self._parts.prepare, spec.checked())
        await asyncio.to_thread(self._journal.admit)
        session = uuid.uuid4().hex[:12]
        for _, content in zip(spec.row.attachments if spec.row else (), files, strict=True):
            await asyncio.to_thread(self._journal.frames.put_file, session, content)
        if self._quitting:
            raise NotAllowed("Handrail is quitting.")
        records = [e.Record(1, self._timing.clock(), e.Started(spec, budget, self._parts.reviewer()))]
        self._journal.append(fold(session, records), records[0])
        self._launch(Recorder(self._journal, session, records, self._timing.clock))
        return session

    async def send(self, command: c.Command) -> None:
        self._runner(command.session).obey(command)

    async def pause_all(self) -> None:
        for session, runner in self._runners.items():
            # A session that cannot journal its pause halts all the same.
            with contextlib.suppress(NotAllowed, JournalError):
                runner.obey(c.Pause(session))

    async def live_png(self, session: str) -> bytes:
        return await self._runner(session).live_png()

    async def relay(self, session: str, action: ComputerAction) -> None:
        runner = self._runner(session)
        async with self._relaying[session]:
            if runner.recorder.session.control != "person":
                raise NotAllowed("Take control first.")
            await runner.keeper.computer.relay(action)

    async def viewer_access(self, session: str) -> ViewerAccess:
        return await self._runner(session).keeper.computer.viewer_access()

    async def shut_down(self, *, keep: bool) -> list[str]:
        self._quitting = True
        leaving = [runner for runner in self._runners.values() if not self._leave(runner, keep)]
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._timing.quit):
                while any(runner.busy for runner in self._runners.values()):
                    self._published.clear()
                    await self._published.wait()
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        return [
            f"The computer of “{excerpt(session.spec.task)}” could not be given back. "
            f"Handrail tries again when it next starts. {session.failure}".strip()
            for runner in leaving
            if (session := runner.recorder.session).holds_computer and not runner.keeper.given_back
        ]

    def _leave(self, runner: Runner, keep: bool) -> bool:
        """Returns whether the session is kept for the next start. The local computer ends with the app."""
        session = runner.recorder.session
        kept = keep and session.spec.computer != "local" and not session.outcome
        with contextlib.suppress(NotAllowed, JournalError):
            if kept:
                runner.hold(e.KeptForLater(self._parts.reviewer()))
            else:
                runner.obey(c.Continue(session.id) if session.outcome else c.Stop(session.id))
        return kept

    def _runner(self, session: str) -> Runner:
        if session not in self._runners:
            raise NotAllowed("This session has ended.")
        return self._runners[session]

    def _launch(self, recorder: Recorder) -> None:
        session = recorder.session.id

        def forget(_task: asyncio.Task[None]) -> None:
            del self._runners[session], self._tasks[session]
            self._relaying.pop(session, None)
            self._lineup.leave(recorder.session)

        runner = Runner(recorder, self._parts, self._timing, self._lineup, lambda: self._changed(runner))
        self._runners[session] = runner
        self._lineup.join(recorder)
        self._tasks[session] = asyncio.create_task(runner.run())
        self._tasks[session].add_done_callback(forget)
        self._changed(runner)

    def _changed(self, runner: Runner) -> None:
        """Publish once the loop comes round, so that a step which passes unasked never flashes up."""
        if not self._unpublished:
            asyncio.get_running_loop().call_soon(self._publish)
        self._unpublished[runner.recorder.session.id] = runner

    def _publish(self) -> None:
        runners, self._unpublished = self._unpublished, {}
        for runner in runners.values():
            for listener in self._listeners:
                listener(runner.snapshot)
        self._published.set()
