"""One session's loop. It picks its next job from the state alone, so recovery is just starting it again."""

import asyncio
import contextlib
from collections.abc import Callable

from msgspec.structs import replace

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.desk import Snapshot
from handrail.domain.errors import ComputerGone, HandrailError, JournalError, Unavailable
from handrail.domain.ports import Agent
from handrail.engine.commands import events_for
from handrail.engine.keeper import Keeper
from handrail.engine.lineup import Lineup
from handrail.engine.outages import Outage, log_unexpected
from handrail.engine.parts import Parts, Timing
from handrail.engine.recorder import Recorder
from handrail.engine.step import Job, Stepper


class Runner:
    def __init__(
        self, recorder: Recorder, parts: Parts, timing: Timing, lineup: Lineup, changed: Callable[[], None]
    ) -> None:
        self.recorder = recorder
        self.keeper = Keeper(recorder, parts, timing)
        self._parts = parts
        self._timing = timing
        self._lineup = lineup
        self._changed = changed
        self._agent: Agent | None = None
        self._stepper: Stepper | None = None  # once the computer is connected
        self._activity = self._streaming = ""
        self._wake = asyncio.Event()
        self._job: Job | None = None
        self._task: asyncio.Task[None] | None = None
        self._outage = Outage(timing)
        self._stop_unrecorded: e.Ended | None = None
        self._tried_unrecorded = False
        recorder.on_change = self._on_change

    @property
    def snapshot(self) -> Snapshot:
        session = self.recorder.session
        if self.recorder.fault:
            session = replace(session, failure=self.recorder.fault)
        return Snapshot(session, self._activity, self._streaming, self.keeper.gives_back_at)

    @property
    def busy(self) -> bool:
        """Whether quitting now would cut off input in flight or a checkin."""
        session = self.recorder.session
        if self.recorder.fault:
            return self._next_job() is not None or self._job == self._give_back_unrecorded
        ending = session.outcome is not None and not session.closed and not session.failure
        return ending or session.proposal_state == "running"

    async def live_png(self) -> bytes:
        """A screenshot for a person who is watching."""
        try:
            self._parts.require_alive(self.recorder.session)
            if self._stepper and self.recorder.session.control == "agent" and self._stepper.eyes.just_seen:
                return self._stepper.eyes.just_seen
            return await self.keeper.computer.screenshot()
        except ComputerGone as error:
            self.keeper.lost(error)
            raise

    def hold(self, event: e.KeptForLater) -> None:
        """Start nothing more: the app is quitting."""
        self.recorder.held = True
        self.recorder.record(event)

    def obey(self, command: c.Command, by: str = "") -> None:
        recorder = self.recorder
        if isinstance(command, c.Continue) and recorder.fault:
            self._resume_writing()
            return
        by = by or self._parts.reviewer()
        for event in events_for(command, recorder.session, by, recorder.clock(), team=recorder.shared):
            try:
                recorder.record(event)
            except JournalError:
                # A full disk must not keep a billed computer from going back.
                if isinstance(event, e.Ended):
                    self._stop_unrecorded = event
                raise
            if isinstance(event, e.Ended):
                self._resume_writing()
            elif isinstance(event, e.GrantMade | e.GrantRevoked):
                self._lineup.share(recorder.session, event)

    def _resume_writing(self) -> None:
        if self._stop_unrecorded and not self.recorder.session.outcome:
            self.recorder.record(self._stop_unrecorded)
        self.recorder.fault, self._stop_unrecorded, self._tried_unrecorded = "", None, False
        self._on_change()

    async def run(self) -> None:
        keeping = asyncio.create_task(self.keeper.keep())
        try:
            while not self.recorder.session.closed or self.recorder.secrets.on_disk:
                if self.recorder.dropped:
                    break
                self._wake.clear()
                self._job = self._next_job()
                if self._job is None:
                    await self._wake.wait()
                    continue
                self._task = asyncio.create_task(self._do(self._job))
                await asyncio.wait([self._task])
                self._task = None
                self._show()
        finally:
            for task in filter(None, (keeping, self._task)):
                task.cancel()
                await asyncio.wait([task])
            if self._agent:
                await self._close_agent()
            await self.keeper.close()

    def _next_job(self) -> Job | None:
        session = self.recorder.session
        if self.recorder.fault:
            ending = (self._stop_unrecorded or session.outcome) and session.holds_computer
            return self._give_back_unrecorded if ending and not self._tried_unrecorded else None
        if session.proposal_state == "running":
            return self._note_interruption
        if session.outcome:
            return None if session.failure else self._finish
        if session.control == "fencing":
            return self._hand_over
        if session.proposal_state == "decided" and not self.recorder.approval_holds:
            return self._ask_again
        if session.failure or self.recorder.held:
            return None
        if self._stepper is None:
            begins = self._lineup.has_turn(session) and (session.may_act or session.holds_computer)
            return self._connect if begins else None
        if session.doubt and not session.doubt.after and session.control != "person":
            return self._stepper.show_doubt
        if not session.may_act:
            return None
        if not session.opened:
            return self._open
        return self._stepper.next_job()

    def _on_change(self) -> None:
        if self._task and self._task is not asyncio.current_task():
            self._interrupt(self._task)
        self._wake.set()
        self._changed()

    def _interrupt(self, task: asyncio.Task[None]) -> None:
        """Drop the job in hand if it has been overtaken. Input in flight is let finish."""
        session = self.recorder.session
        if session.proposal_state == "running":
            if session.outcome:
                asyncio.get_running_loop().call_later(self._timing.stop_grace, task.cancel)
        elif self._job not in (self._finish, self._give_back_unrecorded) and (
            session.outcome
            or self.recorder.fault
            or self.recorder.dropped
            or session.control == "fencing"
            or (self._stepper and self._stepper.is_overtaken(self._job))
        ):
            task.cancel()

    async def _do(self, job: Job) -> None:
        try:
            try:
                await job()
                self._outage.over()
            except Unavailable as error:
                await self._ride_out(error)
        except JournalError as error:
            self.recorder.halt(error)
        except Exception as error:
            with contextlib.suppress(JournalError):
                self._fail(error)

    async def _ride_out(self, error: Unavailable) -> None:
        self._parts.require_alive(self.recorder.session)
        if (seconds := self._outage.wait_for(error)) is None:
            raise error
        self._show(activity=f"{error} Trying again…")
        await asyncio.sleep(seconds)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, ComputerGone) and not self.recorder.session.outcome:
            self.keeper.lost(error)
        elif isinstance(error, HandrailError):
            self.recorder.record(e.Failed(self.recorder.secrets.mask(str(error))))
        else:
            log_unexpected(error)
            self.recorder.record(
                e.Failed(f"Handrail hit an unexpected {type(error).__name__}. Its log says where.")
            )

    def _show(self, activity: str = "", streaming: str = "") -> None:
        if (activity, streaming) != (self._activity, self._streaming):
            self._activity, self._streaming = activity, streaming
            self._changed()

    def _stream(self, text: str) -> None:
        self._show(streaming=text)

    async def _get_agent(self) -> Agent:
        session = self.recorder.session
        self._agent = self._agent or await self._parts.agent(
            session, self.recorder.journal.agent_store(session.id)
        )
        return self._agent

    async def _connect(self) -> None:
        await self.keeper.connect(self._show)
        computer, agent = self.keeper.computer, await self._get_agent()
        tools = await computer.tools()
        self._stepper = Stepper(
            self.recorder, self._parts, self._timing, computer, tools, agent, self._stream
        )

    async def _open(self) -> None:
        if url := self.recorder.session.spec.url:
            self._show("Opening the start page…")
            self.recorder.require_mine()
            await self.keeper.computer.open(url)
        self.recorder.record(e.Opened())

    async def _ask_again(self) -> None:
        self.recorder.record(e.Withdrawn("This was approved, but the session was interrupted before it ran."))

    async def _note_interruption(self) -> None:
        self.recorder.record(e.InputUnknown("Handrail was interrupted while this was being sent."))

    async def _hand_over(self) -> None:
        self.recorder.record(e.ControlTaken())

    async def _finish(self) -> None:
        self.recorder.erase_secrets()
        if not self.recorder.session.holds_computer:
            return
        if heir := self._lineup.heir(self.recorder.session):
            self.keeper.hand_on()
            leftovers = await self._close_agent()
            self.recorder.record(e.HandedOn(heir, leftovers))
        else:
            self._show("Giving the computer back…")
            self.recorder.require_mine()
            await self.keeper.give_back()
            leftovers = await self._close_agent()
            self.recorder.record(e.CheckedIn(leftovers))

    async def _give_back_unrecorded(self) -> None:
        self._tried_unrecorded = True
        with contextlib.suppress(HandrailError):
            await self.keeper.give_back()
        self._job = None
        self._changed()

    async def _close_agent(self) -> str:
        """Returns what it could not clean up."""
        session = self.recorder.session
        try:
            if self._agent or (session.outcome and self.recorder.journal.agent_store(session.id).uploads()):
                await (await self._get_agent()).close(ended=session.outcome is not None)
        except HandrailError as error:
            return f"Uploaded screenshots may remain with the model provider. {error}"
        finally:
            self._agent = self._stepper = None
        return ""
