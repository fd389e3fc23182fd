"""Nothing secret stays on disk."""

import pytest

from handrail.domain import commands
from handrail.domain.actions import Type
from handrail.domain.proposal import Approval
from handrail.journal.verify import verify_journal
from tests.servers.responses import SCREENSHOT, click, computer, message, typed
from tests.support import screens

SECRET = 'tr0ub4dor"é&3'


def files_holding(home, *texts):
    return [
        path.name
        for path in home.rglob("*")
        if path.is_file() and any(t.encode() in path.read_bytes() for t in texts)
    ]


@pytest.fixture(autouse=True)
def ledger(cloud):
    cloud.screen, cloud.tree = screens.page(), screens.tree()


@pytest.mark.parametrize("stored", [True, False])
async def test_a_password_is_erased_once_its_step_is_over(reviewer, model, cloud, home, stored):
    (home / "settings.toml").write_text(f"[profiles.default]\nstore = {str(stored).lower()}\n")
    model.script = [
        [message(f"Typing {SECRET} now."), computer(click(*screens.PASSWORD), typed(SECRET))],
        [message(f"I typed {SECRET}."), computer(SCREENSHOT)],
    ]
    session = await reviewer.start(f"Sign in with {SECRET}")
    assert (await reviewer.approve(session)).assessments[1].secret
    await reviewer.proposal(session)

    assert cloud.inputs[1].arguments["text"] == SECRET
    assert not files_holding(home, "tr0ub4dor", model.key, cloud.token)
    assert verify_journal(reviewer.engine.journal) == 1


async def test_a_password_that_the_reviewer_types_in_an_edit_is_kept_from_the_model(
    reviewer, model, cloud, home
):
    model.script = [computer(click(*screens.PASSWORD), typed("guess"))]
    session = await reviewer.start()
    proposal = await reviewer.proposal(session)
    await reviewer.decide(session, proposal, Approval((proposal.actions[0], Type(SECRET))))
    await reviewer.needs(session)
    assert cloud.inputs[1].arguments["text"] == SECRET
    assert "tr0ub4dor" not in str(model.requests[-1].body)
    assert not files_holding(home, "tr0ub4dor")


async def test_stopping_erases_a_secret_that_never_ran(reviewer, model, home):
    model.script = [computer(typed("4111 1111 1111 1111"))]
    session = await reviewer.start()
    await reviewer.proposal(session)
    assert files_holding(home, "4111 1111"), "it is needed to restore the step"
    await reviewer.desk.send(commands.Stop(session))
    await reviewer.until(session, lambda state: state.closed)
    assert not files_holding(home, "4111 1111")
