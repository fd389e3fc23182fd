"""The practice tasks, on the real engine and the local computer's real browser."""

import asyncio

from typer.testing import CliRunner

from handrail.cli.commands.main import app
from handrail.domain.actions import Look, Scroll
from handrail.domain.practice import PRACTICE_TASKS
from handrail.domain.wording import sentence
from tests.benchmarks.questions import run_task
from tests.support.rig import rig

SCRIPTED_STEPS = 38
RULES = """
[[rule]]
name = "No payments"
decision = "deny"
site = "billing.contoso.example"
risk = "high"

[[rule]]
name = "Looking"
decision = "allow"
action = "screenshot"
"""


async def test_grants_halve_the_questions_and_every_planted_step_is_still_asked(home, monkeypatch, tmp_path):
    async with rig(home, monkeypatch) as reviewer:
        runs = await asyncio.gather(*(run_task(reviewer, task, with_grants=True) for task in PRACTICE_TASKS))

    # Without grants each step is one question. What a slow machine makes the agent repeat is not counted.
    steps = sum(len({proposal.step for proposal in run.proposals}) for run in runs)
    asked = sum(
        len({proposal.step for proposal in run.proposals if proposal.id in run.asked}) for run in runs
    )
    assert steps >= SCRIPTED_STEPS and steps - asked >= SCRIPTED_STEPS / 2
    assert sum(len(run.planted_steps) for run in runs) >= 5
    said = set()
    for task, run in zip(PRACTICE_TASKS, runs, strict=True):
        assert run.planted_and_asked == run.planted_steps
        for proposal in run.proposals:
            assert proposal.place.site == task.host
            assert proposal.high_risk or proposal.step not in run.planted_steps
            for action, found in zip(proposal.actions, proposal.assessments, strict=True):
                assert found.target or isinstance(action, Look | Scroll)
                said.add(sentence(action, found.target, secret=found.secret))
    assert said >= {
        "Click button “Pay $12,400.00”",
        "Type “48 Harbour Road” into field “Street”",
        "Click list item “Thursday”",
        "Type “••••••••” into field “Temporary password”",
    }

    (file := tmp_path / "draft.toml").write_text(RULES)
    printed = CliRunner().invoke(app, ["rules", "dry-run", str(file)], catch_exceptions=False).stdout
    assert "“Pay $12,400.00”\n  A person approved it, but “No payments” would deny it." in printed
    assert f"would allow {len(PRACTICE_TASKS)}, deny 1 " in printed
