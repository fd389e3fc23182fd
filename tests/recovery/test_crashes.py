import os
import random
import shutil

import pytest

from tests.recovery import ledger
from tests.recovery.audit import breaches
from tests.recovery.crashing import Crasher
from tests.recovery.world import World

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs fork and SIGKILL.")


@pytest.fixture(scope="module")
def crasher(tmp_path_factory):
    with Crasher(tmp_path_factory.mktemp("crasher")) as crasher:
        yield crasher


def nth(crasher, name, occurrence):
    return [number for number, found in enumerate(crasher.boundaries) if found == name][occurrence]


@pytest.mark.parametrize(
    ("name", "occurrence", "doubted"),
    [
        ("after check_out", 0, 0),
        ("after save_checkpoint", 2, 0),
        ("after Decided", 3, 0),  # the step with safety checks
        ("before perform", 2, 1),
        ("after perform", 1, 1),
        ("after call", 0, 1),
        ("before check_in", 0, 0),
    ],
)
def test_a_kill_at_a_boundary_breaks_no_promise(crasher, tmp_path, name, occurrence, doubted):
    with World(tmp_path) as world:
        crasher.kill_at(world, nth(crasher, name, occurrence))
        assert [entry["at"] for entry in ledger.entries("killed")] == [name]
        assert breaches(world) == {}
        assert len(ledger.entries("judged")) == doubted


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_at_random_moments_break_no_promise(crasher, tmp_path, seed):
    with World(tmp_path, store=seed == 1) as world:
        assert crasher.kill_at_random(world, random.Random(seed), most=4)
        assert breaches(world) == {}


def test_the_audit_notices_a_journal_that_forgets(crasher, tmp_path):
    with World(tmp_path) as world:
        crasher.run(world, boundary=nth(crasher, "after Proposed", 2))
        shutil.copytree(world.home, tmp_path / "earlier")
        crasher.run(world, boundary=30)
        shutil.rmtree(world.home)
        shutil.move(tmp_path / "earlier", world.home)
        crasher.run(world)
        assert {"input sent twice", "function run twice", "lost decision"} <= set(breaches(world))
