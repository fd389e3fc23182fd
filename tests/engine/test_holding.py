"""Every computer is given back, and never by surprise."""

import asyncio
import dataclasses
import threading
import time

import pytest

from handrail.domain import commands, events
from handrail.domain.errors import JournalError
from tests.servers.responses import check, click, computer
from tests.support.rig import QUICK, rig


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_the_heartbeat_goes_on_while_the_reviewer_thinks(reviewer, model, cloud):
    model.script = [computer(click(1, 1))]
    await reviewer.proposal(await reviewer.start())
    beats = cloud.requests["get_screen_size"]
    await eventually(lambda: cloud.requests["get_screen_size"] >= beats + 2)


async def test_stopping_during_a_slow_checkout_leaks_nothing(reviewer, cloud):
    slow = threading.Event()
    cloud.fail("checkout", slow, landed=True)
    session = await reviewer.start()
    await eventually(lambda: cloud.held)
    await reviewer.desk.send(commands.Stop(session))
    slow.set()
    await reviewer.until(session, lambda state: state.closed)
    assert cloud.checkouts == cloud.checkins


async def test_a_full_pool_is_a_queue(reviewer, cloud):
    cloud.capacity = 1
    first = await reviewer.start()
    await reviewer.needs(first)
    second = await reviewer.start()
    await reviewer.until(second, lambda _: "pool" in reviewer.snapshots[second].activity)
    await reviewer.desk.send(commands.Finish(first, succeeded=True))
    assert (await reviewer.needs(second)).need == "answer"


async def test_an_evicted_computer_ends_the_session_with_a_reason(reviewer, model, cloud):
    model.script = [computer(click(1, 1))]
    session = await reviewer.start()
    await reviewer.proposal(session)
    cloud.evict()
    state = await reviewer.until(session, lambda state: state.closed)
    assert state.outcome == "computer lost" and "Cloud PC" in state.end_reason
    assert len(cloud.checkouts) == 1


async def test_an_unattended_session_is_warned_before_it_is_given_back(home, monkeypatch, model, cloud):
    ahead = [0]
    timing = dataclasses.replace(QUICK, clock=lambda: time.time() + ahead[0], heartbeat=0.02)
    async with rig(home, monkeypatch, model, cloud, timing) as reviewer:
        session = await reviewer.start()
        await reviewer.needs(session)
        ahead[0] += 24 * 3600
        await reviewer.until(session, lambda state: state.warned_at)
        await reviewer.desk.send(commands.KeepLonger(session))
        await reviewer.until(session, lambda state: not state.warned_at)
        assert reviewer.snapshots[session].gives_back_at == pytest.approx(timing.clock() + 7200, abs=60)
        ahead[0] += 7200
        await reviewer.until(session, lambda state: state.warned_at)
        assert cloud.held
        ahead[0] += 601
        assert (await reviewer.until(session, lambda state: state.closed)).outcome == "timed out"
        assert not cloud.held
        assert [ended.by for ended in await reviewer.events(session, events.Ended)] == [""]


async def test_an_unforeseen_fault_in_the_heartbeat_does_not_keep_the_computer(
    home, monkeypatch, model, cloud
):
    ahead, beats = [0], []

    async def broken(_):
        beats.append(1)
        raise ValueError

    monkeypatch.setattr("handrail.w365.computer._CloudPc.heartbeat", broken)
    timing = dataclasses.replace(QUICK, clock=lambda: time.time() + ahead[0], heartbeat=0.02)
    async with rig(home, monkeypatch, model, cloud, timing) as reviewer:
        session = await reviewer.start()
        await reviewer.needs(session)
        await eventually(lambda: beats)
        ahead[0] += 7200
        await reviewer.until(session, lambda state: state.warned_at)
        ahead[0] += 601
        assert (await reviewer.until(session, lambda state: state.closed)).outcome == "timed out"


async def test_a_kept_session_comes_back_with_the_same_call(home, monkeypatch, model, cloud):
    model.script = [computer(click(1, 1), checks=[check("a")], call_id="call_kept")]
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        session = await reviewer.start()
        before = await reviewer.proposal(session)
        assert await reviewer.desk.shut_down(keep=True) == []
    assert cloud.held
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        assert await reviewer.approve(session) == before
        await reviewer.needs(session)
    assert model.requests[1].outputs[0]["call_id"] == "call_kept"
    assert len(cloud.checkouts) == len(cloud.inputs) == 1 and not cloud.held
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        assert (reviewer.state(session).status, reviewer.state(session).steps) == ("stopped", 1)


async def test_a_failed_checkin_is_reported_and_done_at_the_next_start(home, monkeypatch, model, cloud):
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        session = await reviewer.start("Export the report")
        await reviewer.needs(session)
        cloud.fail("checkin", 400, times=None)
        (problem,) = await reviewer.desk.shut_down(keep=False)
    assert "Export the report" in problem and cloud.held
    cloud.heal()
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        await reviewer.until(session, lambda state: state.closed)
    assert not cloud.held


async def test_a_full_disk_does_not_keep_a_computer(reviewer, cloud, monkeypatch):
    def full(*_):
        raise JournalError("The journal cannot be written: database or disk is full.")

    await reviewer.needs(await reviewer.start())
    monkeypatch.setattr(reviewer.engine.journal, "append", full)
    assert await reviewer.desk.shut_down(keep=False) == []
    assert not cloud.held
