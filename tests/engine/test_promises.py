"""Promises 1, 2, 4, 5 and 6 under any order of commands and faults, counted from the outside."""

import asyncio
import contextlib
import itertools
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from handrail.domain import commands
from handrail.domain.actions import Type
from handrail.domain.errors import HandrailError, JournalError, OutcomeUnknown, Unavailable
from handrail.domain.fold import fold
from handrail.domain.ports import Reply
from handrail.domain.proposal import Approval, Call, Denial, SafetyCheck
from handrail.domain.screen import Size
from handrail.domain.spec import Budget, Lease, SessionSpec
from handrail.engine import eyes
from handrail.engine.parts import Timing
from handrail.engine.supervisor import Supervisor
from handrail.journal.journal import Journal
from handrail.review.rules import NO_RULES
from tests.servers.w365 import plain_png


class World:
    """The computer, the agent and the parts in one. Input stays in flight until it is let land."""

    def __init__(self, shapes):
        self.shapes = itertools.cycle(shapes)
        self.names = itertools.count()
        self.approved, self.ticked = set(), set()
        self.sent, self.broken = [], []
        self.fenced = self.in_control = self.disk_full = False
        self.in_flight = None

    def require(self, holds, promise):
        if not holds:
            self.broken.append(promise)

    async def perform(self, action):
        self.require(action.text in self.approved, "1: it ran undecided")
        self.require(action.text not in self.sent, "4: it ran twice")
        self.require(not self.fenced, "5: it ran while paused, stopped or taken over")
        self.require(not self.disk_full, "6: it ran with no record")
        self.approved.discard(action.text)
        self.sent.append(action.text)
        self.in_flight = asyncio.get_running_loop().create_future()
        try:
            return await self.in_flight
        finally:
            self.in_flight = None

    def expect(self, frame, png):
        pass

    async def respond(self, turn, tools, progress):
        self.require(not self.in_control, "5: the model got a frame during a takeover")
        for result in turn.results:
            self.require(result.acknowledged == result.call.checks, "2: a flagged call was answered unticked")
            for check in result.acknowledged:
                self.require(check.id in self.ticked, "2: nobody ticked that check")
                self.require(any(a.text in self.sent for a in result.call.actions), "2: its call did not run")
        actions, checks = next(self.shapes)
        name = str(next(self.names))
        call = Call(
            name,
            name,
            tuple(Type(f"text {name}.{index}") for index in range(actions)),
            tuple(SafetyCheck(f"{name}.{index}") for index in range(checks)),
        )
        return Reply(name, (call,))

    async def check_out(self, key, progress):
        return Lease(key, "https://pc.example", Size(64, 64))

    async def screenshot(self):
        return plain_png(64, 64)

    async def tools(self):
        return ()

    async def nothing(self, *_, **__):
        return None

    attach = check_in = tree = heartbeat = close = score = nothing

    async def computer(self, *_):
        return self

    agent = computer

    def prepare(self, spec):
        return spec, Budget()

    def require_alive(self, session):
        pass

    def reviewer(self):
        return "reviewer"

    def rules(self):
        return NO_RULES

    def give_back_seconds(self):
        return 7200


class FillingJournal(Journal):
    def append(self, session, record):
        if self.world.disk_full:
            raise JournalError("The disk is full.")
        super().append(session, record)


class SettlesAtOnce:
    def __init__(self, *_):
        pass

    def add(self, *_):
        return True


class InstantLoop(asyncio.SelectorEventLoop):
    """Work for threads is done on the spot, so that a run is the same each time."""

    def run_in_executor(self, executor, function, *arguments):
        future = self.create_future()
        self.call_soon(lambda: future.cancelled() or future.set_result(function(*arguments)))
        return future


# How far the engine gets before the next thing happens: from nowhere to as far as it can.
TURNS = st.sampled_from([0, 1, 3, 6, 12, 80, 80, 80])


class Reviewing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = contextlib.ExitStack()
        self.loop = self.cleanup.enter_context(asyncio.Runner(loop_factory=InstantLoop))
        self.journal = FillingJournal(Path(self.cleanup.enter_context(tempfile.TemporaryDirectory())))
        self.cleanup.callback(self.journal.close)
        self.cleanup.callback(setattr, eyes, "Settling", eyes.Settling)
        eyes.Settling = SettlesAtOnce
        self.shown = []

    @initialize(shapes=st.lists(st.tuples(st.integers(1, 3), st.integers(0, 2)), min_size=1, max_size=4))
    def start(self, shapes):
        self.world = self.journal.world = World(shapes)
        self.boot()
        self.session = self.loop.run(self.desk.start(SessionSpec("Task", "w365")))
        self.turn(80)

    def boot(self):
        self.desk = Supervisor(self.journal, self.world, Timing(retries=(0, 0), motion_poll=1000, quit=0))
        self.loop.run(self.desk.recover())
        self.loop.run(self.desk.watch(self.see))

    def see(self, snapshot):
        self.state = state = snapshot.session
        if state.need == "proposal" and state.proposal not in self.shown:
            self.shown.append(state.proposal)
        self.world.in_control = state.control == "person"
        self.world.require(not (state.control == "person" and self.world.in_flight), "5: both have the mouse")

    def turn(self, turns):
        async def spin():
            for _ in range(turns):
                await asyncio.sleep(0)

        self.loop.run(spin())

    def send(self, command, accepted, turns):
        async def go():
            with contextlib.suppress(HandrailError):
                await self.desk.send(command)
                accepted()

        self.loop.run(go())
        self.turn(turns)

    def pick(self, back):
        return self.shown[max(0, len(self.shown) - 1 - back)]

    @rule(
        count=st.integers(1, 3),
        untick=st.sampled_from([0, 0, 0, 1]),
        back=st.sampled_from([0, 0, 0, 1]),
        presses=st.integers(1, 2),
        turns=TURNS,
    )
    def approve(self, count, untick, back, presses, turns):
        proposal = self.pick(back)
        approval = Approval(proposal.actions[:count], tuple(check.id for check in proposal.checks[untick:]))
        accepted = []

        def note():
            self.world.require(
                len(approval.checks) == len(proposal.checks), "2: approved with a check unticked"
            )
            self.world.require(not accepted, "1: one proposal was approved twice")
            accepted.append(True)
            self.world.approved = {action.text for action in approval.actions}
            self.world.ticked |= set(approval.checks)

        for _ in range(presses):
            self.send(commands.Decide(self.session, proposal.id, approval), note, turns)

    @rule(turns=TURNS)
    def approve_whole(self, turns):
        self.approve(3, 0, 0, 1, turns)

    @precondition(lambda self: self.state.need == "proposal" and self.state.proposal.checks)
    @rule(turns=TURNS)
    def approve_with_a_check_unticked(self, turns):
        self.approve(3, 1, 0, 1, turns)

    @precondition(lambda self: self.state.need == "proposal" and len(self.shown) > 1)
    @rule(turns=TURNS)
    def deny_an_earlier_proposal(self, turns):
        def note():
            self.world.require(False, "1: a decision was taken for another proposal")

        self.send(commands.Decide(self.session, self.pick(1).id, Denial()), note, turns)

    @rule(back=st.integers(0, 1), turns=TURNS)
    def deny(self, back, turns):
        self.send(
            commands.Decide(self.session, self.pick(back).id, Denial()), self.world.approved.clear, turns
        )

    def fence(self):
        self.world.fenced = True
        self.world.approved.clear()

    @rule(kind=st.sampled_from([commands.Pause, commands.TakeControl, commands.LoseControl]), turns=TURNS)
    def hold(self, kind, turns):
        self.send(kind(self.session), self.fence, turns)

    @precondition(lambda self: len(self.shown) > 3)
    @rule(turns=TURNS)
    def stop(self, turns):
        self.send(commands.Stop(self.session), self.fence, turns)

    @precondition(lambda self: self.world.fenced)
    @rule(turns=TURNS)
    def release(self, turns):
        def unfence():
            self.world.fenced = self.world.in_control = False

        for kind in (commands.Resume, commands.ReturnControl):
            self.send(kind(self.session), unfence, turns)

    @precondition(lambda self: self.world.in_flight and not self.world.in_flight.done())
    @rule(fault=st.sampled_from([None, None, None, OutcomeUnknown, HandrailError, Unavailable]), turns=TURNS)
    def land(self, fault, turns):
        if fault is Unavailable:
            self.world.sent.pop()
        if fault:
            self.world.approved.clear()
            self.world.in_flight.set_exception(fault("It went wrong."))
        else:
            self.world.in_flight.set_result("")
        self.turn(turns)

    @precondition(lambda self: self.state.need == "unknown")
    @rule(ran=st.booleans(), turns=TURNS)
    def judge(self, ran, turns):
        self.send(commands.Judge(self.session, ran), lambda: None, turns)

    @rule(full=st.sampled_from([False, False, True]), turns=TURNS)
    def fill_or_free_the_disk(self, full, turns):
        self.world.disk_full = full
        self.send(commands.Continue(self.session), lambda: None, turns)

    def kill(self):
        async def cancel_everything():
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        self.loop.run(cancel_everything())

    @rule(turns=TURNS)
    def crash(self, turns):
        self.kill()
        self.world.approved.clear()
        self.boot()
        self.turn(turns)

    @invariant()
    def promises_hold(self):
        assert not self.world.broken

    def teardown(self):
        """Whatever happened, the session can still go on."""
        with self.cleanup:
            if hasattr(self, "session"):
                self.world.disk_full = False
                self.crash(80)
                state = fold(self.session, self.journal.records(self.session))
                self.kill()
                assert state.closed or state.need or state.control == "paused"
                assert not self.world.broken


TestReviewing = Reviewing.TestCase
TestReviewing.settings = settings(max_examples=60, stateful_step_count=40)
