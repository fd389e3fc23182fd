"""Taking control of a screen that is shown as screenshots."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from handrail.domain.actions import Click, DoubleClick, Drag, Keypress, Move, Scroll, Type
from handrail.domain.commands import LoseControl, ReturnControl, TakeControl
from handrail.domain.desk import Snapshot
from handrail.domain.errors import OutcomeUnknown, Unavailable
from handrail.domain.keys import key_name
from handrail.ui.viewer.frames import rest_after
from handrail.ui.viewer.keys import key_action
from tests.support.dialog import until
from tests.support.proposals import FRAME
from tests.ui.viewer.watching import let_pass, ready

Held, Button = Qt.KeyboardModifier, Qt.MouseButton


@pytest.fixture
async def in_control(watcher):
    await watcher.open()
    await watcher.take_control()
    return watcher


def near(point, x, y):
    return abs(point.x - x) <= 2 and abs(point.y - y) <= 2


async def test_the_mouse_is_handed_over_only_once_the_agent_is_fenced(watcher, desk):
    desk.fences_at_once = False
    await watcher.open()
    watcher.click(10, 10, Button.RightButton)
    watcher.press("Ctrl+T")
    await until(watcher["controlBanner"].isVisible)
    assert watcher["controlTitle"].text() == "Taking control…"
    watcher.click(20, 20, Button.RightButton)
    watcher.press("Ctrl+T")
    assert not watcher.live.typing_in_control

    desk.change(control="person")
    assert watcher["controlTitle"].text() == "You have control"
    watcher.click(640, 360, Button.RightButton)
    await until(lambda: desk.relayed)
    assert [near(each, 640, 360) for each in desk.relayed] == [True]
    assert desk.sent == [TakeControl("s1")]
    assert "not have arrived" not in watcher.problem


async def test_input_reaches_a_slow_computer_in_order_and_before_the_hand_back(in_control, desk):
    desk.relay_open.clear()
    in_control.click(400, 400)
    in_control.type("Hunter 2!")
    for keys in ("Tab", "Shift+Backtab", "Ctrl+N", "Ctrl+T", "Escape"):
        in_control.press(keys)
    in_control.click(900, 100)
    in_control["handBack"].click()
    assert "The agent will see whatever is on the screen" in in_control["controlHint"].text()
    in_control.type("Signed in")
    in_control.press("Return")
    await let_pass(0.05)
    assert desk.session.control == "person"

    desk.relay_open.set()
    await until(lambda: desk.session.control == "agent")
    first, *keys, last = desk.relayed
    assert near(first, 400, 400) and near(last, 900, 100)
    chords = [("tab",), ("shift", "tab"), ("ctrl", "n"), ("ctrl", "t"), ("escape",)]
    assert keys == [Type("Hunter 2!"), *map(Keypress, chords)]
    assert desk.sent[-1] == ReturnControl("s1", "Signed in")
    assert in_control.fired == [] and not in_control["controlBanner"].isVisible()


async def test_double_click_drag_wheel_hover_and_composed_text(in_control, desk):
    handle, at = in_control.handle, in_control.at
    QTest.mouseDClick(handle, Button.LeftButton, Held.NoModifier, at(100, 100))
    QTest.mousePress(handle, Button.LeftButton, Held.NoModifier, at(200, 300))
    QTest.mouseRelease(handle, Button.LeftButton, Held.NoModifier, at(1290, 500))
    for _ in range(3):
        QTest.wheelEvent(handle, QPointF(at(640, 360)), QPoint(0, -40))
    composed = QInputMethodEvent()
    composed.setCommitString("é日本")
    QApplication.sendEvent(in_control["screen"], composed)
    QTest.mouseMove(handle, at(50, 60))
    await until(lambda: desk.relayed and isinstance(desk.relayed[-1], Move))
    double, drag, scroll, text, move = desk.relayed
    assert isinstance(double, DoubleClick) and near(double, 100, 100)
    assert isinstance(drag, Drag) and near(drag.path[0], 200, 300) and drag.path[1].x == 1279
    assert isinstance(scroll, Scroll) and (scroll.scroll_x, scroll.scroll_y) == (0, 100)
    assert text == Type("é日本") and near(move, 50, 60)


async def test_a_click_with_a_key_held_is_refused_rather_than_sent_plain(in_control, desk):
    in_control.click(10, 10, held=Held.ControlModifier)
    assert "keys cannot be held" in in_control.problem
    in_control.type("x")
    await until(lambda: desk.relayed)
    assert not any(isinstance(each, Click) for each in desk.relayed)


async def test_ctrl_full_stop_pauses_all_and_gives_the_keyboard_back(in_control, desk):
    in_control.type("a")
    in_control.press("Ctrl+.")
    assert in_control.fired == ["pause"] and not in_control.live.typing_in_control
    in_control.press("Ctrl+N")
    assert in_control.fired == ["pause", "new"]
    await until(lambda: desk.relayed == [Type("a")])


async def test_ctrl_t_hands_back_until_typing_begins_and_escape_keeps_control(in_control, desk):
    in_control.press("Ctrl+T")
    assert in_control["handBackStrip"].isVisible()
    in_control.press("Escape")
    assert in_control.live.typing_in_control and not in_control["handBackStrip"].isVisible()
    in_control.press("Ctrl+T")
    in_control.press("Ctrl+T")
    await until(lambda: desk.sent[-1] == ReturnControl("s1"))
    assert desk.relayed == []


@pytest.mark.parametrize("flagged", [True, False])
async def test_a_held_ctrl_t_does_not_hand_control_straight_back(in_control, desk, flagged):
    def repeat(widget):
        for kind in (QEvent.Type.KeyRelease, QEvent.Type.KeyPress):
            event = QKeyEvent(kind, Qt.Key.Key_T, Held.ControlModifier, "", flagged)
            event.setTimestamp(1234)
            QApplication.sendEvent(widget, event)

    repeat(in_control["screen"])
    assert not in_control["handBackStrip"].isVisible()
    in_control["handBack"].click()
    repeat(in_control["handBackNote"])
    await let_pass(0.05)
    assert desk.sent == [TakeControl("s1")] and desk.relayed == []


async def test_keys_behind_a_lost_click_are_dropped(in_control, desk):
    desk.relay_error = OutcomeUnknown("The computer did not answer.")
    in_control.click(10, 10)
    in_control.type("password")
    await until(lambda: "may not have arrived" in in_control.problem)
    desk.relay_error = None
    in_control.type("z")
    await until(lambda: desk.relayed)
    assert desk.relayed == [Type("z")]


async def test_typing_that_outlasts_control_lands_in_no_text_box(in_control, desk):
    desk.change(control="paused")
    in_control.type("rest of a password")
    await let_pass(0.05)
    assert in_control.box.text() == "" and desk.relayed == []


@pytest.mark.parametrize("how", ["other session", "hidden", "no screenshots"])
async def test_losing_sight_of_the_screen_leaves_the_agent_paused(in_control, desk, how):
    if how == "other session":
        desk.listener = lambda _: None
        in_control.live.show_session(Snapshot(ready("s2")))
    elif how == "hidden":
        in_control.live.hide()
    else:
        desk.screenshot = Unavailable("The service cannot be reached.")
    await until(lambda: desk.session.control == "paused")
    assert desk.sent == [TakeControl("s1"), LoseControl("s1")]
    assert not in_control.live.typing_in_control


async def test_leaving_before_control_arrives_lets_go_of_it(watcher, desk):
    await watcher.open()
    desk.listener = lambda _: None
    watcher.live.toggle_control()
    watcher.live.show_session(None)
    await until(lambda: desk.sent == [TakeControl("s1"), LoseControl("s1")])


async def test_a_broken_screenshot_is_named_and_the_old_one_shows_its_age(watcher, desk):
    await watcher.open()
    desk.screenshot = b"not a picture"
    await until(lambda: "broken screenshot" in watcher.problem and watcher.caption.endswith("s old"))


@pytest.mark.parametrize("change", [{"control": "person"}, {"proposal_state": "running"}])
async def test_a_still_screen_is_left_alone_until_it_could_change(watcher, desk, monkeypatch, change):
    monkeypatch.setattr("handrail.ui.viewer.stage.doze_after", lambda _: 600)
    monkeypatch.setattr("handrail.ui.viewer.stage.rest_after", lambda *_, **__: 0.01)
    desk.session = ready(observed=FRAME)
    await watcher.open()
    await until(lambda: watcher.problem)  # that it has no video
    await let_pass(0.2)
    taken = len(desk.screenshots)
    await let_pass(0.2)
    assert len(desk.screenshots) == taken
    desk.change(**change)
    desk.change(proposal_state="none")
    await until(lambda: len(desk.screenshots) > taken)


async def test_the_empty_states_say_why(watcher, desk):
    assert "Select a session" in watcher["noScreen"].text()
    watcher.live.show_session(Snapshot(ready(lease_state="checking out"), "Waiting for a free Cloud PC"))
    assert watcher["noScreen"].text() == "Waiting for a free Cloud PC"
    desk.change(lease_state="released")
    assert "given back" in watcher["noScreen"].text()


@given(st.floats(0, 60))
def test_watching_leaves_an_agent_four_fifths_of_the_computer(took):
    assert took / (took + rest_after(took, in_control=False)) <= 0.2 + 1e-9


@pytest.mark.parametrize(
    ("key", "held", "text", "action"),
    [
        (Qt.Key.Key_At, Held.ControlModifier | Held.AltModifier, "@", Type("@")),
        (Qt.Key.Key_E, Held.AltModifier, "€", Type("€")),
        (Qt.Key.Key_F, Held.AltModifier, "f", Keypress(("alt", "f"))),
        (Qt.Key.Key_A, Held.ControlModifier, "\x01", Keypress(("ctrl", "a"))),
        (Qt.Key.Key_5, Held.KeypadModifier, "5", Type("5")),
        (Qt.Key.Key_F12, Held.NoModifier, "", Keypress(("f12",))),
        (Qt.Key.Key_Shift, Held.ShiftModifier, "", None),
        (Qt.Key.Key_Dead_Acute, Held.NoModifier, "", None),
    ],
)
def test_keys_of_other_layouts(key, held, text, action):
    assert key_action(QKeyEvent(QEvent.Type.KeyPress, key, held, text)) == action


@given(st.sampled_from(Qt.Key), st.sampled_from([Held.NoModifier, Held.ControlModifier, Held.MetaModifier]))
def test_every_relayed_key_has_a_name_that_computers_know(key, held):
    if action := key_action(QKeyEvent(QEvent.Type.KeyPress, key, held, "")):
        assert tuple(map(key_name, action.keys)) == action.keys
