import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.domain.screen import Box, Element, Point
from handrail.review.changes import Motion, compare
from handrail.review.settling import Settling
from tests.support import planting
from tests.support.planting import INKS, drawn, labelled, spinning, times_asked_again, watched
from tests.support.trees import browser

POINT = Point(120, 310)
WHITE = np.full((600, 900, 3), 255, np.uint8)


def write_lines(draw):
    for y in range(10, 590, 22):
        draw.text((10, y), f"Row {y} of the ledger, paid in full. " * 6, "#333333", planting.font(13))


PAGE = labelled(drawn(WHITE, write_lines), 100, 300, "Open invoice", ink=INKS[2])
NEXT = np.ascontiguousarray(PAGE[::-1])


def changes(shown, now, motion=None, attempt=0, tree=None):
    return compare(shown, now, motion=motion or Motion(), points=[POINT], attempt=attempt, tree=tree)


@pytest.mark.parametrize("plant", [*planting.MATTER, *planting.HARMLESS])
def test_planted_changes(plant):
    for seed in range(3):
        asked = times_asked_again(plant(PAGE, POINT, random.Random(seed)), POINT, most=1)
        assert asked == (plant in planting.MATTER), seed


@given(st.integers(5, 780), st.integers(40, 560), st.integers(9, 22), st.permutations("0123456789"))
def test_any_changed_digit_is_outlined(x, y, size, digits):
    before, after = (labelled(WHITE, x, y, f"$4{digit}0", size) for digit in digits[:2])
    (box,) = changes(before, after)
    assert x < box.x and box.width <= size and y <= box.y and box.height <= size


def test_a_resized_screen_has_changed():
    assert changes(PAGE, PAGE[:500]) == (Box(0, 0, 900, 500),)


def test_a_fading_scroll_bar_is_harmless_but_a_struck_out_price_is_not():
    price = labelled(WHITE, 400, 200, "Total $1,240.00")
    assert not changes(price, drawn(price, lambda draw: draw.rectangle((890, 100, 894, 300), "gray")))
    assert changes(price, drawn(price, lambda draw: draw.line((400, 209, 500, 209), "black")))


def test_an_amount_that_changes_on_each_re_ask_is_not_learnt_as_motion():
    motion = Motion()
    for attempt in range(7):
        before, after = (labelled(PAGE, 100, 300, f"Pay ${attempt + n}") for n in (0, 1))
        watched(lambda seconds, before=before, after=after: before if seconds < 1 else after, motion)
        assert changes(before, after, motion, attempt)


def test_a_busy_screen_traps_nobody():
    def ticker(seconds):
        return labelled(PAGE, 600, 100, f"Price {int(seconds / 2.9) * 37}")

    def scattered(seconds):
        return labelled(PAGE, 400 + int(seconds / 3) * 40, 60 + int(seconds / 3) * 50, "New")

    def noise(seconds):
        return np.random.default_rng(int(seconds * 100)).integers(0, 255, PAGE.shape, np.uint8)

    assert 1 <= times_asked_again(ticker, POINT) <= 3
    assert times_asked_again(scattered, POINT) == 3
    assert times_asked_again(noise, POINT) == 0


def test_a_countdown_is_harmless_but_a_moved_appointment_is_not():
    tree = browser(Element("Text", "10:35", Box(600, 200, 60, 20)))

    def ticking(seconds):
        return labelled(PAGE, 600, 200, f"10:{38 + int(seconds)}")

    assert not changes(ticking(0), ticking(3), watched(ticking), tree=tree)
    assert changes(ticking(0), ticking(3), watched(lambda _: ticking(0)), tree=tree)


def test_a_total_in_the_windows_corner_is_not_taken_for_the_clock():
    screens = planting.clock(PAGE, POINT, random.Random(0))
    assert changes(screens(0), screens(3), tree=browser())


def test_motion_keeps_no_frames():
    motion = watched(planting.video(PAGE, POINT, random.Random(0)))
    assert len(pickle.dumps(motion)) < 5000


def settle(screens, motion=None, poll=0.02, before=PAGE):
    """When the screen is taken to have settled, and on which frame."""
    settling = Settling(before, 0, [POINT], motion or Motion())
    for count in range(1000):
        frame = screens(now := count * poll)
        if settling.add(frame, now):
            return pytest.approx(now, abs=0.021), frame
    raise AssertionError("It never settled.")


def paints(*timed, before=PAGE):
    return lambda now: [before, *(frame for at, frame in timed if at <= now)][-1]


def test_a_prompt_screen_settles_soon_after_its_paint_and_a_still_one_after_the_reaction_time():
    assert settle(paints((0.01, NEXT)))[0] == 0.13
    assert settle(paints())[0] == 0.41


@given(st.floats(0, 0.399), st.lists(st.floats(0.001, 0.099), max_size=5), st.sampled_from([0.02, 0.05, 0.3]))
def test_a_screen_is_never_taken_stale_or_between_paints(delay, gaps, poll):
    times = np.cumsum([delay, *gaps])
    timed = [(at, labelled(NEXT, 400, 100, f"Loaded {n}")) for n, at in enumerate(times)]
    assert settle(paints(*timed), poll=poll)[1] is timed[-1][1]


@pytest.mark.parametrize(
    "look",
    [
        labelled(PAGE, 100, 300, "Open invoice", ink=("#123f90", "white")),
        drawn(PAGE, lambda draw: draw.rectangle((92, 293, 234, 324), None, "black", 2)),
        drawn(PAGE, lambda draw: draw.line((100, 317, 190, 317), "white")),
        drawn(PAGE, lambda draw: draw.line((200, 302, 200, 318), "white")),
        planting.with_pointer(PAGE, POINT.x, POINT.y),
    ],
    ids=["pressed", "focus ring", "underline", "caret", "pointer"],
)
def test_a_look_is_not_the_reaction(look):
    assert settle(paints((0, look), (0.38, NEXT)))[1] is NEXT


def test_new_words_under_the_pointer_are_the_reaction():
    assert settle(paints((0.01, labelled(PAGE, 100, 300, "Close the bill", ink=INKS[2]))))[0] == 0.13


def test_a_running_animation_is_neither_the_reaction_nor_a_reason_to_wait():
    page = labelled(PAGE, 600, 100, "", 60)
    pages = paints((0.3, labelled(page, 300, 400, "Saved")), before=page)
    motion = watched(lambda now: spinning(page, 610, 110, 32, now))
    when, _ = settle(lambda now: spinning(pages(now), 610, 110, 32, now), motion, before=page)
    assert when == 0.41


@pytest.mark.parametrize("window", [(0, 70, 900, 600), (0, 130, 600, 520)], ids=["full screen", "window"])
def test_a_blank_page_is_waited_out(window):
    blank = drawn(PAGE, lambda draw: draw.rectangle(window, "white"))
    assert settle(paints((0.01, blank), (1.5, NEXT)))[1] is NEXT
    assert settle(paints((0.01, blank)))[0] == 3


def test_a_screen_that_never_settles_is_sent_after_three_seconds():
    assert settle(lambda now: labelled(PAGE, 400, 100, f"{now:.2f}"))[0] == 3
