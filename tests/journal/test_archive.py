import asyncio
import threading
from datetime import date, datetime, timedelta

import pytest

from handrail.cli.window.archive import JournalArchive
from handrail.domain.actions import Type
from handrail.domain.archive import Filters, Query
from handrail.domain.errors import HandrailError
from handrail.domain.proposal import Decider
from handrail.journal import search
from handrail.settings.store import SettingsStore
from tests.support.record import NOON, Script, eventful

DAY = date(2026, 6, 1)
MORNING = datetime(2026, 6, 1, 9).astimezone().timestamp()


@pytest.fixture
def archive(journal, home):
    return JournalArchive(journal, SettingsStore(home), lambda: "team.lead")


async def test_search_and_filters(journal, archive, monkeypatch):
    pay = Script(journal, "Pay INV-0042, 100% at Große Straße").step(risk="high", by="finance").end()
    reset = Script(journal, "パスワードを再設定", at=NOON + 100, by="Finance")
    reset = reset.step(Type("jdoe"), site="id.example").step(deny="Wrong account").end("failed")
    running = Script(journal, "Export", at=NOON + 200).step(says="Opening the ledger", risk="low").id
    for query, expected in [
        (Query(), [running, reset, pay]),
        (Query("0042 STRASSE"), [pay]),
        (Query("0042 jdoe"), []),
        (Query("%"), [pay]),
        (Query("_"), []),
        (Query("再設定 wrong jdoe"), [reset]),
        (Query("export ledger"), [running]),
        (Query(pay[:8]), [pay]),
        (Query(since=NOON + 100, until=NOON + 200), [reset]),
        (Query(reviewer="finance"), [pay]),
        (Query(outcome="failed"), [reset]),
        (Query(risk="low"), [running]),
        (Query(site="id.example"), [reset]),
        (Query(site="example"), []),
    ]:
        assert [found.id for found in (await archive.search(query)).sessions] == expected, query
    filters = await archive.filters()
    assert sorted(filters.reviewers) == ["Finance", "finance", "reviewer"]
    assert filters == Filters(
        filters.reviewers, ("failed", "succeeded", "thinking"), ("billing.example", "id.example")
    )
    monkeypatch.setattr(search, "PAGE", 2)
    page = await archive.search(Query(), 2)
    assert (page.total, [(found.id, found.risk) for found in page.sessions]) == (3, [(pay, "high")])
    with pytest.raises(HandrailError, match="at most"):
        await archive.search(Query("x" * 5_000))


async def test_oversight_figures(journal, archive):
    script = Script(journal, at=MORNING).step(shown=2, waited=10).step(deny="", shown=4, waited=20)
    script.step(Type("a"), edit=Type("b"), shown=9, waited=60).step(shown=6, waited=30)
    script.step(by=Decider("rule", "Looking"), shown=0, waited=0)
    script.end(after=MORNING + 18 * 3600 - script.at)
    Script(journal, at=MORNING, computer="local", practice="pay-invoice").step().end()
    found = await archive.oversight(DAY - timedelta(1), DAY + timedelta(1))
    before, day, after = found.days
    assert (day.approved, day.edited, day.denied, day.automatic) == (2, 1, 1, 1)
    assert (day.decide_seconds, day.wait_seconds, day.waited_hours) == (5, 25, pytest.approx(120 / 3600))
    assert [each.cloud_pc_hours for each in found.days] == [0, 15, 3]
    assert (found.denial_rate, found.edit_rate, before.decide_seconds, after.approved) == (
        0.25,
        0.25,
        None,
        0,
    )
    assert (await archive.oversight(DAY, DAY, practice=True)).days[0].approved == 3
    assert (await archive.oversight(DAY, DAY, "nobody")).denial_rate is None


async def test_quick_runs_follow_a_reviewer_across_sessions(journal, archive):
    first, second = Script(journal, at=MORNING), Script(journal, at=MORNING + 0.5)
    for _ in range(3):
        first.step(shown=0.6)
        second.step(shown=0.7, risk="high")
    first.step(shown=5)
    for _ in range(4):
        first.step(shown=0.6)
    first.step(shown=0.6, by="colleague")
    (run,) = (await archive.oversight(DAY, DAY)).quick_runs
    assert (run.reviewer, run.approvals, run.high_risk, run.session, run.step) == (
        "reviewer",
        6,
        3,
        first.id,
        1,
    )


async def test_export_verify_and_erase_report_progress_on_the_loop(journal, archive, tmp_path):
    session, reports = eventful(journal), []

    def progress(done, total):
        reports.append((threading.current_thread(), done == total))

    await archive.export_bundle(session, tmp_path / "b.zip", progress)
    assert reports[-1] == (threading.main_thread(), True)
    assert "by team.lead" in (await archive.verify(tmp_path / "b.zip", progress)).text
    assert await archive.export_decisions(Query("contoso"), tmp_path / "d.csv", progress) == 5
    await archive.erase(session)
    assert (await archive.verify(None, progress)).intact
    assert await archive.export_decisions(session, tmp_path / "d.csv", progress) == 5


async def test_a_cancelled_export_leaves_nothing(journal, archive, tmp_path, monkeypatch):
    session, picture = eventful(journal), journal.frames.picture
    begun, cancelled = threading.Event(), threading.Event()
    monkeypatch.setattr(
        journal.frames, "picture", lambda *a: begun.set() or (cancelled.wait() and picture(*a))
    )
    (folder := tmp_path / "out").mkdir()
    export = asyncio.create_task(archive.export_bundle(session, folder / "b.zip", lambda *_: None))
    await asyncio.to_thread(begun.wait, 60)
    export.cancel()
    await asyncio.gather(export, return_exceptions=True)
    cancelled.set()
    archive._threads.shutdown()
    assert not list(folder.iterdir())
