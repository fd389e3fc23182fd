"""Edits and batches."""

from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from handrail.domain import limits
from handrail.domain.actions import Click, Drag, Keypress, Screenshot, Type
from handrail.domain.proposal import Approval
from handrail.domain.screen import Point
from tests.support.proposals import CLICK, HIGH, SAFE

LEFT = Qt.MouseButton.LeftButton
ENTER = Keypress(("enter",))
BATCH = (CLICK, Type("42"), ENTER)


def drag(view, start, end):
    QTest.mousePress(view, LEFT, pos=view.to_widget(*start).toPoint())
    QTest.mouseMove(view, view.to_widget(*end).toPoint())
    QTest.mouseRelease(view, LEFT, pos=view.to_widget(*end).toPoint())


async def approved(review, keys="Ctrl+Return"):
    review.wait()
    await review.approve(keys)
    return (await review.decision()).actions


async def test_a_dragged_mark_moves_the_click_and_its_target_becomes_unknown(review):
    await review.show((CLICK, SAFE), (Type("42"), SAFE))
    review.press("Ctrl+E")
    await review.settle()
    drag(review["frame"], (640, 360), (200, 500))
    assert "Pay $4,200" not in review.all_text()
    assert "unknown" in review.text("place1") and "unknown" in review.text("place2")
    assert not review["approve"].isEnabled()
    click, _ = await approved(review)
    assert abs(click.x - 200) <= 3 and abs(click.y - 500) <= 3


async def test_a_mark_can_be_dragged_by_its_number(review):
    await review.show()
    review.press("Ctrl+E")
    await review.settle()
    number = review["frame"].to_frame(review["frame"].badge_corners()[0] + QPointF(11, 11))
    drag(review["frame"], number.toTuple(), (number.x(), number.y() + 100))
    (click,) = await approved(review)
    assert abs(click.x - 640) <= 3 and abs(click.y - 460) <= 3


async def test_marks_stay_put_outside_edit_mode(review):
    await review.show()
    drag(review["frame"], (640, 360), (200, 500))
    review.press("Left")
    assert await approved(review) == (CLICK,)


async def test_the_keyboard_nudges_each_point_and_stays_on_the_screen(review):
    await review.show(Click(3, 50), Drag((Point(10, 10), Point(1275, 20))))
    for keys in ("Ctrl+E", "Left", "Shift+Down", "N", "N", "Right"):
        review.press(keys)
    assert await approved(review) == (Click(0, 51), Drag((Point(10, 10), Point(1279, 20))))


async def test_an_edited_high_risk_still_takes_two_presses(review):
    await review.show((CLICK, HIGH))
    review.press("Ctrl+E")
    review.press("Down")
    review.wait()
    review.press("Ctrl+Return")
    assert await review.sent() == []


async def test_changed_text_keeps_the_characters_that_were_not_touched(review):
    await review.show(Type("a\xa0b\nc"))
    review.press("Ctrl+E")
    review.type("X")
    review.present(replace(review.session, seq=9))
    assert await approved(review) == (Type("a\xa0b\ncX"),)


async def test_opening_the_editor_changes_nothing(review):
    await review.show(Type("a\r\nb\u2029"))
    review.press("Ctrl+E")
    await review.settle()
    assert await approved(review) == (Type("a\r\nb\u2029"),)


async def test_text_past_the_limit_cannot_be_approved(review):
    await review.show(Type("a"))
    review.press("Ctrl+E")
    review["editor1"].insertPlainText(("b" * 999 + "\n") * (limits.TEXT_CHARACTERS // 1000))
    review.wait()
    assert "at most 100,000" in review.text("status") and not review["approve"].isEnabled()


async def test_a_dropped_action_is_none(review):
    await review.show(*BATCH)
    review.press("Ctrl+E")
    QTest.keyClick(review["keep2"], Qt.Key.Key_Space)
    assert "Dropped" in review.text("place2")
    assert await approved(review) == (CLICK, None, ENTER)


async def test_dropping_everything_approves_nothing_and_can_be_undone(review):
    await review.show(*BATCH)
    review.press("Ctrl+E")
    for number in (1, 2, 3):
        QTest.keyClick(review[f"keep{number}"], Qt.Key.Key_Space)
    review.wait()
    assert not review["approve"].isEnabled() and not review["step"].isEnabled()
    review.click("undo")
    assert await approved(review) == BATCH


async def test_only_the_first_few(review):
    await review.show(*BATCH)
    review["count"].setFocus()
    review.press("Down")
    assert review.text("approve").startswith("Approve 2 of 3")
    assert await approved(review) == (*BATCH[:2], None)


async def test_one_step_leaves_the_rest_to_be_asked_again(review):
    await review.show(CLICK, (ENTER, HIGH))
    review.press("Ctrl+Shift+Return")
    assert await review.decision() == Approval((CLICK,))


async def test_it_says_which_actions_land_on_unseen_screens(review):
    await review.show(Screenshot(), *BATCH)
    assert review.text("unseen").startswith("From action 3 on")
    await review.show(CLICK, Screenshot())
    assert not review.shows("unseen")


async def test_a_high_risk_deep_in_the_longest_batch_is_named_at_the_top(review):
    await review.show(*[CLICK] * 99, (CLICK, HIGH))
    assert review.text("risks") == "⚠ High risk in action 100"
    assert await approved(review) == (CLICK,) * 100


async def test_tab_goes_through_the_actions_before_the_buttons(review):
    await review.show(*BATCH)
    review.press("Ctrl+E")
    stops = []
    while "deny" not in stops:
        review.press("Tab")
        stops.append(review.dialog.focusWidget().objectName())
    assert stops == ["actions", "keep1", "keep2", "editor2", "keep3", "count", "deny"]


async def test_edit_is_off_when_there_is_nothing_to_change(review):
    await review.show(Screenshot())
    review.press("Ctrl+E")
    assert not review["edit"].isEnabled() and review.text("edit").startswith("Edit")
