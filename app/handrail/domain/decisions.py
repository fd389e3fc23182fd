"""Whether a decision fits the proposal that it names."""

from handrail.domain.actions import Action, Type, points, require_on_screen, with_points
from handrail.domain.errors import NotAllowed
from handrail.domain.events import Decided
from handrail.domain.limits import require_short
from handrail.domain.proposal import Denial
from handrail.domain.session import Session


def require_fit(session: Session, decided: Decided) -> None:
    proposal, decision = session.proposal, decided.decision
    if not proposal or proposal.id != decided.proposal or session.proposal_state != "pending":
        raise NotAllowed("That step is no longer waiting for a decision.")
    if isinstance(decision, Denial):
        return
    if proposal.checks and decided.by.kind != "person":
        raise NotAllowed("Only a person can acknowledge a safety check.")
    if set(decision.checks) != {check.id for check in proposal.checks}:
        raise NotAllowed("Tick each safety check before approving.")
    if signoff := proposal.signoff:
        if decided.by.kind != "person":
            raise NotAllowed(f"The rule “{signoff.rule}” needs a person's approval.")
        if why := why_not_approver(session, decided.by.name):
            raise NotAllowed(why)
        if signoff.two_people and decision.actions != proposal.actions:
            raise NotAllowed(
                "Two people must approve the same thing, so approve all of it unedited, or deny it."
            )
    if not 0 < len(decision.actions) <= len(proposal.actions):
        raise NotAllowed("The approval does not match the step's actions.")
    for approved, proposed in zip(decision.actions, proposal.actions, strict=False):
        if approved is not None and approved != proposed:
            _require_edit_of(proposed, approved)
            require_on_screen(approved, proposal.frame.size)


def why_not_approver(session: Session, person: str) -> str:
    """Empty if this person's approval of the pending proposal would count."""
    signoff = session.proposal and session.proposal.signoff
    if signoff and signoff.not_starter and person == session.started_by:
        return "You started this task, so someone else must approve this step."
    if signoff and person == session.endorsed_by:
        return "You have approved this step. A second person must approve it too."
    return ""


def lacks_second_approver(session: Session) -> bool:
    signoff = session.proposal and session.proposal.signoff
    return bool(signoff and signoff.two_people and not session.endorsed_by)


def _require_edit_of(proposed: Action, edit: Action) -> None:
    if isinstance(proposed, Type) and isinstance(edit, Type):
        require_short(edit.text, "The text")
    elif len(points(edit)) != len(points(proposed)) or with_points(proposed, points(edit)) != edit:
        raise NotAllowed("An edit can move a mark, change the text or drop an action, and nothing else.")
