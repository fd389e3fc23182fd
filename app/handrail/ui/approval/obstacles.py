"""Why a proposal cannot be approved just now, in words for the line above the buttons."""

from typing import Literal

from handrail.domain import limits
from handrail.domain.actions import Type
from handrail.domain.session import Session
from handrail.ui.approval.draft import Draft
from handrail.ui.widgets import Tone

Obstacle = tuple[str, Tone]
Screen = Literal["loading", "broken", "earlier", "shown"]

_SCREENS: dict[Screen, Obstacle] = {
    "loading": ("", ""),  # too brief to read
    "broken": ("This cannot be approved without its screen. You can still deny it.", "danger"),
    "earlier": ("This is the earlier screen. To approve, go back to the screen as it is now.", "warning"),
}


def obstacle(session: Session, draft: Draft, screen: Screen, *, denying: bool) -> Obstacle | None:
    """The input guard's short delay comes on top of these."""
    if draft.sent:
        return "Decision sent.", "muted"
    if session.control == "paused":
        return "This session is paused. Resume it to decide.", "warning"
    if not session.may_act:
        return "Nothing can be decided until the agent has control again.", "warning"
    if denying:
        return "Nothing will run. The agent gets your reason and goes on with the task.", "muted"
    if screen != "shown":
        return _SCREENS[screen]
    if not draft.running:
        return "Every action is dropped. Keep one, or deny the step.", "warning"
    if any(isinstance(each, Type) and len(each.text) > limits.TEXT_CHARACTERS for each in draft.actions):
        return f"An action can type at most {limits.TEXT_CHARACTERS:,} characters.", "danger"
    signoff = draft.proposal.signoff
    if signoff and signoff.two_people and draft.changed:
        return "Two people must approve the same thing. Undo the edits, or deny the step.", "warning"
    if draft.unticked:
        several = len(draft.proposal.checks) > 1
        which = f"each safety check ({draft.unticked} left)" if several else "the safety check"
        return f"To approve, read and tick {which}.", "warning"
    return None
