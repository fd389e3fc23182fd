"""A team under faults, counted from the computer's side; and what a team adds to a decision's delay.

python -m tests.benchmarks.team [latency] [trial]      # by default both
"""

import asyncio
import contextlib
import itertools
import logging
import os
import random
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from handrail.cli.wiring.engine import Engine
from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.errors import HandrailError, NotAllowed, Unreachable
from handrail.domain.proposal import Denial
from handrail.journal.verify import verify_journal
from handrail.team.notices import Pace
from tests.servers.responses import ResponsesServer, click, computer
from tests.servers.w365 import W365Server, plain_png
from tests.support.postgres import Cluster, TeamDatabaseUrls
from tests.support.rig import QUICK, Reviewer, approval_of, environment
from tests.support.team import Team

SESSIONS, WORKERS, REVIEWERS, STEPS, AT_ONCE = 300, 3, 5, 2, 10
TIMED_STEPS = 40
STALLED = 8
WIDTH, HEIGHT = 320, 200


class World(ExitStack):
    """No two replies hold the same click, so one that lands twice was sent twice."""

    def __init__(self, steps):
        super().__init__()
        serials = itertools.count(1)

        def reply(request):
            y, x = divmod(next(serials), WIDTH)
            return computer(click(x, y)) if request.depth < steps else "Done."

        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.server = self.enter_context(closing(Cluster(durable=True)))
        self.model = self.enter_context(ResponsesServer(reply))
        self.cloud = self.enter_context(W365Server())
        self.team = Team(TeamDatabaseUrls(self.server), self.folder, environment(self.model, self.cloud))


async def time_decisions(reviewer, cloud):
    landed, delays = [], []
    cloud.on_input = lambda _: landed.append(time.perf_counter())
    session = await reviewer.start()
    for _ in range(TIMED_STEPS):
        await reviewer.proposal(session)
        await asyncio.sleep(0.1)
        began = time.perf_counter()
        await reviewer.approve(session)
        await reviewer.needs(session)
        delays.append((landed[-1] - began) * 1000)
    await reviewer.desk.send(c.Stop(session))
    return statistics.median(delays), statistics.quantiles(delays, n=10)[-1]


async def latency():
    with World(TIMED_STEPS) as world:
        os.environ.update(world.team.variables)
        engine = Engine(world.folder / "alone", QUICK)
        reviewer = Reviewer(engine.supervisor)
        await engine.supervisor.watch(reviewer.see)
        alone = await time_decisions(reviewer, world.cloud)
        await engine.close()
        async with world.team as team:
            for number in range(WORKERS):
                team.worker(f"worker-{number}", command=("handrail", "worker"))
            desks = [await team.reviewer(f"reviewer-{n}", pace=Pace()) for n in range(REVIEWERS)]
            shared = await time_decisions(desks[0], world.cloud)
    print(f"{'Decision to input, ms':<32}{'median':>8}{'p90':>8}")
    rows = {"one laptop": alone, f"{WORKERS} workers, {REVIEWERS} reviewers": shared}
    for name, (median, p90) in rows.items():
        print(f"  {name:<30}{median:>8.0f}{p90:>8.0f}")
    print(f"  {'added':<30}{shared[0] - alone[0]:>8.0f}", flush=True)
    return False


class Trial:
    def __init__(self, world):
        self.world, self.team, self.cloud = world, world.team, world.cloud
        self.cloud.screen, self.cloud.screen_size = plain_png(WIDTH, HEIGHT), (WIDTH, HEIGHT)
        self.cloud.on_input = self._landed
        self.random = random.Random(1)
        self.happened, self.landed = Counter(), Counter()
        self.approved, self.taken, self.refused = set(), set(), set()
        self.undecided = 0
        self.freeze_at_input = None

    def _landed(self, call):
        point = call.arguments["x"], call.arguments["y"]
        self.landed[point] += 1
        self.undecided += point not in self.approved
        if victim := self.freeze_at_input:
            self.freeze_at_input = None
            victim(call.session)

    def worker(self, number):
        command = ("tests.support.team", str(AT_ONCE), str(STALLED))
        return self.team.worker(f"worker-{number}", command=command)

    async def review(self, reviewer):
        """Claims are ignored, so that decisions race."""
        while True:
            waiting = [each.session for each in reviewer.snapshots.values() if each.session.need]
            if waiting:
                attending = asyncio.create_task(self._attend(reviewer, self.random.choice(waiting)))
                await asyncio.wait([attending], timeout=1)  # its worker may be gone
            await asyncio.sleep(0.05)

    async def _attend(self, reviewer, state):
        with contextlib.suppress(HandrailError):
            if state.need == "proposal":
                await self._decide(reviewer, state)
            elif state.need == "unknown" and time.time() - state.idle_since > STALLED * 2:
                action = state.doubt.intent.action
                await reviewer.desk.send(c.Judge(state.id, (action.x, action.y) in self.landed))
            elif state.need == "answer":
                await reviewer.desk.send(c.Finish(state.id, succeeded=True))
            elif state.need == "error":
                await reviewer.desk.send(c.Continue(state.id))
                self.happened["presses of Retry"] += 1

    async def _decide(self, reviewer, state):
        proposal, action = state.proposal, state.proposal.actions[0]
        decision = Denial("No.") if action.x % 10 == 0 else approval_of(proposal)
        if not isinstance(decision, Denial):
            self.approved.add((action.x, action.y))
        serial = self.happened["decisions submitted"] = self.happened["decisions submitted"] + 1
        try:
            await reviewer.desk.send(c.Decide(state.id, proposal.id, decision, shown_ms=serial))
            self.taken.add((serial, reviewer.desk.me))
        except NotAllowed:
            self.refused.add((serial, reviewer.desk.me))
        except Unreachable:
            self.happened["decisions failed in an outage"] += 1
        except HandrailError as error:
            print(f"  {error}", file=sys.stderr)

    async def freeze_a_sender(self, workers):
        """Stop a worker just as its input lands, so that it cannot journal the result. Returns its number."""
        caught, loop = asyncio.Queue(), asyncio.get_running_loop()

        def stop(lease):
            query = "SELECT login FROM signers JOIN sessions ON signer = key JOIN events ON session = id"
            ((login,),) = self.database.run(f"{query} WHERE body LIKE :lease LIMIT 1", lease=f"%{lease}%")
            workers[number := int(login[-1])].send_signal(signal.SIGSTOP)
            loop.call_soon_threadsafe(caught.put_nowait, number)

        self.freeze_at_input = stop
        return await caught.get()

    async def disturb(self, workers, closed):
        faults = ["kill", "freeze", "kill", "restart", "freeze", "kill", "freeze", "crash", "kill", "freeze"]
        for index, fault in enumerate(faults, 1):
            while closed() < index * SESSIONS // (len(faults) + 2):  # noqa: ASYNC110
                await asyncio.sleep(0.1)
            if fault == "kill":
                number = await self.freeze_a_sender(workers)
                workers[number].kill()
                workers[number] = await asyncio.to_thread(self.worker, number)
            elif fault == "freeze":
                number = await self.freeze_a_sender(workers)
                await asyncio.sleep(STALLED * 1.7)
                workers[number].send_signal(signal.SIGCONT)
            else:
                await asyncio.to_thread(self.world.server.stop, "fast" if fault == "restart" else "immediate")
                await asyncio.sleep(3)
                await asyncio.to_thread(self.world.server.start)
            self.happened[f"{'worker' if fault in ('kill', 'freeze') else 'database'}: {fault}"] += 1
            print(f"  {fault}, with {closed()} sessions closed", file=sys.stderr, flush=True)

    async def run(self):
        workers = [self.worker(number) for number in range(WORKERS)]
        desks = [await self.team.reviewer(f"reviewer-{n}", pace=Pace(verdict=300)) for n in range(REVIEWERS)]
        self.database = desks[0].journal.database
        sessions = await asyncio.gather(*(desks[n % REVIEWERS].start() for n in range(SESSIONS)))
        reviewing = [asyncio.create_task(self.review(desk)) for desk in desks]
        await self.disturb(workers, lambda: sum(each.session.closed for each in desks[0].snapshots.values()))
        for session in sessions:
            await desks[0].until(session, lambda state: state.closed, seconds=600)
        for task in reviewing:
            task.cancel()
        await asyncio.sleep(10)  # for the last verdicts
        events = [event for session in sessions for event in await desks[0].events(session)]
        return self.breaches(events) | {
            "task left unfinished": sum(desks[0].state(each).outcome != "succeeded" for each in sessions),
            "session that does not verify": SESSIONS - verify_journal(desks[0].journal),
        }

    def breaches(self, events):
        def of(kind):
            return [event for event in events if isinstance(event, kind)]

        kept = {(event.shown_ms, event.by.name) for event in of(e.Decided)}
        intended = {(event.action.x, event.action.y) for event in of(e.InputIntended)}
        answered = len(self.taken) + len(self.refused) + self.happened["decisions failed in an outage"]
        self.happened.update({
            "sessions": SESSIONS,
            "inputs": self.landed.total(),
            "decisions that counted": len(kept),
            "decisions that lost a race": len(self.refused),
            "recoveries": len(of(e.Recovered)),
            "shown as “may still run”": sum(event.may_still_run for event in of(e.InputUnknown)),
            "settled by the worker's word": sum("worker" in event.by for event in of(e.InputJudged)),
        })  # fmt: skip
        return {
            "undecided input": self.undecided,
            "input with no intent in the record": len(self.landed.keys() - intended),
            "input sent twice": self.landed.total() - len(self.landed),
            "lost decision": len(self.taken - kept),
            "decision never answered": self.happened["decisions submitted"] - answered,
            "refused decision that counted": len(self.refused & kept),
            "proposal decided twice": len(of(e.Decided)) - len({event.proposal for event in of(e.Decided)}),
            "leaked Cloud PC": len(self.cloud.held),
            "second Cloud PC": len(self.cloud.checkouts) - SESSIONS,
            "request refused by a server": len(self.world.model.rejected + self.cloud.violations),
        }


async def trial():
    with World(STEPS) as world:
        async with world.team:
            run = Trial(world)
            breaches = await run.run()
    for heading, counts in (("Happened", run.happened), ("Breaches", breaches)):
        print(heading)
        for name, count in counts.items():
            print(f"  {name:<38}{count:>7,}")
    return any(breaches.values())


if __name__ == "__main__":
    logging.disable(logging.ERROR)  # the servers log each request that a kill cuts short
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    runs = {"latency": latency, "trial": trial}
    sys.exit(sum(asyncio.run(runs[name]()) for name in sys.argv[1:] or runs))
