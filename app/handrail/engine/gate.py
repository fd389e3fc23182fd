"""The gate: the only code that sends an agent's input to a computer or runs its functions."""

import asyncio

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain.actions import Action, Ask, CallFunction, Click, DoubleClick, Drag, Look
from handrail.domain.assessment import Assessment
from handrail.domain.errors import ComputerGone, HandrailError, OutcomeUnknown, Unavailable
from handrail.domain.pixels import Picture
from handrail.domain.ports import Agent, Computer
from handrail.domain.proposal import Denial, Proposal
from handrail.domain.screen import Element
from handrail.engine.eyes import Eyes
from handrail.engine.proposing import Proposer
from handrail.engine.recorder import Recorder

_MORE_APPROVERS = "A rule asks for other approvers than this had."


class Gate:
    def __init__(
        self, recorder: Recorder, computer: Computer, eyes: Eyes, proposer: Proposer, function_seconds: float
    ) -> None:
        self._recorder = recorder
        self._computer = computer
        self._eyes = eyes
        self._proposer = proposer
        self._function_seconds = function_seconds

    async def run(self, agent: Agent) -> None:
        """Run what is approved, in order. Each action's approval is used up when its intent is journalled."""
        recorder = self._recorder
        proposal = recorder.session.proposal
        assert proposal
        if self._proposer.needs_more_approvers(proposal):
            recorder.record(e.Withdrawn(_MORE_APPROVERS))
            return
        screen = await self._eyes.now()
        if not all(isinstance(action, Look) for action in proposal.actions):
            assert recorder.session.step
            if await self._eyes.changes(proposal.frame, screen, recorder.session.step.remaining):
                recorder.record(e.Withdrawn("The screen changed after it was shown.", screen_changed=True))
                return
        while recorder.approval_holds:
            assert recorder.session.step
            action, index = recorder.session.step.remaining[0], recorder.session.approved[0]
            assessment, objection = proposal.assessments[index], ""
            unseen = index > 0 or action != proposal.actions[index]
            if unseen and not isinstance(action, Look):
                screen, tree = await self._look_again(action, screen)
                assessment, objection = self._reassess(proposal, action, assessment, tree)
            if not recorder.approval_holds:
                return
            if objection:
                recorder.record(e.Withdrawn(objection))
                return
            recorder.record(e.InputIntended(action, assessment.target, assessment.secret))
            recorder.record(await self._send(action, agent))
            self._eyes.note_input(action, screen)

    async def _look_again(self, action: Action, screen: Picture) -> tuple[Picture, Element | None]:
        """What a click would hit depends on the last input having taken effect."""
        aimed = isinstance(action, Click | DoubleClick | Drag)
        screen = await (self._eyes.settled() if aimed else self._eyes.now())
        return screen, await self._eyes.tree(patience=4)

    def _reassess(
        self, proposal: Proposal, action: Action, shown: Assessment, tree: Element | None
    ) -> tuple[Assessment, str]:
        """An action that lands on a screen nobody saw, or was edited, and why it must be asked again."""
        place, (found,) = self._proposer.assess((action,), tree)
        found = replace(found, secret=found.secret or shown.secret)
        named = [target and (target.role, target.name) for target in (shown.target, found.target)]
        if found.risk == "high" and (shown.risk != "high" or (found.target and named[0] != named[1])):
            return found, "The next action turned out to be high risk."
        as_it_lands = replace(proposal, actions=(action,), assessments=(found,), place=place)
        if self._proposer.needs_more_approvers(as_it_lands):
            return found, _MORE_APPROVERS
        standing = self._proposer.standing_decision(as_it_lands)
        if standing and isinstance(standing[0], Denial):
            return found, "A rule forbids the next action."
        decider = self._recorder.session.decider
        if not standing and decider and decider.kind != "person":
            return found, "The next action is not one that may pass unasked."
        return found, ""

    async def _send(self, action: Action, agent: Agent) -> e.Event:
        assert not isinstance(action, Ask)
        mask = self._recorder.secrets.mask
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
