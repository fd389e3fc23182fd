import asyncio
import random

import pytest

from handrail.domain import commands
from tests.recovery import ledger
from tests.recovery.audit import breaches
from tests.recovery.faults import FAULTS, Run, places
from tests.recovery.world import World
from tests.support.rig import rig


@pytest.fixture
def world(tmp_path):
    with World(tmp_path / "world") as world:
        yield world


@pytest.fixture(scope="module")
def boundaries(tmp_path_factory):
    with World(tmp_path_factory.mktemp("undisturbed")) as world:
        return asyncio.run(Run(world).play())


@pytest.mark.parametrize("name", FAULTS)
async def test_a_fault_is_ridden_out_or_ends_in_retry(boundaries, world, name):
    fault = FAULTS[name]
    await Run(world).play(fault, random.Random(name).choice(places(fault, boundaries)), briefly=True)
    assert breaches(world) == {}
    assert bool(ledger.entries("retried")) == fault.needs_retry


@pytest.mark.parametrize(("write", "lasting"), [(2, True), (19, False), (20, True), (21, False)])
async def test_a_full_disk_stops_input_and_loses_nothing(world, write, lasting):
    await Run(world).play_on_full_disk(write, lasting)
    assert breaches(world) == {}
    assert "disk space" in ledger.entries("retried")[0]["failure"]


async def test_waking_from_a_long_sleep_warns_before_the_computer_is_given_back(world, monkeypatch):
    run = Run(world)
    async with rig(world.home, monkeypatch, timing=run.timing) as reviewer:
        session = await reviewer.start()
        await reviewer.proposal(session)
        run.sleep(hours=9)
        await reviewer.until(session, lambda state: state.warned_at)
        assert reviewer.snapshots[session].gives_back_at > run.timing.clock() + 60
        await reviewer.approve(session)
        assert "480 minutes" in (await reviewer.needs(session)).over_budget
        await reviewer.desk.send(commands.Continue(session))
        assert (await reviewer.proposal(session)).step == 2


async def test_waking_to_an_evicted_computer_never_carries_on_with_a_blank_one(world, monkeypatch):
    run = Run(world)
    async with rig(world.home, monkeypatch, timing=run.timing) as reviewer:
        session = await reviewer.start()
        await reviewer.proposal(session)
        world.cloud.evict()
        run.sleep(hours=1)
        assert (await reviewer.until(session, lambda state: state.closed)).outcome == "computer lost"
    assert len(world.cloud.checkouts) == 1
