"""Putting a step's actions to the reviewer, or to the rules and grants that stand in for them."""

import uuid
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain.actions import Action, Ask
from handrail.domain.assessment import Assessment, Place
from handrail.domain.proposal import Approval, Change, Decider, Decision, Proposal, Signoff
from handrail.domain.screen import Element
from handrail.engine.eyes import Eyes
from handrail.engine.parts import Parts
from handrail.engine.recorder import Recorder
from handrail.review.assess import assess
from handrail.review.policy import decide, signoff_for

_STRICTEST = Signoff("The rules file cannot be read", two_people=True, not_starter=True)


class Proposer:
    def __init__(self, recorder: Recorder, eyes: Eyes, parts: Parts) -> None:
        self._recorder = recorder
        self._eyes = eyes
        self._parts = parts

    async def propose(self) -> None:
        """Show the step's remaining actions on the screen as it is now."""
        session = self._recorder.session
        step, earlier, withdrawn = session.step, session.proposal, session.withdrawn
        assert step
        actions = tuple(takewhile(lambda action: not isinstance(action, Ask), step.remaining))
        picture, tree = await self._eyes.settled_with_tree()
        frame = await self._eyes.keep(picture)
        change = None
        if earlier and withdrawn and withdrawn.screen_changed:
            change = Change(earlier.frame, await self._eyes.changes(earlier.frame, picture, actions))
            self._eyes.note_asked_again()
        place, assessments = self.assess(actions, tree)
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
        proposal = replace(proposal, signoff=self._signoff(proposal))
        self._recorder.record(e.Proposed(proposal))
        decided = self.standing_decision(proposal)
        # Once a person has begun on a step, the rest of it is theirs to approve too.
        if decided and self._recorder.may_act and not (earlier and isinstance(decided[0], Approval)):
            self._recorder.record(e.Decided(proposal.id, *decided))

    def assess(self, actions: Sequence[Action], tree: Element | None) -> tuple[Place, tuple[Assessment, ...]]:
        session = self._recorder.session
        start = urlsplit(session.spec.url).hostname
        sites = (start, *session.sites) if start else session.sites
        place, found = assess(actions, tree, sites=sites, recent=session.recent)
        return place, tuple(map(self._recorder.secrets.marked, actions, found))

    def _signoff(self, proposal: Proposal) -> Signoff | None:
        if (rules := self._parts.rules()) is None:
            return _STRICTEST if self._recorder.shared else None
        return signoff_for(proposal, rules)

    def needs_more_approvers(self, proposal: Proposal) -> bool:
        """Whether the rules now ask for more than the proposal did when it was shown."""
        needed, had = self._signoff(proposal) or Signoff(""), proposal.signoff or Signoff("")
        return needed.two_people > had.two_people or needed.not_starter > had.not_starter

    def standing_decision(self, proposal: Proposal) -> tuple[Decision, Decider] | None:
        """What the rules and grants say; None if a person has to decide."""
        session = self._recorder.session
        decided = decide(
            proposal,
            rules=self._parts.rules(),
            grants=session.grants,
            look_freely_by=session.started_by if session.spec.look_freely else "",
            now=self._recorder.clock(),
        )
        # A reviewer who refused a look is asked about the next one, whatever they allowed before.
        return None if decided and session.look_refused and isinstance(decided[0], Approval) else decided
