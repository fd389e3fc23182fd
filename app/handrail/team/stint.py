"""One worker's spell with a lineup: a session, or all the rows of a task list."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator

from handrail.domain import events as e
from handrail.domain.errors import HandrailError, JournalError, Unreachable
from handrail.engine.lineup import Lineup
from handrail.engine.parts import Parts, Timing
from handrail.engine.recorder import Recorder
from handrail.engine.runner import Runner
from handrail.journal.journal import Journal
from handrail.journal.verify import verify_session
from handrail.team.orders import Word

_SILENT = "The worker that was sending this went silent. If it was only frozen, this may still run."


class Stint:
    """It ends when its sessions have closed, or as soon as one cannot be journalled.

    Then all are dropped, or a list's next row would start beside one that is still open.
    """

    def __init__(self, journal: Journal, parts: Parts, timing: Timing, ended: Callable[[], None]) -> None:
        self._journal, self._parts, self._timing, self._ended = journal, parts, timing, ended
        self._lineup = Lineup()
        self._tasks: set[asyncio.Task[None]] = set()
        self.runners: dict[str, Runner] = {}
        self.damaged: dict[str, str] = {}
        self.words: list[tuple[str, Word]] = []
        self.dropped = False

    @property
    def idle(self) -> bool:
        return not self._tasks

    def adopt(self, session: str) -> None:
        """Ordinary recovery. Its first append is the fence: the last worker's next one will not fit."""
        try:
            verify_session(self._journal, session)
            records = self._journal.records(session)
            recorder = Recorder(self._journal, session, records, self._timing.clock, shared=True)
        except Unreachable:
            self.drop()
            raise
        except HandrailError as error:
            self.damaged[session] = f"It cannot be restored. {error}"
            return
        if recorder.session.closed:
            return
        try:
            if recorder.session.lease_state != "none":
                recorder.note_recovery()
            if recorder.session.proposal_state == "running":
                recorder.record(e.InputUnknown(_SILENT, may_still_run=True))
        except JournalError:
            self.drop()
            return

        def changed() -> None:
            if recorder.dropped:
                self.drop()

        self.runners[session] = runner = Runner(recorder, self._parts, self._timing, self._lineup, changed)
        self._lineup.join(recorder)
        self._tasks.add(task := asyncio.create_task(self._run(runner)))
        task.add_done_callback(self._forget)

    def drop(self) -> None:
        """Start nothing more. Input in flight finishes, and every computer stays as it is."""
        if not self.dropped:
            self.dropped = True
            for runner in self.runners.values():
                runner.recorder.drop()
            self._ended()

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._ended()

    async def _run(self, runner: Runner) -> None:
        recorder = runner.recorder
        try:
            await runner.run()
            self.words += [(recorder.session.id, word) for word in _words(recorder)]
            await self._undo_late_checkout(runner)
        finally:
            del self.runners[recorder.session.id]
            if recorder.session.closed:
                self._lineup.leave(recorder.session)
            else:
                self.drop()

    async def _undo_late_checkout(self, runner: Runner) -> None:
        """A checkout that thawed after the session had ended elsewhere is in nobody else's record."""
        session = runner.recorder.session
        with contextlib.suppress(HandrailError):
            later = (
                self._journal.records(session.id, session.seq)
                if session.lease_state == "checking out"
                else []
            )
            if any(isinstance(record.event, e.CheckedIn) for record in later):
                await runner.keeper.give_back()
        await runner.keeper.close()


def _words(recorder: Recorder) -> Iterator[Word]:
    for record in recorder.unrecorded:
        match record.event:
            case e.InputIntended():  # it may have been committed just as the connection broke
                yield Word(record.seq, ran=False)
            case e.InputSent() | e.InputUndelivered():
                yield Word(recorder.intent_seq, ran=isinstance(record.event, e.InputSent))
