"""The three state tables. An event that a table names is an error in any state that it does not list."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from handrail.domain import events as e
from handrail.domain.errors import NotAllowed

LeaseState = Literal["none", "checking out", "ready", "released"]
# "colleague" is how a team's desk shows that the person is someone else. The fold never gives it.
Control = Literal["agent", "paused", "fencing", "person", "colleague"]
ProposalState = Literal["none", "pending", "decided", "running", "unknown"]

State = TypeVar("State", bound=str)
Table = Mapping[type, Mapping[State, State]]

LEASE: Table[LeaseState] = {
    e.CheckoutBegun: {"none": "checking out"},
    e.CheckedOut: {"checking out": "ready"},
    e.Inherited: {"none": "ready"},
    e.HandedOn: {"ready": "released"},
    e.InputIntended: {"ready": "ready"},
    e.ControlRequested: {"ready": "ready"},
    e.CheckedIn: {"checking out": "released", "ready": "released"},
}

CONTROL: Table[Control] = {
    e.Paused: {"agent": "paused"},
    e.Resumed: {"paused": "agent"},
    e.ControlRequested: {"agent": "fencing", "paused": "fencing"},
    e.ControlTaken: {"fencing": "person"},
    e.ControlReturned: {"person": "agent"},
    e.ControlLost: {"fencing": "paused", "person": "paused"},
    e.Observed: {"agent": "agent", "paused": "paused"},
    e.Endorsed: {"agent": "agent"},
    e.Decided: {"agent": "agent"},
    e.InputIntended: {"agent": "agent"},
}

# "decided" lasts until the approved actions are used up; then the fold returns to "none".
PROPOSAL: Table[ProposalState] = {
    e.Replied: {"none": "none"},
    e.Proposed: {"none": "pending"},
    e.Endorsed: {"pending": "pending"},
    e.Decided: {"pending": "decided"},
    e.Withdrawn: {"decided": "none"},
    e.InputIntended: {"decided": "running"},
    e.InputSent: {"running": "decided"},
    e.InputFailed: {"running": "decided"},
    e.InputUndelivered: {"running": "none"},
    e.InputUnknown: {"running": "unknown"},
    e.InputJudged: {"unknown": "none"},
    e.ControlTaken: {"none": "none", "pending": "none", "decided": "none", "unknown": "unknown"},
}

_WHY_NOT = {
    "none": "there is nothing to act on",
    "checking out": "the computer is not ready yet",
    "ready": "the computer is already there",
    "released": "the computer has been given back",
    "agent": "the agent has control",
    "paused": "the session is paused",
    "fencing": "control is being handed over",
    "person": "a person has control",
    "colleague": "a colleague has control",
    "pending": "a step is waiting for a decision",
    "decided": "the step has already been decided",
    "running": "an action is running",
    "unknown": "the last action's outcome is unknown",
}


def after(table: Table[State], state: State, event: e.Event) -> State:
    moves = table.get(type(event))
    if moves is None:
        return state
    if state not in moves:
        raise NotAllowed(f"That cannot be done now: {_WHY_NOT[state]}.")
    return moves[state]
