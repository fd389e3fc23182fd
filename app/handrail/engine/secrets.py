"""The passwords, keys and card numbers that a session has met. They are held in memory only."""

from msgspec.structs import replace

from handrail.domain import events as e
from handrail.domain.actions import Action, CallFunction, Type
from handrail.domain.assessment import Assessment
from handrail.domain.proposal import Approval, Proposal
from handrail.domain.wording import MASK
from handrail.review.secrets import secrets_in

# A shorter secret turns up by chance inside other words, so it is masked only where it stands alone.
_DISTINCT = 4


class Secrets:
    def __init__(self) -> None:
        self.known: tuple[str, ...] = ()  # longest first, since one may hold another
        self.on_disk = False
        self._proposal: Proposal | None = None

    def learn(self, event: e.Event) -> None:
        match event:
            case e.Proposed(proposal):
                self._proposal = proposal
                for action, assessment in zip(proposal.actions, proposal.assessments, strict=True):
                    self._add(action, assessment)
            case e.Decided(decision=Approval(actions)) if self._proposal:
                for edit, assessment in zip(actions, self._proposal.assessments, strict=False):
                    self._add(edit, assessment)
            case e.InputIntended():
                self._add(event.action, Assessment(target=event.target, secret=event.secret))
            case e.Replied():
                self.on_disk |= any(self._held_by(action) for call in event.calls for action in call.actions)
            case e.MessageSent(text=text) | e.ControlReturned(note=text):
                self.on_disk |= self.mask(text) != text

    def mask(self, text: str) -> str:
        for secret in self.known:
            if len(secret) >= _DISTINCT or text.strip() == secret:
                text = text.replace(secret, MASK)
        return text

    def marked(self, action: Action, assessment: Assessment) -> Assessment:
        """A secret stays one wherever it is typed next."""
        return replace(assessment, secret=True) if self._held_by(action) else assessment

    def _held_by(self, action: Action) -> bool:
        text = (
            action.text
            if isinstance(action, Type)
            else action.arguments
            if isinstance(action, CallFunction)
            else ""
        )
        return self.mask(text) != text

    def _add(self, action: Action | None, assessment: Assessment) -> None:
        if action is None:
            return
        found = {secret for secret in secrets_in(action, assessment) if secret.strip() and MASK not in secret}
        self.known = tuple(sorted({*self.known, *found}, key=len, reverse=True))
        self.on_disk |= bool(found) or self._held_by(action)
