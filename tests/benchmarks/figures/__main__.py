"""Handrail beside a bare agent loop and a bare window, in one run.

python -m tests.benchmarks.figures FOLDER_OF_SCREENSHOTS [start] [steps] [sessions] [long]
"""

import json
import os
import subprocess
import sys
import tempfile
from bisect import bisect
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.benchmarks.figures import start_up
from tests.benchmarks.figures.world import Scene, world


@contextmanager
def variables(more=()):
    with tempfile.TemporaryDirectory() as home:
        # Bytecode is cached, as it is for users.
        yield (
            {"QT_QPA_PLATFORM": "offscreen"}
            | os.environ
            | {"HANDRAIL_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
            | dict(more)
        )


def run(module, scene, *arguments):
    with world(scene) as servers, variables(servers.variables) as env:
        command = [sys.executable, "-m", f"tests.benchmarks.figures.{module}", *map(str, arguments)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stderr
    times = {kind: [when for what, when in servers.times if what == kind] for kind in ("model", "input")}
    return times | json.loads(done.stdout or "{}")


def ms(seconds):
    return f"{np.median(seconds) * 1000:.0f} ({np.percentile(seconds, 95) * 1000:.0f})"


def ratio(one, other):
    return f"{np.median(one) / np.median(other):.2f}"


def own_times(seen):
    """For each step: its time less the reviewer's, and from the approval to the input."""
    steps, to_input = [], []
    for replied, asked in pairwise(seen["model"]):
        shown, approved = (
            seen[kind][bisect(seen[kind], replied) : bisect(seen[kind], asked)]
            for kind in ("shown", "approved")
        )
        steps.append(asked - replied - (sum(approved) - sum(shown)))
        to_input.append(seen["input"][bisect(seen["input"], approved[-1])] - approved[-1])
    return steps[1:], to_input[1:]


def start(scene):
    with variables() as env:
        ours, bare = start_up.first_paints(env)
        print(f"First paint: {ms(ours)} ms; bare window {ms(bare)}; ratio {ratio(ours, bare)}")
        for arguments in (["--help"], ["sessions"]):
            print(f"handrail {arguments[0]}: {ms(start_up.command(arguments, env))} ms")


def steps(scene):
    print("| Frame | Screen | Computer's delay | Step | Baseline | Ratio | Approval to input |")
    print("| --- " * 7 + "|")
    for each in (
        *(replace(scene, size=size) for size in ((1280, 720), (1440, 900), (1920, 1080), (3840, 2160))),
        replace(scene, screen="still"),
        replace(scene, screen="busy"),
        replace(scene, delay=0.08),
    ):
        # A busy screen is learnt while the reviewer reads, so they get time to.
        own, to_input = own_times(run("shift", each, 1, 12, 1.5 if each.screen == "busy" else 0.5))
        bare = np.diff(run("baseline", each, 8)["model"])[1:]
        print(
            f"| {each.size[0]}×{each.size[1]} | {each.screen} | {each.delay * 1000:.0f} | {ms(own)} "
            f"| {ms(bare)} | {ratio(own, bare)} | {ms(to_input)} |",
            flush=True,
        )


def sessions(scene):
    for count in (10, 20, 100):
        seen = run("shift", scene, count, 40, 0.5)
        first, last = seen["with_sessions"]
        print(
            f"{count} sessions: idle {seen['idle']:.0f} MB, {first:.0f} MB with one, "
            f"{(last - first) / (count - 1):.1f} MB each further; "
            f"{seen['waiting_cpu']:.1%} of a core while they wait; "
            f"window stalls p99 {np.percentile(seen['stalls'], 99) * 1000:.0f} ms",
            flush=True,
        )


def long(scene):
    seen = run("shift", scene, 1, 1000, 0)
    own, _ = own_times(seen)
    early, late = own[5:25], own[-20:]
    print(
        f"Around step 10: {ms(early)} ms; around step 1,000: {ms(late)}; ratio {ratio(late, early)}; "
        "memory at steps 100 and 1,000: {:.0f} and {:.0f} MB".format(*seen["memory"])
    )


if __name__ == "__main__":
    folder, *chosen = sys.argv[1:]
    pictures = sorted(Path(folder).glob("*.png"))
    print("Times are medians in ms, with the 95th percentile in brackets.")
    for part in (start, steps, sessions, long):
        if part.__name__ in chosen or not chosen:
            part(Scene(tuple(pictures[:: max(1, len(pictures) // 6)][:6])))
