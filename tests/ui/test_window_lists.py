"""A task list from its file to its results, through the window and the commands."""

import csv

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from typer.testing import CliRunner

from handrail.cli.commands.main import app
from handrail.domain import commands
from handrail.domain.spec import SessionSpec
from handrail.lists.orders import Order
from handrail.lists.reading import read_list
from tests.servers.responses import click, computer
from tests.support.lists import invoice, saved
from tests.support.window import scripted


def rows(w):
    return [each.session for each in w.rig.snapshots.values()]


async def pick(w, path):
    picker = await w.until(lambda: next((p for p in w.main.findChildren(QFileDialog) if p.isVisible()), None))
    await w.type("fileNameEdit", "", picker)
    w.find("fileNameEdit", picker).setText(str(path))
    picker.accept()


async def run(w, path, total, **how):
    w.requests.put_nowait(Order(read_list(path), SessionSpec("", "w365"), **how))
    await w.until(lambda: len(rows(w)) == total)
    return [session.id for session in rows(w)]


async def finish(w, session, succeeded):
    await w.rig.until(session, lambda state: state.need == "answer")
    await w.rig.desk.send(commands.Finish(session, succeeded))
    await w.rig.until(session, lambda state: state.closed)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


async def test_a_list_is_previewed_run_stopped_and_exported(home, monkeypatch, tmp_path):
    (tmp_path / "a.pdf").write_bytes(invoice())
    path = saved(tmp_path, "task;id;attachment\nPay A;007;a.pdf\nPay B;-1;\nPay C;=2+2;\nPay D;4;\n")
    async with scripted(home, monkeypatch, ["=Paid."]) as w:
        await w.click("newSession")
        await w.click("chooseList")
        await pick(w, saved(tmp_path, "task,id\n,1\n", "bad.csv"))
        await w.reads("Line 2: The task is empty")
        await w.click("chooseList")
        await pick(w, path)
        await w.reads("list.csv · 4 rows: 4 to run.")
        assert w.find("listPreview").model().index(0, 3).data() == "007"
        await w.click("start")
        await w.reads("Line 2 of list.csv · 1 running, 3 queued")
        await w.until(lambda: len(w.lines("sessionList")) == 4)
        assert w.lines("sessionList")[1:3] == ["Line 3 · Pay B, Queued", "Line 4 · Pay C, Queued"]
        assert len(w.lines("tiles")) == 1
        await finish(w, rows(w)[0].id, True)
        assert len(w.model.requests[0].documents) == 1
        await w.reads("1 running, 2 queued")

        w.main.request_quit()
        await w.reads("• Line 3 · Pay B\n• 2 queued rows")
        await w.click("cancel")
        await w.click("stopRest")
        await w.click("choice0")
        await w.reads("1 running, 0 queued")
        await w.rig.until(rows(w)[1].id, lambda state: state.need == "answer")
        await w.click("exportResults")
        await pick(w, tmp_path / "out.csv")
        await w.reads("4 rows written")
        await w.main.workspace._services.archive.export_results(
            rows(w)[0].spec.row.task_list.id, tmp_path / "by id.csv"
        )
    out = table(tmp_path / "out.csv")
    assert [(row["Task"], row["id"], row["Handrail status"]) for row in out] == [
        ("Pay A", "'007", "succeeded"),
        ("Pay B", "'-1", "done"),
        ("Pay C", "'=2+2", "stopped"),
        ("Pay D", "4", "stopped"),
    ]
    assert out[0]["Handrail answer"] == "'=Paid." and out == table(tmp_path / "by id.csv")
    exported, imported = (
        [row.key for row in read_list(each).entries] for each in (tmp_path / "out.csv", path)
    )
    assert exported == imported


async def test_importing_again_skips_what_is_done_and_asks_about_what_sent_input(home, monkeypatch, tmp_path):
    path = saved(tmp_path, "Pay A\nPay B\nPay C\nPay D\n", "list.txt")
    async with scripted(home, monkeypatch, ["Paid.", computer(click(5, 5))]) as w:
        done, doubtful, untouched, _ = await run(w, path, 4)
        await finish(w, done, True)
        await w.rig.approve(doubtful)
        await finish(w, doubtful, False)
        await finish(w, untouched, False)
        await w.main.workspace._services.archive.erase(doubtful)

        await run(w, path, 4)
        await w.reads("1 row already sent input")
        await w.click("goOn")
        await w.until(lambda: len(rows(w)) == 5)
        await run(w, path, 5)
        (await w.shown("doubtfulRows")).item(0).setCheckState(Qt.CheckState.Checked)
        await w.click("goOn")
        await w.until(lambda: len(rows(w)) == 6)
        await run(w, path, 6)
        await w.reads("4 rows: 1 skipped (succeeded before), 3 skipped (still open).")
        await w.click("cancel")
        await run(w, path, 7, again=True)
        assert [session.spec.task for session in rows(w)[4:]] == ["Pay C", "Pay B", "Pay A"]

    async with scripted(home, monkeypatch, []) as w:
        await w.until(lambda: len(w.lines("sessionList")) == 7)
        titles = [line.split(",")[0] for line in w.lines("sessionList")[-4:]]
        assert titles == ["Line 1 · Pay A", "Line 2 · [erased]", "Line 3 · Pay C", "Line 4 · Pay D"]

    saved(tmp_path, "Pay E\nPay A\n", "list.txt")
    checked = CliRunner().invoke(app, ["run", "--tasks", str(path), "--check"])
    assert "Line 2 (succeeded)" in checked.output and "1 to run" in checked.output
    CliRunner().invoke(app, ["results", str(path), str(tmp_path / "out.csv")], catch_exceptions=False)
    assert [row["Handrail status"] for row in table(tmp_path / "out.csv")] == ["not started", "succeeded"]


async def test_a_row_whose_date_excel_rewrote_is_asked_about(home, monkeypatch, tmp_path):
    async with scripted(home, monkeypatch, []) as w:
        (done,) = await run(w, saved(tmp_path, "task,due\nPay rent,2027-01-05\n"), 1)
        await finish(w, done, True)
        await run(w, saved(tmp_path, "task,due\nPay rent,1/5/27\nPay rent,2/5/27\n"), 1)
        await w.reads("1 row already sent input")
        await w.click("goOn")
        await w.until(lambda: len(rows(w)) == 2)
        assert rows(w)[1].spec.row.line == 3
        await w.reads("Line 3 of list.csv · 1 running, 0 queued")
        await w.click("stopRest")
        await w.click("choice0")
        assert (await w.rig.until(rows(w)[1].id, lambda state: state.closed)).outcome == "stopped"


async def test_a_list_given_twice_at_once_runs_once(home, monkeypatch, tmp_path):
    path = saved(tmp_path, "Pay A\nPay A\n", "list.txt")
    async with scripted(home, monkeypatch, []) as w:
        w.requests.put_nowait(Order(read_list(path), SessionSpec("", "w365")))
        await run(w, path, 2)
        await w.reads("There is nothing to run")
        assert len(rows(w)) == 2


async def test_a_list_in_another_code_page_is_put_right_in_the_preview(home, monkeypatch, tmp_path):
    path = saved(tmp_path, "task\nPay Dvořák\n".encode("cp1250"))
    checked = CliRunner().invoke(app, ["run", "--tasks", str(path), "--check", "--encoding", "cp1250"])
    assert "Pay Dvořák" in checked.output
    async with scripted(home, monkeypatch, ["Paid."]) as w:
        await w.click("newSession")
        await w.click("chooseList")
        await pick(w, path)
        await w.reads("If “Dvoøák” is misspelt")
        QTest.keyClick(w.find("codePage"), Qt.Key.Key_Down)
        await w.reads("read as windows-1250")
        await w.click("start")
        await w.until(lambda: [each.spec.task for each in rows(w)] == ["Pay Dvořák"])
