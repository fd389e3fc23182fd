"""Killing Handrail with SIGKILL in the middle of a session, and starting it again."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

from tests.recovery.world import World


class Crasher:
    """`boundaries` names, in order, those of a session that is left alone, which takes `seconds`."""

    def __init__(self, folder):
        self._folder = folder

    def __enter__(self):
        command, pipe = [sys.executable, "-m", "tests.recovery.driver"], subprocess.PIPE
        self._driver = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[2])
        with World(self._folder / "first") as world:
            self.boundaries = self._ask(world)
        with World(self._folder / "timed") as world:
            began = time.monotonic()
            self.run(world)
            self.seconds = time.monotonic() - began
        return self

    def __exit__(self, *_):
        self._driver.communicate()

    def _ask(self, world, **death):
        self._driver.stdin.write(json.dumps({"variables": world.variables} | death).encode() + b"\n")
        self._driver.stdin.flush()
        return json.loads(self._driver.stdout.readline())

    def run(self, world, **death):
        """One life, to the `boundary` with that number, for so many `seconds`, or to the session's end.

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
        kills = 0
        while kills < most and self.run(world, seconds=random.uniform(0, self.seconds / 2)):
            kills += 1
        self.run(world)
        return kills
