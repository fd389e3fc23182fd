"""The Oversight tab."""

from datetime import datetime, timedelta

from PySide6.QtCore import QDate

from handrail.domain.actions import Click
from handrail.domain.proposal import Decider
from tests.support.history import cells, choose, click_row, key
from tests.support.record import Script
from tests.support.window import window

PLOTS = ("decisions", "deciding", "waiting", "rates", "cloud")


def yesterday_noon():
    return (datetime.now().astimezone() - timedelta(1)).replace(hour=12).timestamp()


async def test_the_figures_can_be_read_without_seeing_the_plots(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        journal, noon = w.rig.engine.journal, yesterday_noon()
        script = Script(journal, at=noon, by="finance.lead").step().step().step(deny="No")
        script.step(edit=Click(1, 1)).step(by=Decider("rule", "looking")).end(after=5_370)
        Script(journal, at=noon, by="trainee", practice="pay-invoice", computer="local").step().end()
        await w.press("Ctrl+5")
        await w.reads("4 by people, 1 by grants and rules")
        assert [w.find(name).accessibleDescription() for name in PLOTS[1:]] == [
            "Median 3.0 s with the step on show",
            "Median 5.0 s a step, 20 s in all",
            "People denied 25.0% and edited 25.0%",
            "1.5 hours in 30 days, for all reviewers",
        ]
        w.find("decisions").setFocus()
        key(w, "Left")
        key(w, "Left")
        assert (
            w.find("decisions")
            .accessibleDescription()
            .endswith("approved 2, edited 1, denied 1, automatic 1")
        )
        w.find("countPractice").click()
        await w.reads("5 by people")
        await choose(w, "reviewer", "trainee")
        await w.reads("1 by people")
        w.find("asTable").click()
        await w.shown("days")
        assert cells(w, "days", 1) == ["0", "1", *["0"] * 28]


async def test_a_run_of_quick_approvals_opens_its_replay_where_it_began(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        script = Script(w.rig.engine.journal, at=yesterday_noon(), by="night.shift").step().step()
        for _ in range(6):
            script.step(shown=0.6)
        script.end()
        await w.click("tabOversight")
        await w.reads("1 run of 5 or more")
        assert cells(w, "quickRuns", 0) == ["night.shift"] and cells(w, "quickRuns", 2) == ["6"]
        click_row(w.find("quickRuns"), 0)
        await w.reads("Step 3 of 8")
        await w.reads("On show for 0.6 s")
        await w.press("Esc")
        await w.shown("quickRuns")


async def test_plots_paint_for_no_data_one_day_and_years(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        await w.click("tabOversight")
        await w.reads("No person decided")
        empty = [w.find(name).grab().toImage() for name in PLOTS]
        Script(w.rig.engine.journal, at=yesterday_noon()).step(waited=900).end()
        await choose(w, "period", "Yesterday")
        await w.reads("in 1 day,")
        assert all(w.find(name).grab().toImage() != blank for name, blank in zip(PLOTS, empty, strict=True))
        await choose(w, "period", "Choose dates")
        (await w.shown("firstDay")).setDate(QDate.currentDate().addDays(-2_999))
        await w.reads("in 3,000 days")
        assert all(w.find(name).grab().toImage() != blank for name, blank in zip(PLOTS, empty, strict=True))
        w.find("firstDay").setDate(QDate(2001, 1, 1))
        await w.reads("one day to ten years")
