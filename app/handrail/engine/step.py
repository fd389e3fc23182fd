"""One step of a connected session: think, propose, watch while the reviewer reads, and act."""

import asyncio
import uuid
from collections.abc import Callable, Coroutine
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain import pixels
from handrail.domain.actions import Ask, require_on_screen
from handrail.domain.errors import CheckpointLost, HandrailError, InvalidAction
from handrail.domain.ports import Agent, Computer, Progress, Reply, Tool
from handrail.domain.proposal import Approval, Change, Proposal
from handrail.domain.screen import Size
from handrail.domain.session import Session
from handrail.domain.turns import needs_frame, next_turn
from handrail.engine.eyes import Eyes
from handrail.engine.gate import Gate
from handrail.engine.judge import Judge
from handrail.engine.parts import Parts, Timing
from handrail.engine.recorder import Recorder

Job = Callable[[], Coroutine[Any, Any, None]]

_MOST_REFUSALS = 5


class Stepper:
    def __init__(
        self,
        recorder: Recorder,
        parts: Parts,
        timing: Timing,
        computer: Computer,
        tools: tuple[Tool, ...],
        agent: Agent,
        stream: Progress,
    ) -> None:
        self._recorder = recorder
        self._parts = parts
        self._tools = tools
        self._agent = agent
        self._stream = stream
        self.eyes = Eyes(computer, recorder.journal.frames, recorder.session.id, timing)
        self._judge = Judge(recorder, parts)
        self._gate = Gate(recorder, computer, agent, self.eyes, self._judge, timing.function)

    def next_job(self) -> Job | None:
        """None while it is a person's turn."""
        session = self._recorder.session
        if session.proposal_state == "decided":
            return self._gate.run
        if session.need == "proposal" and session.proposal:
            return None if self.eyes.has_watched(session.proposal.id) else self._watch
        if session.need:
            return None
        if session.step and session.step.remaining:
            return self._propose
        return self._think

    def is_overtaken(self, job: Job | None) -> bool:
        """Whether the event just journalled leaves this job with no purpose."""
        return job == self._watch or (job == self._gate.run and not self._recorder.approval_holds)

    async def _think(self) -> None:
        """Give the agent its turn, and journal its reply."""
        recorder, mask = self._recorder, self._recorder.secrets.mask
        if reason := _budget_spent(recorder.session, recorder.clock()):
            recorder.record(e.BudgetReached(reason))
            return
        if recorder.session.refusals >= _MOST_REFUSALS:
            raise HandrailError(
                f"The agent's last {_MOST_REFUSALS} requests could not be run or were forbidden."
            )
        if needs_frame(recorder.session) and not recorder.session.observed:
            await self._observe()
        if not recorder.may_act:
            return
        heard = len(recorder.session.notes)
        turn = next_turn(recorder.session, recorder.history(), recorder.secrets.known)
        try:
            reply = await self._agent.respond(turn, self._tools, lambda text: self._stream(mask(text)))
        except CheckpointLost as error:
            if not turn.checkpoint:
                raise
            recorder.record(e.ConversationLost(f"{error} The agent starts again from a summary."))
            return
        reply = _on_screen(reply, turn.screen)
        if not reply.calls and (score := await self._parts.score(recorder.session)):
            recorder.record(score)
        text, reasoning = mask(reply.text), mask(reply.reasoning)
        recorder.record(
            e.Replied(reply.checkpoint, reply.calls, text, reasoning, reply.tokens, heard, reply.problem)
        )
        recorder.erase_secrets()
        self.eyes.begin_step()

    async def _observe(self) -> None:
        session = self._recorder.session
        if session.look_refused and session.lease:
            picture = await asyncio.to_thread(pixels.blank, session.lease.screen)
        else:
            picture = await self.eyes.settled(self._agent.expect)
        self._recorder.record(e.Observed(await self.eyes.keep(picture)))

    async def _propose(self) -> None:
        """Put the step's remaining actions, on the screen as it is now, to the rules and then a person."""
        session = self._recorder.session
        step, earlier, withdrawn = session.step, session.proposal, session.withdrawn
        assert step
        actions = tuple(takewhile(lambda action: not isinstance(action, Ask), step.remaining))
        picture, tree = await self.eyes.settled_with_tree()
        frame = await self.eyes.keep(picture)
        change = None
        if earlier and withdrawn and withdrawn.screen_changed:
            change = Change(earlier.frame, await self.eyes.changes(earlier.frame, picture, actions))
            self.eyes.note_asked_again()
        place, assessments = self._judge.assess(actions, tree)
        high_risk = any(assessment.risk == "high" for assessment in assessments)
        proposal = Proposal(
            id=uuid.uuid4().hex,
            step=step.number,
            first=len(step.results),
            actions=actions,
            assessments=assessments,
            frame=frame,
            checks=step.checks,
            place=place,
            why_again=withdrawn.reason if withdrawn else "",
            change=change,
            typed=session.typed if high_risk else (),
        )
        proposal = replace(proposal, signoff=self._judge.signoff(proposal))
        self._recorder.record(e.Proposed(proposal))
        decided = self._judge.standing_decision(proposal)
        # Once a person has begun on a step, the rest of it is theirs to approve too.
        if decided and self._recorder.may_act and not (earlier and isinstance(decided[0], Approval)):
            self._recorder.record(e.Decided(proposal.id, *decided))

    async def _watch(self) -> None:
        proposal = self._recorder.session.proposal
        assert proposal
        await self.eyes.watch(proposal.id, proposal.frame)

    async def show_doubt(self) -> None:
        """The screen after input of unknown outcome, for a person to judge by."""
        self._recorder.record(e.DoubtShown(await self.eyes.keep(await self.eyes.settled())))


def _on_screen(reply: Reply, screen: Size) -> Reply:
    """An invalid reply keeps its calls, which need answers, but none of their actions."""
    problem = reply.problem
    try:
        for call in reply.calls:
            for action in call.actions:
                require_on_screen(action, screen)
    except InvalidAction as error:
        problem = problem or str(error)
    if not problem:
        return reply
    return replace(reply, problem=problem, calls=tuple(replace(call, actions=()) for call in reply.calls))


def _budget_spent(session: Session, now: float) -> str:
    budget, since = session.budget, session.budget_from
    for used, limit, unit in (
        (session.steps - since.steps, budget.steps, "steps"),
        (session.tokens - since.tokens, budget.tokens, "tokens"),
        ((now - since.at) / 60, budget.minutes, "minutes"),
    ):
        if used >= limit:
            return f"The session has used its budget of {limit:,} {unit}."
    return ""
