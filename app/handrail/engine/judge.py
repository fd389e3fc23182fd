"""What the risk checks, rules and grants say of a session's actions."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from msgspec.structs import replace

from handrail.domain.actions import Action
from handrail.domain.assessment import Assessment, Place
from handrail.domain.proposal import Approval, Decider, Decision, Denial, Proposal, Signoff
from handrail.domain.screen import Element
from handrail.engine.parts import Parts
from handrail.engine.recorder import Recorder
from handrail.review.assess import assess
from handrail.review.policy import decide, signoff_for

MORE_APPROVERS = "A rule asks for other approvers than this had."
_STRICTEST = Signoff("The rules file cannot be read", two_people=True, not_starter=True)


class Judge:
    def __init__(self, recorder: Recorder, parts: Parts) -> None:
        self._recorder = recorder
        self._parts = parts

    def assess(self, actions: Sequence[Action], tree: Element | None) -> tuple[Place, tuple[Assessment, ...]]:
        session = self._recorder.session
        start = urlsplit(session.spec.url).hostname
        sites = (start, *session.sites) if start else session.sites
        place, found = assess(actions, tree, sites=sites, recent=session.recent)
        return place, tuple(map(self._recorder.secrets.marked, actions, found))

    def reassess(
        self, proposal: Proposal, action: Action, shown: Assessment, tree: Element | None
    ) -> tuple[Assessment, str]:
        """An action that lands on a screen nobody saw, or was edited, and why it must be asked again."""
        place, (found,) = self.assess((action,), tree)
        found = replace(found, secret=found.secret or shown.secret)
        named = [target and (target.role, target.name) for target in (shown.target, found.target)]
        if found.risk == "high" and (shown.risk != "high" or (found.target and named[0] != named[1])):
            return found, "The next action turned out to be high risk."
        as_it_lands = replace(proposal, actions=(action,), assessments=(found,), place=place)
        if self.needs_more_approvers(as_it_lands):
            return found, MORE_APPROVERS
        standing = self.standing_decision(as_it_lands)
        if standing and isinstance(standing[0], Denial):
            return found, "A rule forbids the next action."
        decider = self._recorder.session.decider
        if not standing and decider and decider.kind != "person":
            return found, "The next action is not one that may pass unasked."
        return found, ""

    def signoff(self, proposal: Proposal) -> Signoff | None:
        if (rules := self._parts.rules()) is None:
            return _STRICTEST if self._recorder.shared else None
        return signoff_for(proposal, rules)

    def needs_more_approvers(self, proposal: Proposal) -> bool:
        """Whether the rules now ask for more than the proposal did when it was shown."""
        needed, had = self.signoff(proposal) or Signoff(""), proposal.signoff or Signoff("")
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
