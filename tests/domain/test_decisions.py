import pytest

from handrail.domain.decisions import require_fit
from handrail.domain.errors import NotAllowed
from handrail.domain.events import Decided
from handrail.domain.proposal import Approval, Decider, Denial, SafetyCheck
from tests.support.proposals import pending


@pytest.mark.parametrize("kind", ["rule", "grant"])
def test_only_a_person_can_tick_a_check(kind):
    session = pending(checks=(SafetyCheck("sc_1"),))
    ticked = Approval(session.proposal.actions, ("sc_1",))
    require_fit(session, Decided(session.proposal.id, ticked, Decider("person", "reviewer")))
    with pytest.raises(NotAllowed, match="Only a person"):
        require_fit(session, Decided(session.proposal.id, ticked, Decider(kind, "anything")))


def test_a_decision_on_an_earlier_showing_of_the_same_actions_is_refused():
    earlier, session = pending().proposal, pending()
    for decision in (Approval(earlier.actions), Denial()):
        with pytest.raises(NotAllowed, match="no longer waiting"):
            require_fit(session, Decided(earlier.id, decision, Decider("person", "reviewer")))
