"""Holding one session's computer: checkout, heartbeat, and giving it back."""

import asyncio
import contextlib
import uuid

from handrail.domain import events as e
from handrail.domain.errors import ComputerGone, HandrailError, JournalError, NotAllowed
from handrail.domain.ports import Computer, Progress
from handrail.engine.outages import log_unexpected
from handrail.engine.parts import Parts, Timing
from handrail.engine.recorder import Recorder


class Keeper:
    def __init__(self, recorder: Recorder, parts: Parts, timing: Timing) -> None:
        self._recorder = recorder
        self._parts = parts
        self._timing = timing
        self._computer: Computer | None = None
        self._patience = parts.give_back_seconds()
        self._warning = min(timing.warning, self._patience / 2)
        self.attached = False
        self.given_back = False  # true even if the journal could not say so

    @property
    def computer(self) -> Computer:
        if not (self._computer and self.attached):
            raise NotAllowed("The computer is not connected.")
        return self._computer

    async def _client(self) -> Computer:
        self._computer = self._computer or await self._parts.computer(self._recorder.session)
        return self._computer

    async def connect(self, progress: Progress) -> None:
        recorder = self._recorder
        if recorder.session.lease:
            self._parts.require_alive(recorder.session)
            await (await self._client()).attach(recorder.session.lease)
        else:
            computer = await self._client()
            if recorder.session.lease_state == "none":
                recorder.record(e.CheckoutBegun(str(uuid.uuid4())))
            recorder.record(e.CheckedOut(await computer.check_out(recorder.session.lease_key, progress)))
        self.attached = True

    async def give_back(self) -> None:
        session = self._recorder.session
        self.attached = False
        if not self.given_back:
            with contextlib.suppress(ComputerGone):
                self._parts.require_alive(session)
                await (await self._client()).check_in(session.lease_key, session.lease)
            self.given_back = True

    def hand_on(self) -> None:
        self.attached, self.given_back = False, True

    @property
    def gives_back_at(self) -> float | None:
        session = self._recorder.session
        waits = session.need or session.control == "paused"
        if not (waits and session.holds_computer) or session.outcome:
            return None
        due = session.idle_since + self._patience
        # After a sleep or a restart the time may be long past, yet the warning still gets its full length.
        warned = self._recorder.clock() if session.warned_at is None else session.warned_at
        return max(due, warned + self._warning)

    async def keep(self) -> None:
        """Runs for the session's life."""
        while True:
            await asyncio.sleep(self._timing.heartbeat)
            with contextlib.suppress(JournalError, NotAllowed):
                self._mind_the_time()
                await self._beat()

    def _mind_the_time(self) -> None:
        session, now = self._recorder.session, self._recorder.clock()
        if (due := self.gives_back_at) is None:
            return
        if session.warned_at is None and now >= session.idle_since + self._patience - self._warning:
            self._recorder.record(e.GiveBackWarned())
        elif now >= due:
            self._recorder.record(
                e.Ended("timed out", reason="Nobody answered, so the computer was given back.")
            )

    async def _beat(self) -> None:
        try:
            if self.attached:
                self._parts.require_alive(self._recorder.session)
                await self.computer.heartbeat()
        except ComputerGone as error:
            self.lost(error)
        except HandrailError:
            pass  # an outage is reported by the work that it holds up
        except Exception as error:  # or the computer would never be given back
            log_unexpected(error)

    def lost(self, error: ComputerGone) -> None:
        if not self._recorder.session.outcome:
            self._recorder.record(e.Ended("computer lost", reason=str(error)))

    async def close(self) -> None:
        self.attached = False
        if self._computer:
            await self._computer.close()
            self._computer = None
