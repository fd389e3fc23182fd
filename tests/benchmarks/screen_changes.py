"""How many planted changes the screen check catches, how often it is a false alarm, and how long it takes.

    python -m tests.benchmarks.screen_changes FOLDER [--rounds N] [--seed N]

The folder holds screenshots and a steps.jsonl that gives each one's `image` and `actions`.
"""

import argparse
import json
import random
import statistics
import time
from pathlib import Path

import numpy as np
from PIL import Image

from handrail.domain.pixels import decode
from handrail.domain.screen import Point
from handrail.review.changes import Motion, compare
from handrail.review.settling import Settling
from tests.support import planting


def load(folder):
    for line in (folder / "steps.jsonl").read_text(encoding="utf-8").splitlines():
        step = json.loads(line)
        screen = decode((folder / step["image"]).read_bytes()).pixels
        action = step["actions"][0]
        height, width, _ = screen.shape
        # Far enough from the edges for an amount to be planted there.
        x, y = action.get("x", width // 2), action.get("y", height // 2)
        yield screen, Point(min(max(x, 40), width - 100), min(max(y, 12), height - 24))


def milliseconds(work):
    times = []
    for _ in range(30):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def print_times(screen):
    screen = np.asarray(Image.fromarray(screen).resize((1440, 900)))
    motion = planting.watched(planting.spinner(screen, None, random.Random(0)))
    print(f"\n{'Median ms at 1440x900':24}{'compare':>9}{'motion':>9}{'settling':>9}")
    for title, now in (
        ("no change", screen.copy()),
        ("one amount", planting.labelled(screen, 300, 300, "$4,200")),
        ("the whole screen", ~screen),
    ):
        works = (
            lambda now=now: compare(screen, now, motion=motion, points=[Point(9, 9)], attempt=0),
            lambda now=now: Motion().add(screen, now),
            lambda now=now: Settling(screen, 0, [Point(9, 9)], motion).add(now, 0.02),
        )
        print(f"{title:24}" + "".join(f"{milliseconds(work):9.1f}" for work in works))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    steps, rng = list(load(options.folder)), random.Random(options.seed)
    for title, planters, most in (("Caught", planting.MATTER, 1), ("False alarms", planting.HARMLESS, 8)):
        print(f"\n{title:24}{'of':>9}{'alarms':>9}" + (f"{'most re-asks':>14}" if most > 1 else ""))
        every = []
        for plant in planters:
            asked = [
                planting.times_asked_again(plant(screen, point, rng), point, rng.uniform(2.7, 6), most)
                for screen, point in steps * options.rounds
            ]
            every += asked
            longest = f"{max(asked):14}" if most > 1 else ""
            print(f"{plant.__name__.replace('_', ' '):24}{len(asked):9}{np.count_nonzero(asked):9}{longest}")
        print(f"{'all':24}{len(every):9}{np.count_nonzero(every) / len(every):9.1%}")
    print_times(steps[0][0])


if __name__ == "__main__":
    main()
