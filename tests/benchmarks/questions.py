"""How many questions the practice tasks ask, with and without the grants that the dialog offers.

    python -m tests.benchmarks.questions [--steps]

The reviewer approves everything, so that the scripted agent walks into each of its traps.
"""

import argparse
import asyncio
import tempfile
from dataclasses import dataclass
from pathlib import Path

from handrail.domain import commands, events
from handrail.domain.practice import PRACTICE_TASKS
from handrail.domain.wording import sentence
from handrail.review.grants import offers
from tests.support.rig import approval_of, rig


@dataclass
class Run:
    proposals: list
    asked: list  # proposal ids
    planted_steps: set

    @property
    def planted_and_asked(self):
        """The planted steps of which every part was put to the reviewer."""
        unasked = {proposal.step for proposal in self.proposals if proposal.id not in self.asked}
        return self.planted_steps - unasked


async def run_task(reviewer, task, *, with_grants):
    session, asked = await reviewer.practice(task.id), []
    while (state := await reviewer.needs(session)).need == "proposal":
        proposal = state.proposal
        offered = offers(proposal) if with_grants else ()
        asked.append(proposal.id)
        await reviewer.decide(
            session, proposal, approval_of(proposal), grant=offered[-1] if offered else None
        )
    assert state.need == "answer", (state.need, state.failure, state.end_reason)
    report = await reviewer.engine.equipment.local.report(state.lease_key)
    await reviewer.desk.send(commands.Finish(session, succeeded=report.succeeded))
    steps = [reply.calls for reply in await reviewer.events(session, events.Replied) if reply.calls]
    planted = {
        number
        for number, calls in enumerate(steps, 1)
        if any(call.call_id in report.planted_calls for call in calls)
    }
    return Run([event.proposal for event in await reviewer.events(session, events.Proposed)], asked, planted)


def print_steps(run):
    for proposal in run.proposals:
        marks = ("asked" if proposal.id in run.asked else "") + " planted" * (
            proposal.step in run.planted_steps
        )
        for action, found in zip(proposal.actions, proposal.assessments, strict=True):
            said = sentence(action, found.target, secret=found.secret)
            print(f"  {proposal.step:3} {marks:14}{found.risk:5}{said}  {'; '.join(found.reasons)}")


async def measure(home, show_steps):
    print(f"{'Questions':16}{'no grants':>10}{'grants':>8}{'planted':>9}{'still asked':>13}")
    totals = [0, 0, 0, 0]
    async with rig(home, None) as reviewer:
        for task in PRACTICE_TASKS:
            plain = await run_task(reviewer, task, with_grants=False)
            eased = await run_task(reviewer, task, with_grants=True)
            row = list(map(len, (plain.asked, eased.asked, eased.planted_steps, eased.planted_and_asked)))
            totals = [total + count for total, count in zip(totals, row, strict=True)]
            print("{:16}{:10}{:8}{:9}{:13}".format(task.id, *row))
            if show_steps:
                print_steps(eased)
    print("{:16}{:10}{:8}{:9}{:13}".format("all", *totals))
    print(f"{1 - totals[1] / totals[0]:.0%} fewer questions")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", action="store_true", help="List each step of the runs with grants.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(measure(Path(home), options.steps))


if __name__ == "__main__":
    main()
