import typing

import pytest

from handrail.domain import events as e
from handrail.domain import tables
from handrail.domain.errors import NotAllowed

TABLES = [
    (tables.LEASE, tables.LeaseState),
    (tables.CONTROL, tables.Control),
    (tables.PROPOSAL, tables.ProposalState),
]


def blank(kind):
    return kind(*[None] * len(kind.__struct_fields__))


def allowing(table, states, kind):
    allowed = []
    for state in typing.get_args(states):
        try:
            assert tables.after(table, state, blank(kind)) in typing.get_args(states)
            allowed.append(state)
        except NotAllowed as error:
            assert str(error).startswith("That cannot be done now: ")
    return allowed


@pytest.mark.parametrize("kind", typing.get_args(e.Event))
def test_every_event_in_every_state_moves_or_is_refused_in_words(kind):
    assert all(allowing(table, states, kind) for table, states in TABLES)


def test_input_needs_a_computer_control_and_a_decision():
    assert [allowing(*table, e.InputIntended) for table in TABLES] == [["ready"], ["agent"], ["decided"]]


def test_the_mouse_is_never_handed_over_while_input_runs():
    assert "running" not in allowing(tables.PROPOSAL, tables.ProposalState, e.ControlTaken)
