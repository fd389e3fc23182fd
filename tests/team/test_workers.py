"""Workers that die, freeze, drain or lose the database."""

import asyncio
import signal
import threading

import httpx
import pytest
from aiohttp import web

from handrail.domain import commands as c
from handrail.domain import events as e
from handrail.domain.errors import HandrailError, NotAllowed
from handrail.journal.verify import verify_journal
from tests.servers.loopback import Loopback
from tests.servers.responses import computer, typed
from tests.support.postgres import free_port
from tests.support.team import eventually

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="It needs POSIX signals.")


async def input_in_flight(reviewer, cloud):
    """A session whose click has reached the server, and lands once the event is set."""
    session, lands = await reviewer.start(), threading.Event()
    cloud.fail("click", lands)
    await reviewer.approve(session)
    await eventually(lambda: cloud.requests["click"])
    return session, lands


async def test_another_worker_resumes_and_a_decision_made_meanwhile_counts_once(team, cloud):
    first, reviewer = team.worker(), await team.reviewer("first")
    session = await reviewer.start()
    await reviewer.proposal(session)
    first.kill()
    team.worker("worker-2")
    await reviewer.approve(session)
    await reviewer.until(session, lambda state: state.need == "answer")
    assert len(cloud.inputs) == len(cloud.checkouts) == len(await reviewer.events(session, e.Decided)) == 1
    assert verify_journal(reviewer.journal) == 1


async def test_a_session_that_lost_its_worker_goes_ahead_of_new_ones(team):
    one_at_once = ("tests.support.team", "1")
    first, reviewer = team.worker(command=one_at_once), await team.reviewer("first")
    await reviewer.proposal(orphan := await reviewer.start())
    team.worker("worker-2", command=one_at_once)
    await reviewer.proposal(other := await reviewer.start())
    queued = await reviewer.start()
    first.kill()
    waiting = "SELECT FROM procrastinate_jobs WHERE status = 'todo'"
    await eventually(lambda: len(reviewer.journal.database.run(waiting)) == 2)
    await reviewer.desk.send(c.Stop(other))
    await reviewer.approve(orphan)
    assert reviewer.state(queued).lease_state == "none"


async def test_a_frozen_workers_intent_waits_for_its_word_or_a_persons(team, cloud):
    frozen, reviewer = team.worker(), await team.reviewer("first")
    sessions, lands = [await reviewer.start() for _ in range(3)], threading.Event()
    by_worker, by_person, undecided = sessions
    await reviewer.proposal(undecided)
    cloud.fail("click", lands, times=2)
    await reviewer.approve(by_worker), await reviewer.approve(by_person)
    await eventually(lambda: cloud.requests["click"] == 2)
    frozen.send_signal(signal.SIGSTOP)
    team.worker("worker-2")
    for session in (by_worker, by_person):
        assert (await reviewer.until(session, lambda state: state.doubt)).doubt.may_still_run
    await reviewer.desk.send(c.Judge(by_person, ran=False))

    lands.set()
    frozen.send_signal(signal.SIGCONT)
    await reviewer.until(by_worker, lambda state: state.need == "answer")
    assert await reviewer.events(by_worker, e.InputJudged) == [e.InputJudged(True, "the worker worker-1")]
    await reviewer.until(by_person, lambda state: state.control == "paused")
    assert await reviewer.events(by_person, e.LandedLate)
    await reviewer.approve(undecided)
    await reviewer.until(undecided, lambda state: state.need == "answer")
    assert (len(cloud.inputs), len(cloud.held), cloud.checkins) == (3, 3, [])


async def test_nothing_runs_without_the_database_and_all_resumes_with_it(team, cloud):
    team.worker()
    reviewer = await team.reviewer("first")
    practice = await reviewer.practice("pay-invoice")
    await reviewer.proposal(practice)
    session, lands = await input_in_flight(reviewer, cloud)
    team.urls.server.stop("immediate")
    try:
        lands.set()
        await eventually(lambda: "cannot be reached" in reviewer.shifts[-1].problem)
        with pytest.raises(HandrailError, match="cannot be reached"):
            await reviewer.approve(practice)
        await asyncio.sleep(3.5)  # longer than it takes for a silent worker to count as stalled
    finally:
        team.urls.server.start()
    await reviewer.until(session, lambda state: state.need == "answer")
    await eventually(lambda: not reviewer.shifts[-1].problem)  # at the worker's next heartbeat
    assert (len(cloud.inputs), len(cloud.held)) == (1, 1)

    shown = await reviewer.approve(practice)
    assert (await reviewer.proposal(practice)).step > shown.step, "the local computer is still there"
    assert (await reviewer.desk.live_png(practice)).startswith(b"\x89PNG")
    with pytest.raises(NotAllowed, match="watched, but not controlled"):
        await reviewer.desk.send(c.TakeControl(practice))


class Collector(Loopback):
    received = b""

    def routes(self):
        async def take(request):
            self.received += await request.read()
            return web.Response()

        return [web.post("/v1/metrics", take)]


async def test_the_command_reports_its_health_and_metrics_and_drains(team, cloud, model):
    port = free_port()
    with Collector() as collector:
        command = ("handrail", "worker", "--health-port", str(port))
        worker = team.worker(command=command, OTEL_EXPORTER_OTLP_ENDPOINT=collector.url)
        reviewer = await team.reviewer("first")
        session, lands = await input_in_flight(reviewer, cloud)
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            assert (await client.get("/health")).json() == {"healthy": True, "sessions": 1}
            worker.terminate()
            async with asyncio.timeout(20):
                while (await client.get("/health")).status_code != 503:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
        lands.set()
        assert await asyncio.to_thread(worker.wait, 20) == 0
        assert b"handrail.adoptions" in collector.received and b"Do the task" not in collector.received
    assert await reviewer.events(session, e.InputSent) and len(cloud.held) == 1
    team.worker("worker-2")
    await reviewer.until(session, lambda state: state.need == "answer")


async def test_the_database_holds_no_key_and_no_secret_once_its_step_is_over(team, cloud, model):
    from handrail.team.database import TeamDatabase

    card = "4111 1111 1111 1111"
    model.script = lambda request: computer(typed(card)) if request.fresh else "Done."
    team.worker()
    reviewer, owner = await team.reviewer("first"), TeamDatabase(team.urls.owner)
    team.callback(owner.close)

    def everything():
        tables = owner.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return repr([tuple(row) for (table,) in tables for row in owner.run(f"SELECT * FROM {table}")])

    session = await reviewer.start()
    await reviewer.proposal(session)
    assert card in everything(), "it is needed to restore the step"
    await reviewer.approve(session)
    await reviewer.until(session, lambda state: state.need == "answer")
    await eventually(lambda: card not in everything())
    assert model.key not in everything() and cloud.token not in everything()
