"""Steps in the real window: beside the bare loop, among many sessions, and late in a long one."""

from bisect import bisect
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tests.benchmarks.figures import table
from tests.benchmarks.figures.running import in_world


def own_times(seen):
    """Each step's time less the reviewer's. The first, which loads libraries, is left out."""
    times = []
    for replied, asked in pairwise(seen["model"]):
        shown, approved = (
            seen[kind][bisect(seen[kind], replied) : bisect(seen[kind], asked)]
            for kind in ("shown", "approved")
        )
        times.append(asked - replied - (sum(approved) - sum(shown)))
    return times[1:]


def to_input(seen):
    """From the last approval before each input to its arrival at the computer."""
    return [sent - seen["approved"][bisect(seen["approved"], sent) - 1] for sent in seen["input"][1:]]


def steps(scene):
    sizes = ((1280, 720), (1440, 900), (1920, 1080), (3840, 2160))
    for what, each, most in (
        *(("{}×{}".format(*size), replace(scene, size=size), 0.4) for size in sizes),
        ("1440×900, still screen", replace(scene, screen="still"), None),
        ("1440×900, busy screen", replace(scene, screen="busy"), None),
        ("1440×900, computer 80 ms away", replace(scene, delay=0.08), None),
    ):
        # A busy screen is learnt while the reviewer reads, so they get time to.
        seen = in_world("shift", each, 1, 13, 1.5 if each.screen == "busy" else 0.5)
        bare = np.diff(in_world("baseline", each, 8)["model"])[1:]
        table.compared(f"A step, {what}, beside the bare loop", own_times(seen), bare, most)
        table.timed("Of that, approval to input", to_input(seen), None if each.delay else 0.05)


def sessions(scene):
    for count in (10, 20, 100):
        seen = in_world("shift", scene, count, 1 if count == 20 else 40, 0.5)
        first, last = seen["with_sessions"]
        if count == 20:
            table.amount("Memory with one session, watched", first, " MB")
            table.amount("Processor with 20 sessions waiting, one watched", seen["waiting_cpu"] * 100, "%", 1)
            continue
        table.timed(f"{count} sessions: approval to input", to_input(seen), 0.05)
        table.amount(f"{count} sessions: stall, p99", np.percentile(seen["stalls"], 99) * 1000, " ms", 50)
        table.amount(f"{count} sessions: memory for each further one", (last - first) / (count - 1), " MB", 5)


def long(scene):
    seen = in_world("shift", scene, 1, 1000, 0)
    own = own_times(seen)
    table.compared("Around step 1,000, beside step 10", own[-20:], own[:20], 1.2)
    for step, megabytes in zip(("100", "1,000"), seen["memory"], strict=True):
        table.amount(f"Memory at step {step}", megabytes, " MB")
