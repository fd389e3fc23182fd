"""The gate: the only code that sends an agent's input to a computer or runs its functions."""

import asyncio

from handrail.domain import events as e
from handrail.domain.actions import Action, Ask, CallFunction, Click, DoubleClick, Drag, Look
from handrail.domain.errors import ComputerGone, HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.pixels import Picture
from handrail.domain.ports import Agent, Computer
from handrail.domain.proposal import Proposal
from handrail.domain.screen import Element
from handrail.engine.eyes import Eyes
from handrail.engine.judge import MORE_APPROVERS, Judge
from handrail.engine.recorder import Recorder


class Gate:
    def __init__(
        self,
        recorder: Recorder,
        computer: Computer,
        agent: Agent,
        eyes: Eyes,
        judge: Judge,
        function_seconds: float,
    ) -> None:
        self._recorder = recorder
        self._computer = computer
        self._agent = agent
        self._eyes = eyes
        self._judge = judge
        self._function_seconds = function_seconds

    async def run(self) -> None:
        """Run what is approved, in order. Each action's approval is used up when its intent is journalled."""
        recorder = self._recorder
        proposal = recorder.session.proposal
        assert proposal
        if self._judge.needs_more_approvers(proposal):
            recorder.record(e.Withdrawn(MORE_APPROVERS))
            return
        screen = await self._eyes.now()
        if await self._has_changed(proposal, screen):
            recorder.record(e.Withdrawn("The screen changed after it was shown.", screen_changed=True))
            return
        while recorder.approval_holds:
            assert recorder.session.step
            action, index = recorder.session.step.remaining[0], recorder.session.approved[0]
            assessment, objection = proposal.assessments[index], ""
            # Only an unedited first action lands where the reviewer saw it.
            unseen = index > 0 or action != proposal.actions[index]
            if unseen and not isinstance(action, Look):
                screen, tree = await self._look_again(action)
                assessment, objection = self._judge.reassess(proposal, action, assessment, tree)
            if not recorder.approval_holds:  # a person may have stepped in while it looked
                return
            if objection:
                recorder.record(e.Withdrawn(objection))
                return
            recorder.record(e.InputIntended(action, assessment.target, assessment.secret))
            recorder.record(await self._send(action))
            self._eyes.note_input(action, screen)

    async def _has_changed(self, proposal: Proposal, screen: Picture) -> bool:
        step = self._recorder.session.step
        assert step
        only_looks = all(isinstance(action, Look) for action in proposal.actions)
        return not only_looks and bool(await self._eyes.changes(proposal.frame, screen, step.remaining))

    async def _look_again(self, action: Action) -> tuple[Picture, Element | None]:
        """What a click would hit depends on the last input having taken effect."""
        aimed = isinstance(action, Click | DoubleClick | Drag)
        screen = await (self._eyes.settled() if aimed else self._eyes.now())
        return screen, await self._eyes.tree(patience=4)

    async def _send(self, action: Action) -> e.Event:
        assert not isinstance(action, Ask)
        agent, mask = self._agent, self._recorder.secrets.mask
        try:
            if isinstance(action, CallFunction) and agent.owns(action.name):
                return e.InputSent(mask(await asyncio.wait_for(agent.call(action), self._function_seconds)))
            return e.InputSent(mask(await self._computer.perform(action)))
        except TimeoutError:
            return e.InputUnknown("The function has not finished, and may still be running.")
        except OutcomeUnknown as error:
            return e.InputUnknown(str(error))
        except (Unavailable, ComputerGone) as error:
            return e.InputUndelivered(f"It did not reach the computer. {error}")
        except HandrailError as error:
            return e.InputFailed(mask(str(error)))
