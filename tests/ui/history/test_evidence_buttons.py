"""Exporting, verifying and erasing from the window."""

import csv
import json
import threading
from contextlib import closing

from PySide6.QtWidgets import QApplication

from handrail.domain import events as e
from handrail.journal.frames import Frames
from handrail.journal.journal import Journal
from tests.support.history import choose, from_menu, key, lists, open_replay, pick_file, picture, told
from tests.support.record import Script, eventful
from tests.support.window import window


async def test_an_exported_bundle_verifies_until_it_is_cut_short(home, monkeypatch, tmp_path):
    async with window(home, monkeypatch) as w:
        await open_replay(w, eventful(w.rig.engine.journal))
        await from_menu(w, "exportSession", "bundle")
        await pick_file(w, tmp_path / "proof")
        await w.reads("The bundle is saved")
        await w.click("back")
        bundle = tmp_path / "proof.zip"
        await from_menu(w, "verify", "bundle")
        await pick_file(w, bundle)
        await w.reads("proof.zip is intact")
        bundle.write_bytes(bundle.read_bytes()[:-200])
        await from_menu(w, "verify", "bundle")
        await pick_file(w, bundle)
        await w.reads("⚠")
        assert "is intact" not in w.words()


async def test_decisions_are_exported_for_what_the_search_found_or_one_session(home, monkeypatch, tmp_path):
    async with window(home, monkeypatch) as w:
        journal = w.rig.engine.journal
        Script(journal, "Pay", by="finance.lead").step().step(deny="No").end()
        other = Script(journal, "Move", by="support.desk").step().end()
        await w.click("tabHistory")
        await choose(w, "reviewer", "finance.lead")
        await lists(w, "Pay")
        await from_menu(w, "exportFound", "CSV")
        await pick_file(w, tmp_path / "found.csv")
        await w.reads("Saved 2 decisions")
        rows = list(csv.reader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines()))
        assert len(rows) == 3 and all("finance.lead" in row for row in rows[1:])
        await choose(w, "reviewer", "Any reviewer")
        await w.reads("2 sessions")
        await open_replay(w, other)
        await from_menu(w, "exportSession", "JSON Lines")
        await pick_file(w, tmp_path / "one.jsonl")
        await w.reads("Saved 1 decision")
        assert "support.desk" in json.loads((tmp_path / "one.jsonl").read_text()).values()
        await from_menu(w, "exportSession", "CSV")
        await pick_file(w, tmp_path / "wrong.txt")
        await w.reads("The decisions were not exported")


async def test_a_cancelled_export_leaves_no_file(home, monkeypatch, tmp_path):
    begun, go_on, read = threading.Event(), threading.Event(), Frames.picture

    def slow(frames, *frame):
        if threading.current_thread().name.startswith("archive"):
            begun.set()
            go_on.wait(30)
        return read(frames, *frame)

    monkeypatch.setattr(Frames, "picture", slow)
    folder = tmp_path / "out"
    folder.mkdir()
    async with window(home, monkeypatch) as w:
        await open_replay(w, eventful(w.rig.engine.journal))
        await from_menu(w, "exportSession", "bundle")
        await pick_file(w, folder / "proof.zip")
        await w.until(begun.is_set)
        await w.click("nextStep")
        assert "Step 2 of 5" in told(w)
        await from_menu(w, "exportSession", "CSV")
        await w.reads("One thing at a time")
        await w.click("cancel")
        await w.click("cancelJob")
        await w.reads("Cancelled")
        await w.until(lambda: not w.find("question"))
        go_on.set()
        await w.until(lambda: not any(folder.iterdir()))


async def test_verifying_the_journal_names_what_is_wrong(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        journal = w.rig.engine.journal
        session = Script(journal).step().end()
        await w.click("tabHistory")
        await from_menu(w, "verify", "journal")
        await w.reads("The journal is intact")
        await w.click("closeJob")
        await from_menu(w, "verify", "key")
        await w.reads("Copied")
        assert QApplication.clipboard().text() == journal.signer.load()
        with journal.database.writing() as connection:
            connection.exec_driver_sql("DELETE FROM events WHERE seq = 6")
        await from_menu(w, "verify", "journal")
        await w.reads("The journal did not verify")
        assert session in w.find("jobText").text()


async def test_erasing_asks_first_and_leaves_nothing_of_the_content_in_the_window(home, monkeypatch):
    with closing(Journal(home)) as journal:
        session = eventful(journal, "Fabrikam")
    async with window(home, monkeypatch) as w:
        await w.shown("lastScreen")
        assert "Fabrikam" in " ".join(w.lines("timeline"))
        await w.click("replay")
        await picture(w)
        await w.click("erase")
        await w.press("Return", await w.shown("question"))
        await w.until(lambda: not w.find("question"))
        assert not await w.rig.events(session, e.Erased)
        await w.click("erase")
        await w.click("choice0")
        await w.reads("Content erased by")
        assert not w.find("erase")
        await w.activate(w.main)
        for step in range(1, 6):
            view = w.find("shownScreen")
            assert f"Step {step} of 5" in told(w) and "Fabrikam" not in told(w)
            assert view.image.isNull() and view.accessibleDescription() == "This screenshot was erased."
            key(w, "Right")
        await w.click("back")
        await w.until(lambda: any("Content erased" in line for line in w.lines("timeline")))
        await w.shown("lastScreen")
        assert "Fabrikam" not in " ".join((w.words(), *w.lines("timeline"), *w.lines("sessionList")))
        assert len(w.lines("sessionList")) == 1
        await w.click("tabHistory")
        await lists(w, "Line 2 · Content erased")
