"""The one queue, the keyboard, and the ways out."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog

from handrail.domain import events as e
from tests.servers.responses import click, computer
from tests.support.window import scripted, window


def clicks(_request):
    return computer(click(10, 20))


async def waiting(w, count):
    """Start sessions whose proposals come in that order."""
    sessions = []
    for number in range(count):
        sessions.append(await w.start(f"Task {number}"))
        await w.rig.proposal(sessions[-1])
    await w.until(lambda: w.find("review").text() == f"{count} waiting · Review")
    return sessions


async def test_the_oldest_is_shown_and_newcomers_wait_behind_it(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        first, second, third = await waiting(w, 3)
        assert w.review.text("others") == "2 more waiting"
        order = [line.split(",")[0] for line in w.lines("sessionList")]
        for session in (first, second, third, first):
            await w.next_proposal(session)
            await w.deny()
            await w.rig.until(session, lambda state: state.need == "proposal")
        assert [line.split(",")[0] for line in w.lines("sessionList")] == order


async def test_what_is_on_show_stays_though_something_older_waits(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        _, second = await waiting(w, 2)
        w.main.workspace.select(second)
        await w.click("reviewStep")
        await w.next_proposal(second)
        await w.start()
        await w.until(lambda: w.find("review").text().startswith("3 waiting"))
        assert w.dialog.session_id == second


async def test_what_is_put_aside_waits_for_review_and_stays_pending(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        first, second = await waiting(w, 2)
        await w.press("Esc", w.dialog)
        assert w.dialog.session_id == second
        await w.press("Esc", w.dialog)
        await w.press("Ctrl+.")  # any later change must not bring them back
        await w.click("resumeAll")
        await w.until(lambda: not w.find("resumeAll"))
        assert not w.dialog.isVisible()
        await w.press("Ctrl+R")
        assert w.dialog.session_id == first
        await w.press("Ctrl+R", w.dialog)
        assert w.dialog.session_id == second == w.main.workspace.selected
        assert not w.cloud.inputs


async def test_review_reaches_an_answer_while_proposals_keep_coming(home, monkeypatch):
    async with scripted(home, monkeypatch, [computer(click(10, 20)), "Finished."]) as w:
        (first,) = await waiting(w, 1)
        second = await w.start()
        await w.until(lambda: w.find("review").text() == "2 waiting · Review")
        await w.press("Ctrl+R")
        assert w.main.workspace.selected == first
        await w.press("Ctrl+R", w.dialog)
        assert w.main.workspace.selected == second
        await w.shown("answerCard")
        assert w.dialog.session_id == first


async def test_the_dialog_takes_the_keyboard_unless_the_reviewer_is_typing(home, monkeypatch):
    async with scripted(home, monkeypatch, ["Anything else?", clicks, clicks]) as w:
        await w.start()
        await w.type("tell", "half a sent")
        await w.next_proposal(await w.start())
        assert w.dialog.testAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        await asyncio.sleep(0.1)
        assert QApplication.focusWidget() is w.find("tell")
        await w.press("Ctrl+Return")  # in the box, this sends nothing and approves nothing
        await w.until(w.dialog.isActiveWindow)
        assert w.find("tell").toPlainText() == "half a sent" and not w.cloud.inputs


async def test_consecutive_steps_keep_the_keyboard(home, monkeypatch):
    async with scripted(home, monkeypatch, [clicks, clicks]) as w:
        await w.activate(w.main)
        session = await w.start()
        while await w.next_proposal(session):
            await w.until(w.dialog.isActiveWindow)
            await w.approve()
        await w.until(lambda: not w.dialog.isVisible() and w.main.isActiveWindow())
        assert len(w.cloud.inputs) == 2


async def test_pause_all_works_from_the_dialog_and_from_a_form(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        sessions = await waiting(w, 2)
        await w.press("Ctrl+.", w.dialog)
        await w.until(lambda: all("Paused" in line for line in w.lines("sessionList")))
        await w.click("resumeAll")
        await w.until(lambda: all(w.rig.state(each).control == "agent" for each in sessions))
        await w.click("newSession")
        await w.press("Ctrl+.", await w.shown("newSessionDialog"))
        await w.until(lambda: all(w.rig.state(each).control == "paused" for each in sessions))


async def test_taking_control_from_the_dialog_shows_that_session(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        first, second = await waiting(w, 2)
        w.main.workspace.select(second)
        await w.take_control(first)
        assert w.main.workspace.selected == first
        assert w.dialog.session_id == second and not w.dialog.isActiveWindow()
        w.requests.put_nowait(second)  # a session from the command line must not end the control
        await w.hand_back(first, "Signed in")
        assert [back.note for back in await w.rig.events(first, e.ControlReturned)] == ["Signed in"]


async def test_a_session_from_the_command_line_is_selected(home, monkeypatch):
    async with scripted(home, monkeypatch, []) as w:
        await w.start()
        second = await w.rig.start()
        w.requests.put_nowait(second)
        await w.until(lambda: w.main.workspace.selected == second)


async def test_a_notification_comes_only_while_handrail_is_not_in_front(home, monkeypatch):
    async with scripted(home, monkeypatch, []) as w:
        heard = []
        w.main.workspace.attention.notified.connect(heard.append)
        await w.activate(w.main)
        await w.start()
        await w.shown("answerCard")
        assert not heard
        w.main.hide()
        await w.until(lambda: QApplication.activeWindow() is None)
        await w.start("A private task")
        assert await w.until(lambda: heard) == ["2 sessions waiting for you."]


async def test_quit_says_what_is_lost_and_enter_cancels(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        await waiting(w, 1)
        await w.press("Ctrl+Q", w.dialog)
        question = await w.shown("question")
        assert "wipes it" in w.words(question) and "Open Handrail again before" in w.words(question)
        await w.press("Return", question)
        await w.until(lambda: not w.main.findChild(QDialog, "question"))
        assert w.cloud.held
        w.main.close()
        await w.press("Alt+S", await w.shown("question"))
        assert await w.main.finished() == []
        assert not w.cloud.held and not w.dialog.isVisible()


async def test_a_cloud_pc_can_be_kept_for_later(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        (session,) = await waiting(w, 1)
        await w.press("Ctrl+Q")
        await w.press("Alt+K", await w.shown("question"))
        assert await w.main.finished() == []
        assert w.cloud.held and await w.rig.events(session, e.KeptForLater)


async def test_a_computer_that_was_not_given_back_is_reported_before_the_window_goes(home, monkeypatch):
    async with scripted(home, monkeypatch, clicks) as w:
        await waiting(w, 1)
        w.cloud.fail("checkin", 500, times=None)
        await w.press("Ctrl+Q")
        await w.press("Alt+S", await w.shown("question"))
        await w.reads("could not be given back")
        await w.click("cancel")
        assert len(await w.main.finished()) == 1


async def test_with_nothing_open_quit_asks_nothing(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        await w.press("Ctrl+Q")
        assert await w.main.finished() == []
