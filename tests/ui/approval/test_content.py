"""The dialog shows exactly what will run."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtWidgets import QWidget

from handrail.domain import actions as a
from handrail.domain.assessment import Assessment, Place, TypedValue
from handrail.domain.proposal import Change, SafetyCheck
from handrail.domain.screen import Box, Frame, Point
from handrail.domain.wording import MASK
from handrail.ui.approval.action_row import ActionRow
from handrail.ui.approval.frame_view import FrameView
from handrail.ui.approval.text import exact, mask
from tests.support.dialog import until
from tests.support.proposals import CLICK, FRAME, HIGH, SAFE, plain_png

SECRET = Assessment("high", ("It types a password",), secret=True)
EVERY_KIND = (
    a.Click(100, 100, "right"),
    a.DoubleClick(300, 100),
    a.Move(500, 100),
    a.Drag((Point(100, 400), Point(400, 500))),
    a.Scroll(900, 300, 0, 200),
    a.Scroll(0, 719, 0, 0),
    a.Keypress(("ctrl", "a")),
    a.Type(""),
    a.Wait(),
    a.Screenshot(),
    a.CallFunction("list_windows", "{}"),
)


def marked_near(view, x, y, reach=9):
    picture, centre = view.grab().toImage(), view.to_widget(x, y).toPoint()
    around = range(-reach, reach + 1)
    return any(
        picture.pixelColor(centre.x() + i, centre.y() + j).saturation() > 150 for i in around for j in around
    )


async def test_it_names_the_action_target_place_computer_and_risk(review):
    await review.show((CLICK, HIGH), task="Pay [*] invoice\n42")
    assert review.dialog.windowHandle().title() == "Review step 4 · Pay [*] invoice 42"
    assert review.text("sentence1") == "Click button “Pay $4,200”"
    assert review.text("place1") == "in Edge, pay.contoso.example"
    assert review.text("warning1") == "⚠ High risk: It makes a payment."
    assert review.text("computer") == "Local computer"


async def test_what_is_unknown_is_called_unknown(review):
    await review.show(CLICK, place=Place())
    assert review.text("place1") == "Target unknown · in an unknown app"


async def test_the_target_is_outlined_where_it_is(review):
    await review.show((CLICK, SAFE))
    for view in (review["frame"], review["crop1"]):
        assert marked_near(view, 580, 340) and marked_near(view, 700, 380)
        assert not marked_near(view, 640, 360, reach=5), "the target's label must stay readable"
    assert not marked_near(review["frame"], 900, 200)
    assert review["crop1"].region().width() < review["crop1"].width()


async def test_every_kind_of_action_is_listed_and_drawn(review):
    await review.show(*EVERY_KIND)
    assert all(review.text(f"sentence{n}") for n in range(1, len(EVERY_KIND) + 1))
    spots = [point for action in EVERY_KIND[:5] for point in a.points(action)]
    assert all(marked_near(review["frame"], spot.x, spot.y) for spot in spots)


async def test_the_frame_zooms_by_keyboard(review):
    await review.show()
    review.press("Z")
    region = review["frame"].region()
    assert region.width() < 1280 and region.contains(640, 360)
    review.press("Right")
    assert review["frame"].region().x() > region.x()
    review.press("Z")
    assert review["frame"].region().width() == 1280


async def test_typed_text_shows_what_is_invisible(review):
    await review.show(a.Type("  a b\u200b\t😀 \n c\xa0 "))
    assert review.text("text1") == "␣␣a b⟨U+200B⟩⇥😀␣⏎\n␣c⟨U+00A0⟩␣"


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(" \n")))
def test_no_line_of_exact_text_hides_anything(text):
    for line in exact(text).split("\n"):
        assert line.removesuffix("⏎") == line.removesuffix("⏎").strip()
        assert not set(line) & set("\t\r\u200b\u202e\u2028\xa0")


async def test_a_batch_repeats_only_the_text_that_its_sentence_cannot_show(review):
    await review.show(a.Type("42"), a.Type("42 "), a.Type("4" * 61), (a.Type("42x"), SECRET))
    assert [review.shows(f"text{number}") for number in (1, 2, 3, 4)] == [False, True, True, True]


async def test_long_text_is_whole_or_says_that_it_is_cut(review):
    await review.show(a.Type("שלום abc." * 555))
    assert review.text("text1") == "שלום abc." * 555
    await review.show(a.Type("word." * 4000 + "END"))
    assert "20,003 characters · only the first" in review.text("length1")
    review.click("more1")
    assert review.text("text1").endswith("END")


async def test_a_secret_is_masked_everywhere_until_revealed(review):
    task = "Sign in with hunter22"
    await review.show((a.Type("hunter22\n"), SECRET), a.Type("hunter22"), task=task, says="I type hunter22.")
    review.press("Ctrl+E")
    spoken = [each.accessibleName() for each in review.dialog.findChildren(QWidget)]
    assert "hunter22" not in review.all_text() + "".join(spoken)
    review.press("Ctrl+S")
    assert (review.text("text1"), review.text("says")) == ("hunter22⏎\n", "I type hunter22.")
    assert "hunter22" not in review.dialog.windowTitle()
    await review.show(task=task)
    assert "hunter22" not in review.all_text()


def test_a_card_number_is_masked_however_it_is_grouped():
    assert mask("Use 4111-1111 1111 1111.", ["4111111111111111"]) == f"Use {MASK}."


async def test_a_function_shows_every_argument(review):
    arguments = {"command": "dir\ntimeout: 1", "timeout": 30, "env": {"A": "é"}}
    await review.show(a.CallFunction("run", json.dumps(arguments)))
    assert review.text("text1") == 'command: “dir\n    timeout: 1”\ntimeout: 30\nenv: {"A": "é"}'


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        ({"user": "finance", "password": "hunter22"}, f"user: “finance”\npassword: “{MASK}”"),
        ({"login": {"password": 'hunter"22'}}, MASK),
    ],
)
async def test_a_function_keeps_its_secret_arguments_masked(review, arguments, shown):
    await review.show((a.CallFunction("sign_in", json.dumps(arguments)), SECRET))
    assert review.text("text1") == shown


async def test_a_high_risk_lists_the_values_typed_and_marks_the_unseen(review):
    await review.show(
        (CLICK, HIGH), typed=(TypedValue("Amount", "4,200", False), TypedValue("To", "Contoso", True))
    )
    assert review.text("typed") == "⚠ Not seen · Amount: 4,200\nTo: Contoso"


async def test_a_changed_screen_is_shown_before_and_after(review):
    change = Change(Frame("gray", FRAME.size), (Box(100, 100, 32, 16), Box(900, 600, 16, 16)))
    await review.show(why_again="The screen changed.", change=change)
    await until(lambda: not review["before"].image.isNull())
    assert "The screen changed." in review.text("whyAgain")
    assert [review[side].image.pixelColor(0, 0) for side in ("before", "now")] == [
        QColor("gray"),
        QColor("white"),
    ]
    review.click("nextChange")
    assert review["now"].region().width() < 400
    assert all(marked_near(review[view], 100, 100) for view in ("frame", "before", "now"))


async def test_a_wrapped_safety_message_is_not_cut_off(review):
    await review.show(checks=(SafetyCheck("a", None, "This page may be trying to mislead the agent. " * 3),))
    await until(lambda: review["checkMessage1"].verticalScrollBar().maximum() == 0, seconds=5)
    await until(lambda: review["checks"].verticalScrollBar().maximum() == 0, seconds=5)


async def test_the_fullest_proposal_fits_a_small_screen_and_every_control_has_a_name(review):
    await review.show(
        (CLICK, HIGH),
        (a.Type("W" * 500), SECRET),
        *EVERY_KIND,
        task="W" * 900,
        says="W" * 900,
        checks=(SafetyCheck("a", "W" * 900, "W" * 900),) * 3,
        why_again="The screen changed.",
        change=Change(FRAME, (Box(0, 0, 9, 9),) * 2),
    )
    review.press("Ctrl+E")
    review.press("Down")
    await review.settle()
    least = review.dialog.minimumSizeHint()
    assert least.width() <= 1220 and least.height() <= 660
    reached = set()
    for _ in range(60):
        review.press("Tab")
        reached.add(review.dialog.focusWidget())
    assert {"deny", "edit", "takeControl", "check3", "keep13", "reveal2", "count"} <= {
        w.objectName() for w in reached
    }
    for widget in reached:
        assert QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name), widget


async def test_a_frame_view_ends_on_the_newest_picture(qtbot):
    view = FrameView()
    qtbot.addWidget(view)
    for colour in ("red", "green", "blue"):
        view.set_png(plain_png(colour))
    await until(
        lambda: not view.image.isNull() and view.image.pixelColor(0, 0) == QColor(Qt.GlobalColor.blue)
    )


async def test_the_earlier_screen_can_be_seen_large_but_not_approved(review):
    change = Change(Frame("gray", FRAME.size), (Box(100, 100, 32, 16), Box(900, 600, 16, 16)))
    await review.show(change=change)
    await until(lambda: not review["before"].image.isNull())
    review.click("nextChange")
    assert review["frame"].region().contains(100, 100) and not review["frame"].region().contains(900, 600)
    review.press("Ctrl+B")
    review.wait(5)
    review.press("Ctrl+Return")
    assert review["frame"].image.pixelColor(0, 0) == QColor("gray")
    assert "earlier screen" in review.text("status")
    review.click("flip")
    review.press("Ctrl+Return")
    assert review["frame"].image.pixelColor(0, 0) == QColor("white")
    assert await review.sent() == []
    await review.show()
    review.press("Ctrl+B")  # this one has no earlier screen
    assert review["approve"].isEnabled()


async def test_a_step_of_another_session_is_pointed_out(review):
    titles = []
    for session in ("s1", "s1", "s2", "s2"):
        await review.appear(session=session)
        titles.append(review.text("taskTitle"))
    assert titles == ["Task", "Task", "Another task", "Task"]


async def test_a_long_batch_numbers_its_first_marks_its_risks_and_the_one_pointed_at(review):
    await review.show(*[CLICK] * 19, (CLICK, HIGH))
    before = review["frame"].badge_corners()
    assert list(before) == [*range(12), 19]
    review["action15"].pointed_at.emit(14)
    after = review["frame"].badge_corners()
    assert after.pop(14) and after == before
    review["actions"].verticalScrollBar().setValue(200)
    assert review["frame"].singled_out is None


async def test_the_rows_of_a_long_batch_do_not_outlive_it(review):
    await review.show(*[CLICK] * 25)
    await review.show()
    assert not review.shows("action2")
    await until(lambda: len(review.dialog.findChildren(ActionRow)) == 1)
