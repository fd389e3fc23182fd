"""The rules that keep an approval deliberate."""

import asyncio

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QPushButton, QWidget

from handrail.domain.actions import Click, Screenshot, Type
from handrail.domain.assessment import Assessment, Place
from handrail.domain.commands import Decide, Resume
from handrail.domain.errors import JournalError, NotAllowed
from handrail.domain.proposal import Approval, Denial, SafetyCheck
from handrail.ui.approval.dialog import ApprovalDialog
from tests.support.dialog import DialogDriver, until
from tests.support.proposals import BUTTON, CLICK, HIGH, SAFE, NotingDesk, pending, plain_png

LEFT = Qt.MouseButton.LeftButton
CHECKS = (
    SafetyCheck("a", "malicious_instructions", "Careful."),
    SafetyCheck("b", "brand_new"),
    SafetyCheck("c"),
)


def repeat(widget, key, modifiers=Qt.KeyboardModifier.NoModifier):
    QApplication.sendEvent(widget, QKeyEvent(QEvent.Type.KeyPress, key, modifiers, "", True))


@pytest.fixture
def other_window(qtbot):
    field = QLineEdit()
    qtbot.addWidget(field)
    field.show()
    return field


async def test_approve_is_never_the_default(review):
    await review.show()
    review["approve"].setFocus()
    await review.show()
    assert review.dialog.focusWidget() is review["frame"]
    assert not any(each.isDefault() for each in review.dialog.findChildren(QPushButton))
    review.press("Space")
    for _ in range(12):
        review.press("Return")
        review.press("Enter")
        review.press("Tab")
    review.wait(100_000)
    assert await review.sent() == []


@pytest.mark.parametrize(
    "leave",
    [
        lambda review: review.press("Esc"),
        lambda review: review.click("later"),
        lambda review: review.dialog.close(),
    ],
)
async def test_escape_and_closing_put_it_aside_with_its_ticks(review, leave):
    aside = []
    review.dialog.put_aside.connect(aside.append)
    await review.show(checks=CHECKS)
    first = review.session
    review.press("Alt+2")
    leave(review)
    assert (aside, review.dialog.session_id, review.dialog.isVisible()) == (["s1"], None, False)
    await review.show(session="s2")
    assert review["approve"].isEnabled()
    leave(review)
    review.present(first)
    assert [box.isChecked() for box in review.checks] == [False, True, False]
    assert await review.sent() == []


@pytest.mark.parametrize("keys", ["Ctrl+Return", "Ctrl+Enter"])
async def test_approval_waits_half_a_second(review, keys):
    await review.appear()
    review.wait(0.49)
    review.press(keys)
    review.click("approve")
    assert await review.sent() == []
    review.wait(0.02)
    review.press(keys)
    assert await review.sent() == [Decide("s1", review.session.proposal.id, Approval((CLICK,)), 510)]


async def test_approve_comes_on_by_itself_on_the_real_clock(qtbot):
    desk = NotingDesk()
    driver = DialogDriver(ApprovalDialog(desk))
    qtbot.addWidget(driver.dialog)
    driver.dialog.present(pending((CLICK, HIGH), checks=CHECKS), activate=False)
    await driver.tick()
    await driver.approve()
    await until(lambda: desk.sent)
    assert desk.sent[0].decision == Approval((CLICK,), ("a", "b", "c"))


async def test_moving_restarts_the_delay(review):
    await review.show()
    review.dialog.move(review.dialog.pos() + QPoint(30, 0))
    review.press("Ctrl+Return")
    assert await review.sent() == []


async def test_regaining_focus_restarts_the_delay_and_disarms(review, other_window):
    await review.show((CLICK, HIGH))
    review.press("Ctrl+Return")
    for window in (other_window, review.dialog):
        window.activateWindow()
        await until(window.isActiveWindow)
    assert not review["approve"].isEnabled()
    review.wait()
    review.press("Ctrl+Return")
    assert await review.sent() == []


async def test_a_press_that_began_on_the_last_proposal_does_not_count(review):
    await review.show()
    QTest.mousePress(review["approve"], LEFT)
    await review.show()
    QTest.mouseRelease(review["approve"], LEFT)
    assert await review.sent() == []


async def test_rapid_clicking_never_approves(review):
    await review.appear()
    for _ in range(10):
        review.click("approve")
        review.wait(0.2)
    assert await review.sent() == []
    review.wait()
    review.click("approve")
    assert await review.decision() == Approval((CLICK,))


async def test_pause_control_and_quit_are_never_delayed(review):
    heard = []
    review.dialog.pause_all_requested.connect(lambda: heard.append("pause"))
    review.dialog.quit_requested.connect(lambda: heard.append("quit"))
    review.dialog.take_control_requested.connect(heard.append)
    review.present(pending())
    for _ in ("from the frame", "from the reason"):
        for keys in ("Ctrl+.", "Ctrl+T", "Ctrl+Q"):
            review.press(keys)
        review.press("Ctrl+D")
    review.click("pauseAll")
    assert heard == ["pause", "s1", "quit"] * 2 + ["pause"]


async def test_a_held_key_decides_nothing(review):
    await review.show((CLICK, HIGH))
    review.press("Ctrl+Return")
    repeat(review["frame"], Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    review.press("Ctrl+D")
    repeat(review["reason"], Qt.Key.Key_Return)
    assert await review.sent() == []


@pytest.mark.parametrize(
    ("key", "modifiers"),
    [
        (Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier),
        (Qt.Key.Key_Space, Qt.KeyboardModifier.NoModifier),
    ],
)
async def test_repeats_that_a_busy_desktop_does_not_flag_decide_nothing(review, key, modifiers):
    await review.show((CLICK, HIGH))
    down, up = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    for kind, at in ((down, 100), (up, 700), (down, 700), (up, 740), (down, 740), (up, 760)):
        event = QKeyEvent(kind, key, modifiers)
        event.setTimestamp(at)
        QApplication.sendEvent(review["approve"], event)
    assert review.text("approve").startswith("Confirm")
    assert await review.sent() == []


async def test_it_takes_the_keyboard_only_when_told_to(review, other_window, monkeypatch):
    asked = []
    monkeypatch.setattr(review.dialog, "activateWindow", lambda: asked.append(True))
    review.present(pending(), activate=False)
    review.present(pending(), activate=False)
    assert review.dialog.testAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
    assert review.dialog.isVisible() and not review.dialog.isModal() and not asked
    review.present(review.session, activate=True)
    assert asked


async def test_a_new_proposal_starts_from_nothing(review):
    await review.show((CLICK, HIGH), checks=CHECKS)
    await review.tick()
    review.press("Ctrl+Return")
    await review.appear((CLICK, HIGH), checks=CHECKS)
    assert not any(box.isChecked() for box in review.checks)
    await review.tick()
    assert not review["approve"].isEnabled()
    review.wait()
    review.press("Ctrl+Return")
    assert await review.sent() == []


async def test_nothing_moves_when_it_is_armed_or_refreshed(review):
    await review.show((CLICK, HIGH), (Click(5, 5), HIGH))
    places = [review[name].geometry() for name in ("approve", "step", "deny", "frame")]
    review.press("Ctrl+Return")
    review.wait()
    await review.settle()
    assert [review[name].geometry() for name in ("approve", "step", "deny", "frame")] == places


async def test_untrusted_text_stays_text_and_out_of_buttons(review):
    evil = "<b>EVIL</b>&x\u202e"
    await review.show(
        (CLICK, Assessment(reasons=(evil,), target=replace(BUTTON, name=evil))),
        Type(evil),
        says=evil,
        why_again=evil,
        place=Place(evil, evil, evil),
        checks=(SafetyCheck("a", evil, evil),),
    )
    assert review.text("says") == "<b>EVIL</b>&x⟨U+202E⟩"
    assert review.text("saysTitle") == "The agent says"
    assert "\u202e" not in review.all_text()
    assert {label.textFormat() for label in review.dialog.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    ours = [each.text() for each in review.dialog.findChildren(QAbstractButton)]
    ours += [each.toolTip() for each in review.dialog.findChildren(QWidget)]
    assert "EVIL" not in "".join([review.dialog.windowTitle(), *ours])


async def test_a_decision_is_sent_once(review):
    await review.show()
    review.press("Ctrl+Return")
    review.wait(5)
    for keys in ("Ctrl+Return", "Ctrl+G", "Ctrl+D", "Return"):
        review.press(keys)
    assert await review.decision() == Approval((CLICK,))


async def test_a_refusal_is_shown_and_the_reviewer_can_decide_again(review):
    await review.show()
    review.desk.refusal = NotAllowed("The disk is full.")
    review.press("Ctrl+Return")
    await until(lambda: "The disk is full." in review.text("status"))
    review.desk.refusal = None
    review.wait()
    await review.approve()
    assert await review.decision() == Approval((CLICK,))


@pytest.mark.parametrize(
    ("step", "keys", "scope", "words"),
    [
        ((CLICK, SAFE), "Ctrl+G", "safe", "safe actions on pay.contoso.example for 15 minutes"),
        (Screenshot(), "Ctrl+L", "looking", "looking and scrolling in this session for 8 hours"),
    ],
)
async def test_a_grant_names_its_scope_and_expiry(review, step, keys, scope, words):
    await review.appear(step)
    assert words in review.text(f"offer_{scope}")
    review.press(keys)
    assert await review.sent() == []
    review.wait()
    review.press(keys)
    assert [command.grant for command in await review.sent()] == [scope]


async def test_no_grant_is_made_from_a_high_risk(review):
    await review.show((CLICK, HIGH))
    for keys in ("Ctrl+G", "Ctrl+L") * 2:
        review.press(keys)
    assert not review.shows("grant_safe")
    assert await review.sent() == []


@pytest.mark.parametrize("reason", ["", "Wrong amount"])
async def test_denying_needs_no_wait_and_no_tick(review, reason):
    review.present(pending(checks=CHECKS))
    await review.deny(reason)
    assert await review.decision() == Denial(reason)


async def test_ctrl_enter_in_the_reason_denies(review):
    await review.show()
    review.press("Ctrl+D")
    review.wait()
    review.type("No")
    review.press("Ctrl+Return")
    assert await review.decision() == Denial("No")


async def test_escape_leaves_the_reason_first(review):
    await review.show()
    review.press("Ctrl+D")
    review.press("Esc")
    assert review.dialog.isVisible() and not review.shows("reason")


async def test_each_check_needs_its_own_tick(review):
    await review.show(checks=CHECKS)
    assert "brand_new" in review.text("checkMeaning2")
    for keys in ("Alt+1", "Alt+3", "Alt+4", "Ctrl+Return"):
        review.press(keys)
    assert await review.sent() == []
    review.press("Alt+2")
    review.press("Ctrl+Return")
    assert await review.decision() == Approval((CLICK,), ("a", "b", "c"))


async def test_twenty_checks_can_all_be_ticked(review):
    await review.show(checks=tuple(SafetyCheck(str(n), "sensitive_domain", "Careful.") for n in range(20)))
    await review.tick()
    await review.approve()
    assert len((await review.decision()).checks) == 20


async def test_a_high_risk_takes_two_presses(review):
    await review.show((CLICK, HIGH))
    review.press("Ctrl+Return")
    assert await review.sent() == []
    assert "again" in review.text("status")
    review.wait(0.2)
    review.press("Ctrl+Return")
    assert await review.decision() == Approval((CLICK,))


async def test_a_double_click_only_arms(review):
    await review.show((CLICK, HIGH))
    review.click("approve")
    review.wait(0.1)
    QTest.mouseDClick(review["approve"], LEFT)
    review.click("approve")
    assert await review.sent() == []
    review.wait()
    review.click("approve")
    assert await review.decision() == Approval((CLICK,))


async def test_arming_one_step_does_not_arm_the_whole_batch(review):
    await review.show((CLICK, HIGH), (CLICK, HIGH))
    review.press("Ctrl+Shift+Return")
    review.press("Ctrl+Return")
    assert await review.sent() == []


async def test_a_paused_session_offers_only_resume_and_keeps_its_ticks(review):
    await review.show(checks=CHECKS)
    await review.tick()
    running = review.session
    review.present(replace(running, control="paused"))
    review.wait()
    for keys in ("Ctrl+Return", "Ctrl+D", "Return", "Alt+1", "Ctrl+P"):
        review.press(keys)
    assert review.shows("resume")
    assert await review.sent() == [Resume("s1")]
    review.present(running)
    assert not review["approve"].isEnabled()
    review.wait()
    assert review["approve"].isEnabled()


async def test_a_slow_frame_holds_up_approval_and_restarts_the_delay(review):
    frame = asyncio.get_running_loop().create_future()
    review.desk.png = lambda *_: frame
    review.present(pending())
    await review.settle()
    review.wait(5)
    assert not review["approve"].isEnabled()
    frame.set_result(plain_png("white"))
    await until(lambda: not review["frame"].image.isNull())
    review.wait(0.4)
    assert not review["approve"].isEnabled()
    review.wait(0.2)
    assert review["approve"].isEnabled()


@pytest.mark.parametrize(
    "fault",
    [JournalError("The frame is gone."), b"no picture", plain_png("red")[:900]],
    ids=["gone", "junk", "cut"],
)
async def test_without_its_frame_it_cannot_be_approved(review, fault):
    async def png(*_):
        if isinstance(fault, Exception):
            raise fault
        return fault

    await review.show()
    review.desk.png = png
    review.present(pending())
    await until(lambda: review.shows("retry"))
    review.wait(5)
    review.press("Ctrl+Return")
    assert await review.sent() == []
    assert review["deny"].isEnabled()
    del review.desk.png
    review.click("retry")
    await until(lambda: not review["frame"].image.isNull())
    review.wait()
    assert review["approve"].isEnabled()
