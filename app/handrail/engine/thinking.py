"""Giving the agent its next turn."""

import asyncio

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain import pixels
from handrail.domain.actions import require_on_screen
from handrail.domain.errors import CheckpointLost, HandrailError, InvalidAction
from handrail.domain.ports import Agent, Progress, Reply, Tool
from handrail.domain.screen import Size
from handrail.domain.session import Session
from handrail.domain.turns import needs_frame, next_turn
from handrail.engine.eyes import Eyes
from handrail.engine.parts import Parts
from handrail.engine.recorder import Recorder

_MOST_REFUSALS = 5


class Thinker:
    def __init__(self, recorder: Recorder, eyes: Eyes, parts: Parts) -> None:
        self._recorder = recorder
        self._eyes = eyes
        self._parts = parts

    async def think(self, agent: Agent, tools: tuple[Tool, ...], progress: Progress) -> None:
        recorder = self._recorder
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
            reply = _on_screen(await agent.respond(turn, tools, progress), turn.screen)
        except CheckpointLost as error:
            if not turn.checkpoint:
                raise
            recorder.record(e.ConversationLost(f"{error} The agent starts again from a summary."))
            return
        if not reply.calls and (score := await self._parts.score(recorder.session)):
            recorder.record(score)
        text, reasoning = map(recorder.secrets.mask, (reply.text, reply.reasoning))
        recorder.record(
            e.Replied(reply.checkpoint, reply.calls, text, reasoning, reply.tokens, heard, reply.problem)
        )
        recorder.erase_secrets()
        self._eyes.begin_step()

    async def _observe(self) -> None:
        session = self._recorder.session
        if session.look_refused and session.lease:
            picture = await asyncio.to_thread(pixels.blank, session.lease.screen)
        else:
            picture = await self._eyes.settled()
        self._recorder.record(e.Observed(await self._eyes.keep(picture)))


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
