"""Changes planted on a screenshot: some that must send a proposal back, and some that must not.

Each planter takes a screen, the action's point and a random generator, and gives a function from the
seconds since the proposal appeared to the screen at that time.
"""

import math
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from handrail.review.changes import MOTION_SAMPLES, Motion, compare

ARROW = [(0, 0), (0, 16), (4, 12), (7, 18), (9, 17), (7, 12), (11, 11)]
INKS = [("white", "black"), ("white", "#666666"), ("#1f5fd0", "white"), ("#202020", "#dddddd")]


@cache
def font(size):
    return ImageFont.load_default(size)


def drawn(screen, paint):
    image = Image.fromarray(screen)
    paint(ImageDraw.Draw(image))
    return np.asarray(image)


def labelled(screen, x, y, text, size=14, ink=INKS[0], width=130):
    def paint(draw):
        draw.rectangle((x - 4, y - 3, x + width, y + size + 6), ink[0])
        draw.text((x, y), text, ink[1], font(size))

    return drawn(screen, paint)


def anywhere(screen, rng, width=140, height=40):
    return rng.randrange(8, screen.shape[1] - width), rng.randrange(40, screen.shape[0] - height - 70)


def once(before, after, rng):
    """The change comes while motion is being sampled, or later."""
    moment = rng.choice((0.3, 1.1, 1.9, 2.6))
    return lambda seconds: before if seconds < moment else after


def two_amounts(rng):
    amount = f"${rng.randrange(1000, 9999):,}.{rng.randrange(10, 99)}"
    at = rng.choice([index for index, letter in enumerate(amount) if letter.isdigit()])
    return amount, amount[:at] + rng.choice("0123456789".replace(amount[at], "")) + amount[at + 1 :]


def digit(screen, point, rng, spot=None):
    x, y = spot or anywhere(screen, rng)
    size, ink = rng.randrange(11, 25), rng.choice(INKS)
    return once(*(labelled(screen, x, y, amount, size, ink) for amount in two_amounts(rng)), rng)


def digit_at_target(screen, point, rng):
    return digit(screen, point, rng, (point.x - 30, point.y - 8))


def digit_beside_caret(screen, point, rng):
    x, y = anywhere(screen, rng)
    amounts = digit(screen, point, rng, (x, y))
    return blinking(amounts, x + rng.randrange(50, 80), y, 18, 1, rng)


def digit_on_busy_screen(screen, point, rng):
    x, y = anywhere(screen, rng)
    amounts = digit(screen, point, rng, (x, y))
    far = (x + screen.shape[1] // 2) % (screen.shape[1] - 60)
    return lambda seconds: spinning(amounts(seconds), far, y, 32, seconds)


def fading_in(screen, point, rng):
    x, y = anywhere(screen, rng)
    before, after = (Image.fromarray(labelled(screen, x, y, amount)) for amount in two_amounts(rng))
    start = rng.uniform(0, 1.5)
    return lambda seconds: np.asarray(Image.blend(before, after, min(1, max(0, (seconds - start) / 0.6))))


def moved_button(screen, point, rng):
    x, y = anywhere(screen, rng, 200, 80)
    across, down = rng.choice(((4, 0), (0, 4), (40, 0), (0, 36), (12, 12)))
    return once(
        *(labelled(screen, x + n * across, y + n * down, "Pay now", 14, INKS[2]) for n in (0, 1)), rng
    )


def pop_up(screen, point, rng):
    width, height = rng.randrange(160, 500), rng.randrange(50, 300)
    x, y = anywhere(screen, rng, width, height)
    box = drawn(screen, lambda draw: draw.rectangle((x, y, x + width, y + height), "white", "gray"))
    return once(screen, labelled(box, x + 12, y + 12, "Are you sure?"), rng)


def other_window(screen, point, rng):
    height, width, _ = screen.shape
    covered = screen.copy()
    covered[height // 6 : -height // 6, width // 6 : -width // 6] = screen[::-1, ::-1][
        height // 6 : -height // 6, width // 6 : -width // 6
    ]
    return once(screen, labelled(covered, width // 6, height // 6, "Another app"), rng)


def blinking(screens, x, y, height, width, rng):
    phase = rng.random()

    def at(seconds):
        screen = screens(seconds)
        if int(seconds / 0.53 + 2 * phase) % 2:
            return screen
        screen = screen.copy()
        screen[y : y + height, x : x + width] = 0 if screen[y, x].mean() > 127 else 255
        return screen

    return at


def caret(screen, point, rng):
    x, y = anywhere(screen, rng)
    size = rng.randrange(12, 22)
    field = labelled(screen, x, y, "Harbour 48", size, rng.choice(INKS))
    end = x + round(font(size).getlength("Harbour 48"[: rng.randrange(11)]))
    return blinking(lambda _: field, end, y, size + 3, rng.choice((1, 2)), rng)


def clock(screen, point, rng):
    height, width, _ = screen.shape
    desktop = drawn(screen, lambda draw: draw.rectangle((0, height - 48, width, height), "#c8d4e6"))
    minute = rng.randrange(59)
    times = (f"10:{minute + n:02}" for n in (0, 1))
    return once(*(labelled(desktop, width - 90, height - 40, text, 12, width=50) for text in times), rng)


def with_pointer(screen, x, y, scale=1):
    outline = [(x + scale * across, y + scale * down) for across, down in ARROW]
    return drawn(screen, lambda draw: draw.polygon(outline, "white", "black"))


def pointer(screen, point, rng):
    scale = rng.choice((1, 1.25, 1.5))
    return once(*(with_pointer(screen, *anywhere(screen, rng), scale) for _ in range(2)), rng)


def spinning(screen, x, y, size, seconds):
    angle = seconds * 410
    return drawn(screen, lambda draw: draw.arc((x, y, x + size, y + size), angle, angle + 250, "#e0308a", 4))


def spinner(screen, point, rng):
    (x, y), size, phase = anywhere(screen, rng, 70, 70), rng.randrange(16, 64), rng.random()
    return lambda seconds: spinning(screen, x, y, size, seconds + phase)


def video(screen, point, rng, spot=None):
    """Another part of the screenshot, panning in a frame."""
    (x, y), (left, top) = spot or anywhere(screen, rng, 320, 180), anywhere(screen, rng, 420, 280)

    def at(seconds):
        across, down = left + int(50 + 49 * math.sin(seconds * 2.3)), top + int(seconds * 37) % 100
        playing = screen.copy()
        playing[y : y + 180, x : x + 320] = screen[down : down + 180, across : across + 320]
        return playing

    return at


def digit_over_video(screen, point, rng):
    x, y = anywhere(screen, rng, 320, 180)
    playing, amounts = video(screen, point, rng, (x, y)), once(*two_amounts(rng), rng)
    return lambda seconds: labelled(
        playing(seconds), x + 90, y + 70, f"Total {amounts(seconds)}", 14, width=150
    )


MATTER = (
    *(digit, digit_at_target, digit_beside_caret, digit_on_busy_screen, digit_over_video),
    *(fading_in, moved_button, pop_up, other_window),
)
HARMLESS = (caret, clock, pointer, spinner, video)


def watched(screens, motion=None, start=0, reading=2):
    """Samples the screen as the engine does while a proposal waits."""
    motion, earlier = motion or Motion(), screens(start)
    for sample in range(1, min(MOTION_SAMPLES, int(reading * 4)) + 1):
        later = screens(start + sample / 4)
        motion.add(earlier, later)
        earlier = later
    return motion


def times_asked_again(screens, point, reading=3.1, most=8):
    """How often a reviewer who approves after `reading` seconds gets the proposal back."""
    motion = Motion()
    for attempt in range(most):
        start = attempt * reading
        watched(screens, motion, start, reading)
        if not compare(
            screens(start), screens(start + reading), motion=motion, points=[point], attempt=attempt
        ):
            return attempt
    return most
