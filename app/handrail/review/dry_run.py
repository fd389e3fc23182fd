"""What a set of rules would have made of a past session."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from handrail.domain import events as e
from handrail.domain.proposal import Approval, Decision, Proposal
from handrail.domain.wording import sentence
from handrail.review.policy import decide
from handrail.review.rules import Rules


class Trial(NamedTuple):
    step: int
    actions: str
    outcome: Literal["allow", "deny", "ask"]
    rule: str = ""
    overruled: str = ""  # what a person did, if it was the opposite


def replay(records: Iterable[e.Record], rules: Rules) -> Iterator[Trial]:
    events = [record.event for record in records]
    by_people = {
        event.proposal: event.decision
        for event in events
        if isinstance(event, e.Decided) and event.by.kind == "person"
    }
    for event in events:
        if isinstance(event, e.Proposed):
            yield _try(event.proposal, by_people.get(event.proposal.id), rules)


def _try(proposal: Proposal, by_person: Decision | None, rules: Rules) -> Trial:
    actions = "; ".join(
        sentence(action, found.target, secret=found.secret)
        for action, found in zip(proposal.actions, proposal.assessments, strict=True)
    )
    decided = decide(proposal, rules=rules, grants=(), look_freely_by="", now=0)
    if not decided:
        return Trial(proposal.step, actions, "ask")
    decision, decider = decided
    if not isinstance(decision, Approval):
        overruled = "A person approved it" if isinstance(by_person, Approval) else ""
        return Trial(proposal.step, actions, "deny", decider.name, overruled)
    overruled = ""
    if isinstance(by_person, Approval):
        edited = by_person.actions != proposal.actions[: len(by_person.actions)]
        overruled = "A person edited it" if edited else ""
    elif by_person:
        overruled = "A person denied it"
    return Trial(proposal.step, actions, "allow", decider.name, overruled)
