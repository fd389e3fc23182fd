"""Breaks the code behind each promise on purpose, and checks that a test notices.

    python -m tests.benchmarks.breakages [WORD ...]

Words pick breakages by a promise's number or by part of their names. The work is done on a copy. It fails
if a breakage goes unnoticed, if its text is no longer in the code, or if its tests fail with nothing broken.
"""

import argparse
import gc
import importlib
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, settings

ROOT = Path(__file__).parents[2]
SLOW_TO_IMPORT = (
    *("agent_framework_openai", "openai.resources.responses", "aiohttp.web", "alembic.command", "httpx"),
    *("numpy", "PIL.Image", "keyring"),
)


class Breakage(NamedTuple):
    promise: int
    name: str
    file: str  # under app/handrail
    text: str  # stands exactly once in the file
    replacement: str
    tests: str  # a file under tests, and optionally part of a test's name


# fmt: off
BREAKAGES = [Breakage(*fields) for fields in (
    (1, "a decision fits any proposal", "domain/decisions.py",
     "proposal.id != decided.proposal", "False", "domain/test_decisions.py"),
    (1, "an approval outlives a pause", "engine/recorder.py",
     " and not self._approval_stale", "", "engine/test_steps.py pause_ends"),
    (1, "an edit can be any action", "domain/decisions.py",
     "_require_edit_of(proposed, approved)", "pass", "engine/test_steps.py edits_run"),
    (1, "input needs no decision", "domain/tables.py",
     'e.InputIntended: {"decided": "running"},', "", "domain/test_tables.py"),
    (1, "a screenshot passes unasked", "review/policy.py",
     "if look_freely_by and isinstance", "if isinstance", "review/test_policy.py"),
    (1, "a grant never expires", "review/policy.py",
     "now < grant.expires_at and ", "", "review/test_policy.py"),
    (1, "a grant passes a high risk", "review/grants.py",
     'found.risk == "high" or ', "", "review/test_policy.py"),
    (1, "a press counts at once", "ui/approval/guard.py",
     "max(0.0, self._since + DELAY - now)", "0.0", "ui/approval/test_rules.py waits_half"),
    (1, "a held key approves", "ui/approval/keys.py",
     "if fresh:", "if event.type() == QEvent.Type.KeyPress:", "ui/approval/test_rules.py held_key"),

    (2, "an unticked check is approved", "domain/decisions.py",
     "set(decision.checks) != {check.id for check in proposal.checks}", "False",
     "engine/test_steps.py each_is_ticked"),
    (2, "a rule may acknowledge", "domain/decisions.py",
     'proposal.checks and decided.by.kind != "person"', "False", "domain/test_decisions.py"),
    (2, "a grant takes up a flagged step", "review/policy.py",
     "proposal.checks or ", "", "review/test_policy.py"),
    (2, "a flagged call that did not run is answered", "domain/turns.py",
     "        if call.checks\n", "        if False\n", "engine/test_steps.py flagged_call"),
    (2, "a flagged call that was cut short is answered", "domain/turns.py",
     "step.cut_short", "False", "engine/test_gate.py half_run"),
    (2, "the dialog needs no tick", "ui/approval/obstacles.py",
     "if draft.unticked:", "if False:", "ui/approval/test_rules.py own_tick"),

    (3, "the gate does not look", "engine/gate.py",
     "return not only_looks and", "return False and", "engine/test_steps.py changed_digit"),
    (3, "what changed is not shown", "engine/step.py",
     "and withdrawn.screen_changed", "and False", "engine/test_steps.py changed_digit"),
    (3, "a resized screen is the same screen", "engine/eyes.py",
     "return (Box(0, 0, now.frame.size.width, now.frame.size.height),)", "return ()",
     "engine/test_gate.py resized"),
    (3, "a later action is not assessed again", "engine/gate.py",
     "index > 0 or ", "", "engine/test_steps.py later_action"),
    (3, "a moved mark is not assessed again", "engine/gate.py",
     " or action != proposal.actions[index]", "", "engine/test_gate.py moved_onto"),
    (3, "the dialog approves without its frame", "ui/approval/obstacles.py",
     'if screen != "shown":', "if False:", "ui/approval/test_rules.py slow_frame"),

    (4, "an unknown outcome counts as not sent", "engine/gate.py",
     "e.InputUnknown(str(error))", "e.InputUndelivered(str(error))", "engine/test_gate.py lost_answer"),
    (4, "a slow function counts as not run", "engine/gate.py",
     'e.InputUnknown("The function', 'e.InputUndelivered("The function', "engine/test_gate.py slow_function"),
    (4, "input cut off by a crash is offered again", "engine/runner.py",
     'e.InputUnknown("Handrail was', 'e.InputUndelivered("Handrail was',
     "recovery/test_crashes.py at_a_boundary"),
    (4, "a lost request counts as repeatable", "w365/http.py",
     "Unavailable(sentence) if repeatable", "Unavailable(sentence) if True", "w365/test_input.py sent_once"),
    (4, "the intent is not synced to disk", "journal/database.py",
     "synchronous=FULL", "synchronous=OFF", "journal/test_durability.py"),

    (5, "the agent acts whoever has control", "domain/session.py",
     'return self.control == "agent" and ', "return ", "engine/test_gate.py no_frame"),
    (5, "the record takes input under a person", "domain/tables.py",
     'e.InputIntended: {"agent": "agent"},', "", "domain/test_tables.py"),
    (5, "control passes with input in flight", "domain/tables.py",
     'e.ControlTaken: {"none": "none",', 'e.ControlTaken: {"running": "running", "none": "none",',
     "domain/test_tables.py"),
    (5, "a paused session's model gets a frame", "engine/step.py",
     "if not recorder.may_act:", "if False:", "engine/test_gate.py no_frame"),
    (5, "a person types without control", "engine/supervisor.py",
     '.control != "person":', '.control == "":', "engine/test_gate.py without_control"),

    (6, "a failed write is ignored", "engine/recorder.py",
     "self.halt(error)\n            raise", "pass", "engine/test_promises.py"),
    (6, "a broken rules file counts as none", "review/policy.py",
     "    if rules is None:\n        return None", "    rules = rules or Rules()", "review/test_policy.py"),
    (6, "an unknown action is passed over in silence", "domain/fold.py",
     "if event.problem:", "if False:", "engine/test_steps.py bad_action"),
    (6, "a point off the screen is accepted", "agent/scaling.py",
     "require_on_screen(action, shown)", "pass", "agent/test_invalid_calls.py"),
    (6, "a reply that was cut off is used", "agent/reading.py",
     "if not self._finished:", "if False:", "agent/test_failures.py passing_fault"),
    (6, "closing the dialog approves", "ui/approval/dialog.py",
     "def reject(self) -> None:", "def reject(self) -> None:\n        self._choose(APPROVE)",
     "ui/approval/test_leaving.py"),

    (7, "nothing is checked in", "engine/keeper.py",
     "if not self.given_back:", "if False:", "engine/test_holding.py slow_checkout"),
    (7, "a full disk keeps the computer", "engine/runner.py",
     "self._stop_unrecorded = event", "pass", "engine/test_holding.py full_disk"),
    (7, "a waiting session waits for ever", "engine/keeper.py",
     "elif now >= due:", "elif False:", "engine/test_holding.py unattended"),
    (7, "the warning can be cut short", "engine/keeper.py",
     "max(due, warned + self._warning)", "due", "recovery/test_faults.py long_sleep"),
    (7, "a restart forgets open sessions", "engine/supervisor.py",
     "self._journal.summaries(closed_limit=0)", "()", "engine/test_holding.py failed_checkin"),

    (8, "links in the chain are not checked", "journal/checking.py",
     'fields["prev"] != self.hash', "False", "journal/test_chain.py"),
    (8, "the chain's head is not checked", "journal/checking.py",
     "self.hash != self._head", "False", "journal/test_chain.py"),
    (8, "changed text passes", "journal/checking.py",
     "redacted.get(name) != found", "False", "journal/test_tampering.py"),
    (8, "any key may sign", "journal/verify.py",
     "signer not in trusted", "False", "journal/test_tampering.py another_key"),
    (8, "a refusal quotes the token", "w365/http.py",
     'reply.body.replace(token.value.encode(), b"...")', "reply.body", "w365/test_http.py token_quoted"),
    (8, "a token prints itself", "w365/tokens.py",
     'return "Token(…)"', "return self.value", "w365/test_sign_in.py app_signs_in"),
    (8, "an error quotes the model's key", "agent/failures.py",
     '.replace(key, "[key]")', "", "agent/test_failures.py"),
    (8, "the local computer inherits keys", "cli/wiring/local_process.py",
     "if k in _KEPT_NAMES or", "if k or", "local/test_local_process.py holds_no_secrets"),
)]
# fmt: on


def run_tests(folder, tests):
    """In a fork, which has the slow libraries already and nothing of Handrail's yet."""
    os.chdir(folder)
    os.environ["PYTHONPATH"] = str(folder / "app")  # for the processes that tests start
    sys.path[:1] = [str(folder / "app"), str(folder)]
    sys.dont_write_bytecode = False
    for name in ("tests", "tests.benchmarks"):
        sys.modules.pop(name, None)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if not Path(importlib.import_module("handrail").__file__).is_relative_to(folder):
        sys.exit(pytest.ExitCode.USAGE_ERROR)
    settings.register_profile("default", phases=[Phase.explicit, Phase.generate])  # any failure will do
    file, _, name = tests.partition(" ")
    chosen = " and ".join(filter(None, (name, "not postgresql")))
    sys.exit(pytest.main(["-x", "--tb=no", f"tests/{file}", "-k", chosen]))


class Copy:
    def __init__(self, folder):
        self._folder = folder
        for name in ("app", "resources", "tests", "examples", "docs"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", folder)

    def test(self, tests):
        process = multiprocessing.get_context("fork").Process(target=run_tests, args=(self._folder, tests))
        process.start()
        process.join()
        return process.exitcode

    def verdict(self, breakage):
        path = self._folder / "app" / "handrail" / breakage.file
        whole = path.read_text(encoding="utf-8")
        if whole.count(breakage.text) != 1:
            return "TEXT NOT FOUND"
        path.write_text(whole.replace(breakage.text, breakage.replacement), encoding="utf-8")
        try:
            code = self.test(breakage.tests)
        finally:
            path.write_text(whole, encoding="utf-8")
        known = {pytest.ExitCode.TESTS_FAILED: "caught", pytest.ExitCode.OK: "MISSED"}
        return known.get(code, "NO TEST RAN")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    words = parser.parse_args().words or [""]
    chosen = [each for each in BREAKAGES if any(word in f"{each.promise} {each.name}" for word in words)]
    for name in SLOW_TO_IMPORT:
        importlib.import_module(name)
    gc.freeze()
    verdicts, unbroken = [], {}
    with tempfile.TemporaryDirectory() as folder:
        copy = Copy(Path(folder).resolve())
        for breakage in chosen:
            verdict = copy.verdict(breakage)
            if verdict == "caught" and breakage.tests not in unbroken:
                unbroken[breakage.tests] = copy.test(breakage.tests)
            if verdict == "caught" and unbroken[breakage.tests] != pytest.ExitCode.OK:
                verdict = "FAILS UNBROKEN"
            verdicts.append(verdict)
            print(f"{breakage.promise}  {breakage.name:48}{verdict:16}{breakage.tests}", flush=True)
    print(f"{verdicts.count('caught')} of {len(verdicts)} caught")
    sys.exit(set(verdicts) != {"caught"})


if __name__ == "__main__":
    main()
