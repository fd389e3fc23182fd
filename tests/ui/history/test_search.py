"""Finding sessions in History."""

import asyncio
import time

from PySide6.QtCore import QDate

from handrail.cli.window.archive import JournalArchive
from tests.support.history import cells, choose, key, lists
from tests.support.record import Script
from tests.support.window import window

DAY = 86_400
PAY, MOVE, OLD = "Pay <b>invoice</b> 42", "Move the card", "An old task"


def three_sessions(journal):
    now = time.time()
    Script(journal, OLD, at=now - 40 * DAY).step(site="old.example").end("stopped")
    Script(journal, MOVE, at=now - 3 * DAY, by="support.desk").step(deny="Wrong column").end("failed")
    Script(journal, PAY, at=now, by="finance.lead").step(risk="high", site="bank.example").end()


async def test_nothing_is_built_until_it_is_shown_and_an_empty_history_says_so(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        assert not w.main.findChild(object, "history") and not w.main.findChild(object, "quickRuns")
        await w.press("Ctrl+4")
        await w.reads("No sessions yet")
        await w.reads("nothing is erased by itself")
        assert "The record uses" in w.words()
        assert not w.find("exportFound").isEnabled() and not w.find("clearSearch")
        await choose(w, "period", "Choose dates")
        await w.shown("firstDay")
        assert w.main.minimumSizeHint().width() <= 1280


async def test_text_and_each_filter_narrow_the_list(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        three_sessions(w.rig.engine.journal)
        await w.click("tabHistory")
        await lists(w, PAY, MOVE, OLD)
        assert cells(w, "history", 2) == ["Succeeded", "Failed", "Stopped"]
        for name, value, found in (
            ("reviewer", "support.desk", [MOVE]),
            ("outcome", "Stopped", [OLD]),
            ("risk", "High", [PAY]),
            ("site", "old.example", [OLD]),
            ("period", "Last 7 days", [PAY, MOVE]),
            ("period", "Today", [PAY]),
        ):
            await choose(w, name, value)
            await lists(w, *found)
            w.find(name).setCurrentIndex(0)
            await lists(w, PAY, MOVE, OLD)
        await choose(w, "period", "Choose dates")
        for name in ("firstDay", "lastDay"):
            (await w.shown(name)).setDate(QDate.currentDate().addDays(-3))
        await lists(w, MOVE)
        await w.type("searchText", "invoice")
        await w.reads("Nothing matches")
        await w.click("clearSearch")
        await lists(w, PAY, MOVE, OLD)
        await w.type("searchText", "wrong COLUMN")
        await lists(w, MOVE)


async def test_a_refused_search_says_why_and_leaves_no_rows_of_the_last(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        three_sessions(w.rig.engine.journal)
        await w.click("tabHistory")
        await lists(w, PAY, MOVE, OLD)
        await w.type("searchText", "x" * 2_000)
        await w.reads("Search for at most")
        await lists(w)


async def test_a_slow_answer_to_an_earlier_search_is_dropped(home, monkeypatch):
    search, asked, release = JournalArchive.search, asyncio.Event(), asyncio.Event()

    async def slow(archive, query, offset=0):
        page = await search(archive, query, offset)
        if query.text == "old":
            asked.set()
            await release.wait()
        return page

    monkeypatch.setattr(JournalArchive, "search", slow)
    async with window(home, monkeypatch) as w:
        three_sessions(w.rig.engine.journal)
        await w.click("tabHistory")
        await w.type("searchText", "old")
        await asked.wait()
        w.find("searchText").setText("move")
        await lists(w, MOVE)
        release.set()
        for _ in range(10):
            await asyncio.sleep(0)
        assert cells(w, "history", 1) == [MOVE]


async def test_pages_come_on_scrolling_and_a_replay_returns_to_the_same_row(home, monkeypatch):
    monkeypatch.setattr("handrail.journal.search.PAGE", 25)
    async with window(home, monkeypatch) as w:
        journal, tasks = w.rig.engine.journal, [f"Task {number}" for number in range(40)]
        for number, task in enumerate(tasks):
            Script(journal, task, at=1_780_000_000.0 - number).end()
        await w.press("Ctrl+4")
        await lists(w, *tasks[:25])
        await w.reads("40 sessions")
        Script(journal, "Newer", at=1_790_000_000.0).end()  # it pushes a listed row onto the second page
        key(w, "Return")
        assert w.find("history").hasFocus()
        key(w, "End")
        await lists(w, *tasks)
        key(w, "End")
        key(w, "Return")
        await w.shown("scrubber")
        await w.reads("Task 39")
        key(w, "Esc")
        await lists(w, "Newer", *tasks)
        table = w.find("history")
        assert table.hasFocus() and table.currentIndex().siblingAtColumn(1).data() == "Task 39"
