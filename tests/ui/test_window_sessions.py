"""Starting, following and ending sessions in the main window."""

import time
from contextlib import closing

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from handrail.domain import events as e
from handrail.domain.commands import Stop
from handrail.domain.desk import Snapshot
from handrail.domain.practice import PRACTICE_TASKS
from handrail.domain.session import Session
from handrail.domain.spec import SessionSpec
from handrail.journal.erasure import erase
from handrail.journal.journal import Journal
from handrail.settings.store import SettingsStore
from handrail.ui.sessions import erasures
from tests.servers.responses import SCREENSHOT, Hang, Status, click, computer, function, reasoning
from tests.support.record import NOON, Script
from tests.support.rig import rig
from tests.support.window import scripted, window, window_at


async def test_one_click_starts_practice_and_its_end_offers_the_next(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        await w.reads("scripted agent")
        await w.click("startPractice")
        session = await w.until(lambda: w.main.workspace.selected)
        assert w.rig.state(session).spec.practice == PRACTICE_TASKS[0].id
        await w.reads("Practice, with a scripted agent")
        while (await w.rig.needs(session)).need == "proposal":
            await w.rig.approve(session)
        await w.reads("On the site: ", await w.shown("answerCard"))
        await w.click("succeeded")
        await w.click("nextPractice")
        await w.until(lambda: w.main.workspace.selected != session)
        assert w.rig.state(w.main.workspace.selected).spec.practice == PRACTICE_TASKS[1].id


async def test_a_task_runs_from_the_form_to_its_answer_and_is_there_after_a_restart(home, monkeypatch):
    script = [[reasoning("The button is <b>there</b>."), computer(click(10, 20))], "All done."]
    async with scripted(home, monkeypatch, script) as w:
        session = await w.new_session("<i>Press</i> the button")
        await w.next_proposal(session)
        assert w.main.windowTitle() == "Handrail · 1 waiting"
        await w.reads("Cloud PC held for")
        await w.approve()
        await w.reads("All done.", await w.shown("answerCard"))
        assert w.cloud.held
        await w.reads("240 tokens")
        await w.click("succeeded")
        await w.shown("lastScreen")
        assert len(w.cloud.inputs) == 1 and not w.cloud.held
        await w.until(lambda: "given back" in w.lines("timeline")[-1])
        timeline = w.lines("timeline")
    assert "The agent's reasoning: The button is <b>there</b>." in timeline
    assert any(line.startswith("Action: Click at (10, 20) Approved by") for line in timeline)

    async with window(home, monkeypatch) as w:
        await w.reads("All done.")
        assert w.lines("sessionList") == ["<i>Press</i> the button, Succeeded · 1 step"]
        await w.shown("lastScreen")
        assert w.lines("timeline") == timeline


async def test_the_form_keeps_what_was_typed_and_says_what_is_wrong(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        await w.press("Ctrl+N")
        form = await w.shown("newSessionDialog")
        assert w.find("computer").currentData() == "local" and not w.find("lookFreely").isChecked()
        await w.reads("practice sites", form)
        await w.reads("No model is set up", form)
        await w.click("start")
        await w.reads("Say what the agent should do", form)
        await w.type("taskText", "Pay it")
        await w.type("startUrl", "ftp://files.example")
        await w.click("start")
        await w.reads("The start URL must be a web address", form)
        await w.click("cancel")
        await w.press("Ctrl+N")
        assert (await w.shown("taskText")).toPlainText() == "Pay it"
        assert not w.rig.snapshots


async def test_the_storage_notice_shows_until_the_first_real_run(home, monkeypatch):
    async with scripted(home, monkeypatch, []) as w:
        await w.click("newSession")
        await w.reads("are stored there", await w.shown("storageNotice"))
        assert w.find("computer").currentData() == "w365"
        await w.click("cancel")
        assert not SettingsStore(home).load().storage_notice_seen
        await w.new_session("Look around")
        await w.click("newSession")
        assert (await w.shown("taskText")).toPlainText() == ""
        assert not w.find("storageNotice")


async def test_a_question_is_answered_in_the_box_and_drafts_stay_with_their_session(home, monkeypatch):
    async with scripted(home, monkeypatch, [function("ask_reviewer", question="Which invoice?")]) as w:
        first = await w.start()
        await w.reads("Which invoice?", await w.shown("questionCard"))
        await w.until(lambda: "Which invoice?" in w.lines("timeline")[-1])
        await w.type("tell", "The one from March")
        second = await w.start()
        w.main.workspace.select(second)
        assert w.find("tell").toPlainText() == ""
        w.main.workspace.select(first)
        assert w.find("tell").toPlainText() == "The one from March"
        await w.click("send")
        await w.until(lambda: not w.find("tell").toPlainText())
        assert [said.text for said in await w.rig.events(first, e.MessageSent)] == ["The one from March"]
        assert not await w.rig.events(second, e.MessageSent)


async def test_a_request_for_help_leads_to_control_and_the_agent_goes_on_after_it(home, monkeypatch):
    script = [function("request_takeover", reason="It wants a code."), "Signed in."]
    async with scripted(home, monkeypatch, script) as w:
        session = await w.start()
        await w.reads("It wants a code.", await w.shown("takeoverCard"))
        await w.activate(w.main)
        await w.click("help")
        await w.rig.until(session, lambda state: state.control == "person")
        await w.until(lambda: not w.find("takeoverCard"))
        await w.hand_back(session, "The code is in.")
        await w.reads("Signed in.", await w.shown("answerCard"))
        assert "The code is in." in str(w.model.requests[-1].body["input"])
        assert any("It wants a code." in line for line in w.lines("timeline"))


async def test_a_request_for_help_can_be_declined(home, monkeypatch):
    async with scripted(home, monkeypatch, [function("request_takeover", reason="Sign in.")]) as w:
        await w.start()
        await w.activate(w.main)
        await w.click("reply", await w.shown("takeoverCard"))
        assert w.find("tell").hasFocus()
        await w.type("tell", "Use the guest page")
        await w.press("Return")
        await w.shown("answerCard")
        assert "Use the guest page" in str(w.model.requests[-1].body["input"])


async def test_what_the_agent_is_writing_shows_until_it_stops(home, monkeypatch):
    async with scripted(home, monkeypatch, [Hang()]) as w:
        session = await w.start()
        await w.reads("The agent is writing…\nI will")
        await w.rig.desk.send(Stop(session))
        await w.until(lambda: not w.find("streaming"))


async def test_a_long_timeline_opens_at_its_end_and_keys_go_round_the_sessions(home, monkeypatch):
    with closing(Journal(home)) as journal:
        long = Script(journal)
        for _ in range(45):
            long.step(says="A thought that is long enough to need a second line in the timeline.")
        long.end()
        short = Script(journal, at=long.at).end()
    async with window(home, monkeypatch) as w:
        assert w.main.workspace.selected == short
        await w.press("Ctrl+PgDown")
        await w.until(lambda: len(w.lines("timeline")) == 45 * 3 + 3)
        view = w.find("timeline")
        await w.until(lambda: view.rowHeight(1) == view.rowHeight(45 * 3 - 2))
        await w.until(lambda: view.rowAt(view.viewport().height() - 2) == 45 * 3 + 2)
        await w.press("Ctrl+PgDown")
        assert w.main.workspace.selected == short


async def test_the_newest_session_is_selected_however_slowly_the_list_arrives(home, monkeypatch):
    with closing(Journal(home)) as journal:
        *_, newest = (Script(journal, at=NOON + minute * 60).end() for minute in range(3))
    async with rig(home, monkeypatch) as reviewer:

        async def watch(listener):
            for snapshot in reviewer.snapshots.values():
                listener(snapshot)
                QApplication.processEvents()

        monkeypatch.setattr(reviewer.desk, "watch", watch)
        async with window_at(reviewer, monkeypatch) as w:
            assert w.main.workspace.selected == newest


async def test_a_session_erased_from_outside_the_window_loses_its_text_and_screen(home, monkeypatch):
    monkeypatch.setattr(erasures, "LOOK_EVERY_MS", 20)
    with closing(Journal(home)) as journal:
        Script(journal, "Keep this").end()
        session = Script(journal, "Pay Contoso", at=NOON + 60).step(says="Paying Contoso.").end()
        async with window(home, monkeypatch) as w:
            await w.shown("lastScreen")
            erase(journal, session, time.time(), "owner")
            await w.until(lambda: "erased by owner" in "".join(w.lines("timeline")))
            assert "Contoso" not in str((w.words(), w.lines("timeline"), w.lines("sessionList")))
            assert w.lines("sessionList")[1].startswith("Keep this")


async def test_nothing_is_repainted_while_sessions_only_wait(home, monkeypatch):
    class Paints(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                painted.append(watched)
            return False

    def tick():
        painted.clear()
        w.main.workspace.board.ticked.emit()
        QApplication.processEvents()
        return not painted

    painted, paints = [], Paints()
    async with scripted(home, monkeypatch, []) as w:
        await w.start()
        await w.shown("answerCard")
        for part in (w.find("sessionList").viewport(), *map(w.find, ("facts", "status", "pause"))):
            part.installEventFilter(paints)
        await w.until(tick, seconds=5)
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + 180)
        assert not tick() and w.find("sessionList").viewport() in painted
        assert w.lines("sessionList")[0].endswith("· 3 min")


async def test_an_error_offers_retry(home, monkeypatch):
    async with scripted(home, monkeypatch, ["Fine now."]) as w:
        w.model.fail(Status(400, message="The request was odd."))
        await w.start()
        await w.reads("The request was odd.", await w.shown("errorCard"))
        assert not w.find("retry").isEnabled()  # a click meant for something else cannot land on it
        await w.click("retry")
        await w.reads("Fine now.", await w.shown("answerCard"))


async def test_input_that_may_have_run_is_judged_on_both_frames(home, monkeypatch):
    async with scripted(home, monkeypatch, [computer(click(10, 20))]) as w:
        w.cloud.fail("click", "drop", landed=True)
        session = await w.start()
        await w.rig.approve(session)
        await w.reads("Before\nAfter: exactly the same")
        await w.until(
            lambda: any("Click at (10, 20)" in line for line in w.lines("timeline") if "Approved" in line)
        )
        await w.click("ran")
        await w.shown("answerCard")
        assert [judged.ran for judged in await w.rig.events(session, e.InputJudged)] == [True]
        assert len(w.cloud.inputs) == 1


async def test_a_used_budget_asks_whether_to_go_on(home, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text("[profiles.default.budget]\nsteps = 1\n")
    async with scripted(home, monkeypatch, [computer(SCREENSHOT)]) as w:
        await w.rig.approve(await w.start())
        await w.shown("budgetCard")
        await w.click("goOn")
        await w.shown("answerCard")


async def test_a_computer_about_to_be_given_back_can_be_kept(home, monkeypatch):
    home.mkdir()
    (home / "settings.toml").write_text("give_back_minutes = 30\n")
    ahead = [0]
    async with scripted(home, monkeypatch, [], clock=lambda: time.time() + ahead[0]) as w:
        session = await w.start()
        await w.reads("if left waiting")
        ahead[0] = 28 * 60
        await w.reads("The computer will be given back at", await w.shown("giveBackCard"))
        await w.click("keepLonger")
        await w.until(lambda: not w.find("giveBackCard"))
        assert await w.rig.events(session, e.KeptLonger) and w.cloud.held


async def test_a_grant_is_listed_and_can_be_revoked(home, monkeypatch):
    async with scripted(home, monkeypatch, [computer(SCREENSHOT)]) as w:
        session = await w.start()
        await w.rig.approve(session, grant="looking")
        await w.reads("Not asking about looking and scrolling")
        await w.click("revoke")
        await w.until(lambda: not w.find("grants"))
        assert not w.rig.state(session).grants


async def test_stop_asks_first_and_enter_cancels(home, monkeypatch):
    async with scripted(home, monkeypatch, []) as w:
        session = await w.start()
        await w.shown("answerCard")
        await w.click("stop")
        await w.press("Return", await w.shown("question"))
        await w.until(lambda: not w.find("question"))
        assert w.rig.state(session).outcome is None
        await w.click("stop")
        await w.press("Alt+S", await w.shown("question"))
        assert (await w.rig.until(session, lambda state: state.closed)).outcome == "stopped"


async def test_a_slow_checkout_shows_progress_and_cancels_without_a_question(home, monkeypatch):
    async with scripted(home, monkeypatch, []) as w:
        w.cloud.capacity = 0
        session = await w.start()
        await w.shown("activity")
        assert w.find("stop").text() == "Cancel"
        await w.click("stop")
        assert (await w.rig.until(session, lambda state: state.closed)).outcome == "stopped"


async def test_a_shortened_timeline_line_opens_whole(home, monkeypatch):
    thought = "word " * 400 + "the\u202eend"
    async with scripted(home, monkeypatch, [[reasoning(thought), computer(SCREENSHOT)]]) as w:
        await w.start()
        await w.until(lambda: len(w.lines("timeline")) == 2)
        QTest.keyClick(w.find("timeline"), Qt.Key.Key_End)
        QTest.keyClick(w.find("timeline"), Qt.Key.Key_Return)
        assert (await w.shown("wholeText")).toPlainText() == "word " * 400 + "the⟨U+202E⟩end"


async def test_every_control_has_a_name_and_can_be_reached_by_tab(home, monkeypatch):
    kinds = QAbstractButton | QAbstractItemView | QComboBox | QLineEdit | QPlainTextEdit
    async with scripted(home, monkeypatch, []) as w:
        await w.start()
        await w.until(lambda: (done := w.find("succeeded")) and done.isEnabled())
        await w.activate(w.main)
        reached = set()
        for _ in range(40):
            await w.press("Tab")
            reached.add(QApplication.focusWidget())
        controls = [
            each for each in w.main.findChildren(QWidget) if isinstance(each, kinds) and each.isVisible()
        ]
        assert len(controls) > 12
        for control in controls:
            assert control.accessibleName() or control.text(), control
            by_arrow = isinstance(control, QAbstractButton) and control.group() and not control.isChecked()
            assert control in reached or by_arrow or not control.isEnabled(), control


async def test_a_session_that_shows_up_late_does_not_pull_the_reviewer_off_another_tab(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        workspace = w.main.workspace
        workspace.select("late")
        await w.click("tabHistory")
        await w.shown("searchText")
        workspace.board.receive(Snapshot(Session("late", SessionSpec("Pay"), 0, outcome="stopped")))
        await w.until(lambda: workspace.selected == "late")
        assert w.find("searchText")
