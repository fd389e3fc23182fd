"""Whether a rule or a grant decides a proposal, or a person must."""

from collections.abc import Iterator, Sequence

from handrail.domain import actions as a
from handrail.domain.assessment import Assessment, Grant
from handrail.domain.proposal import Approval, Decider, Decision, Denial, Proposal, Signoff
from handrail.domain.wording import grant_name
from handrail.review.grants import covers, may_pass_unasked
from handrail.review.rules import Rules


def signoff_for(proposal: Proposal, rules: Rules) -> Signoff | None:
    """A rule that may apply, because the app or site is unknown, counts."""
    steps = list(zip(proposal.actions, proposal.assessments, strict=True))
    strict = [
        rule
        for rule in rules.rules
        if (rule.two_people or rule.not_starter)
        and any(rule.matches(*step, proposal.place) is not False for step in steps)
    ]
    if not strict:
        return None
    return Signoff(
        "; ".join(rule.name for rule in strict),
        any(rule.two_people for rule in strict),
        any(rule.not_starter for rule in strict),
    )


def decide(
    proposal: Proposal, *, rules: Rules | None, grants: Sequence[Grant], look_freely_by: str, now: float
) -> tuple[Decision, Decider] | None:
    """None means ask. `rules` is None when the rules file is broken."""
    if rules is None:
        return None
    place = proposal.place
    steps = list(zip(proposal.actions, proposal.assessments, strict=True))
    must_ask = bool(proposal.checks or proposal.why_again or not steps)
    for rule in rules.rules:
        if rule.decision != "allow":
            matches = {rule.matches(*step, place) for step in steps}
            if rule.decision == "deny" and True in matches:
                reason = rule.reason or f"The rule “{rule.name}” does not allow this."
                return Denial(reason), Decider("rule", rule.name)
            must_ask |= matches != {False}
    if must_ask or not all(may_pass_unasked(*step) for step in steps):
        return None

    def passing(action: a.Action, found: Assessment) -> Iterator[Decider]:
        if look_freely_by and isinstance(action, a.Look):
            yield Decider("grant", f"looking and waiting in this session, allowed by {look_freely_by}")
        for grant in grants:
            if now < grant.expires_at and covers(grant, action, found, place):
                yield Decider("grant", grant_name(grant))
        for rule in rules.rules:
            if rule.decision == "allow" and rule.matches(action, found, place):
                yield Decider("rule", rule.name)

    deciders = [decider for step in steps if (decider := next(passing(*step), None))]
    if len(deciders) < len(steps):
        return None
    first = deciders[0]
    names = (by.name if by.kind == first.kind else f"{by.kind}: {by.name}" for by in dict.fromkeys(deciders))
    return Approval(proposal.actions), Decider(first.kind, "; ".join(names))
