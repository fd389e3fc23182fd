"""Killing Handrail with SIGKILL in the middle of a session, and starting it again."""

import json
import signal
import subprocess
import sys
from pathlib import Path

from tests.recovery.world import World


class Crasher:
    """`boundaries` names, in order, those of a session that is left alone."""

    def __init__(self, folder):
        self._folder = folder

    def __enter__(self):
        command, pipe = [sys.executable, "-m", "tests.recovery.driver"], subprocess.PIPE
        self._driver = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[2])
        with World(self._folder / "first") as world:
            self.boundaries = self._ask(world)
        return self

    def __exit__(self, *_):
        self._driver.communicate()

    def _ask(self, world, **death):
        self._driver.stdin.write(json.dumps({"variables": world.variables} | death).encode() + b"\n")
        self._driver.stdin.flush()
        return json.loads(self._driver.stdout.readline())

    def run(self, world, **death):
        """One life, to the `boundary` with that number and a `delay` past it, or to the session's end.

        Returns whether it was killed.
        """
        status = self._ask(world, **death)
        assert status in (0, -signal.SIGKILL), "Handrail failed; its traceback is above."
        return status != 0

    def kill_at(self, world, boundary):
        assert self.run(world, boundary=boundary), "The session ended before that boundary."
        self.run(world)

    def kill_at_random(self, world, random, most):
        """Later kills also fall in the recovery from earlier ones. Returns how many there were."""
        kills, half = 0, len(self.boundaries) // 2
        # Counted from a boundary, so that a kill falls inside the session however fast the machine is.
        while kills < most and self.run(world, boundary=random.randrange(half), delay=random.random() / 50):
            kills += 1
        self.run(world)
        return kills
