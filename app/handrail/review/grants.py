"""Which grants a proposal can lead to, and what each one passes."""

from handrail.domain import actions as a
from handrail.domain.assessment import Assessment, Grant, GrantScope, Place
from handrail.domain.errors import NotAllowed
from handrail.domain.proposal import Proposal
from handrail.review import places

GRANT_SECONDS: dict[GrantScope, int] = {"looking": 8 * 3600, "safe": 15 * 60}


def may_pass_unasked(action: a.Action, found: Assessment) -> bool:
    """The limit on every grant and rule."""
    if found.risk == "high" or not isinstance(action, a.ComputerAction):
        return False
    return isinstance(action, a.Look | a.Scroll) or found.target is not None


def _in_scope(scope: GrantScope, action: a.Action, found: Assessment, place: Place) -> bool:
    if scope == "looking":
        return isinstance(action, a.Look | a.Scroll)
    return found.risk == "safe" and places.is_known(place)


def covers(grant: Grant, action: a.Action, found: Assessment, place: Place) -> bool:
    here = grant.place.app == place.app and places.same_site(grant.place.site, place.site)
    return (here or grant.scope == "looking") and _in_scope(grant.scope, action, found, place)


def offers(proposal: Proposal) -> tuple[GrantScope, ...]:
    """The grants that would pass the like of this proposal, narrowest first."""
    steps = list(zip(proposal.actions, proposal.assessments, strict=True))
    if proposal.checks or proposal.signoff or not steps or not all(may_pass_unasked(*step) for step in steps):
        return ()
    return tuple(
        scope for scope in GRANT_SECONDS if all(_in_scope(scope, *step, proposal.place) for step in steps)
    )


def make_grant(scope: GrantScope, proposal: Proposal, by: str, now: float, id: str) -> Grant:
    if scope not in offers(proposal):
        raise NotAllowed("That grant cannot be made from this step.")
    place = Place(app=proposal.place.app, site=proposal.place.site) if scope == "safe" else Place()
    return Grant(id, scope, by, now + GRANT_SECONDS[scope], place)
