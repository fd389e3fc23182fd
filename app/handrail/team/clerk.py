"""A worker's handling of orders. Each is answered in the transaction that journals it."""

import asyncio
import logging
import traceback
from collections.abc import Callable
from functools import partial

import msgspec
import sqlalchemy as sa

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.errors import HandrailError, JournalError, NotAllowed, Unreachable
from handrail.domain.fold import fold
from handrail.domain.proposal import Denial
from handrail.domain.rows import RowTaken
from handrail.domain.value import prepared
from handrail.domain.wording import excerpt
from handrail.engine.commands import events_for
from handrail.engine.parts import Parts, Timing
from handrail.engine.recorder import Recorder
from handrail.engine.runner import Runner
from handrail.journal.database import take_turns
from handrail.journal.rows import is_taken
from handrail.team.journal import TeamJournal
from handrail.team.logins import reviewers
from handrail.team.orders import Order, Orders, Start, Word, mark_done

log = logging.getLogger(__name__)

_START, _WORD = msgspec.msgpack.Decoder(prepared(Start)), msgspec.msgpack.Decoder(prepared(Word))
_COMMAND: "msgspec.msgpack.Decoder[c.Command]" = msgspec.msgpack.Decoder(prepared(c.Command))
_PLACE = sa.text("INSERT INTO placements (session, lineup) VALUES (:session, :lineup)")
_LOOK_BACK = 100  # records, for the decision that came first


def _reason(error: Exception) -> str:
    """No order may bring a worker down, or it would bring down each in turn."""
    if isinstance(error, HandrailError):
        return str(error)
    log.error("Unexpected %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return f"The worker hit an unexpected {type(error).__name__}. Its log says where."


class Clerk:
    def __init__(self, journal: TeamJournal, parts: Parts, timing: Timing) -> None:
        self._journal, self._parts, self._timing = journal, parts, timing
        self.orders = Orders(journal.database)

    async def admit(self, order: Order) -> None:
        """Any worker may journal a start, however busy, so the session shows while it waits for one."""

        def attempt() -> None:
            try:
                self._admit(order)
            except Unreachable:
                raise
            except Exception as error:
                self.orders.refuse(order, _reason(error))  # of no effect if another worker was quicker

        await asyncio.to_thread(attempt)

    def _admit(self, order: Order) -> None:
        if order.lineup:
            raise NotAllowed("There is already a session with that id.")
        start = self.orders.body(order, _START)
        spec, budget = self._parts.prepare(start.spec.checked())
        if len(start.files) != len(spec.row.attachments if spec.row else ()):
            raise NotAllowed("The files do not match the row's attachments.")
        for content in start.files:
            self._journal.frames.put_file(order.session, content)
        lineup = f"list {spec.row.task_list.id}" if spec.row else order.session

        def place(connection: sa.Connection) -> None:
            mark_done(connection, order)
            take_turns(connection)
            if spec.row and is_taken(connection, spec.row):
                raise RowTaken(RowTaken.SENTENCE)
            connection.execute(_PLACE, {"session": order.session, "lineup": lineup})

        record = e.Record(1, self._timing.clock(), e.Started(spec, budget, order.author))
        with self._journal.database.along_with(place):
            self._journal.append(fold(order.session, [record]), record)

    def pass_to(self, runner: Runner, order: Order) -> None:
        self._carry_out(order, runner.recorder, runner.obey)

    def answer_unattended(self, order: Order) -> None:
        """A session that has ended, or that waits for a worker with room, has no runner to ask."""
        try:
            records = self._journal.records(order.session) if order.lineup else []
            if not records:
                raise NotAllowed("There is no such session.")
            recorder = Recorder(self._journal, order.session, records, self._timing.clock, shared=True)
        except Unreachable:
            raise
        except HandrailError as error:
            self.orders.refuse(order, str(error))
            return

        def obey(command: c.Command, by: str) -> None:
            for event in events_for(command, recorder.session, by, recorder.clock(), team=True):
                recorder.record(event)

        self._carry_out(order, recorder, obey)

    def _carry_out(self, order: Order, recorder: Recorder, obey: Callable[[c.Command, str], None]) -> None:
        command = None
        try:
            with self._journal.database.along_with(partial(mark_done, order=order)):
                if order.kind == "word":
                    recorder.record(self._heard(order, recorder))
                else:
                    command = self._command(order)
                    obey(command, order.author)
        except JournalError as error:
            recorder.halt(error)
        except Exception as error:
            first = self._who_came_first(command, recorder) if isinstance(command, c.Decide) else ""
            if not self.orders.refuse(order, first or _reason(error), recorder.session.seq):
                recorder.drop()  # the record has moved on without it

    def _command(self, order: Order) -> c.Command:
        command = self.orders.body(order, _COMMAND)
        if command.session != order.session:
            raise NotAllowed("That command is for another session.")
        if isinstance(command, c.HandOver) and command.to not in reviewers(self._journal.database):
            raise NotAllowed(f"“{excerpt(command.to)}” is not one of the team's reviewers.")
        return command

    def _heard(self, order: Order, recorder: Recorder) -> e.Event:
        word, by = self.orders.body(order, _WORD), f"the worker {order.author}"
        events = [record.event for record in self._journal.records(order.session, word.intent - 1)]
        if events and isinstance(events[0], e.InputIntended) and not recorder.session.closed:
            ends = e.InputSent | e.InputFailed | e.InputUndelivered | e.InputJudged
            settled = next((event for event in events if isinstance(event, ends)), None)
            if settled is None:
                return e.InputJudged(word.ran, by)
            if word.ran and isinstance(settled, e.InputJudged) and not settled.ran:
                return e.LandedLate(by)
        raise NotAllowed("The record needs no word on that.")

    def _who_came_first(self, command: c.Decide, recorder: Recorder) -> str:
        for record in self._journal.records(command.session, recorder.session.seq - _LOOK_BACK):
            if isinstance(event := record.event, e.Decided) and event.proposal == command.proposal:
                verb = "denied" if isinstance(event.decision, Denial) else "approved"
                return f"{event.by.name} {verb} this step first."
        return ""
