"""Kills and faults at every point of a session, counted from the computer's side.

python -m tests.benchmarks.crashes [kills] [faults] [disk]      # by default all three
"""

import asyncio
import logging
import random
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from tests.recovery import ledger
from tests.recovery.audit import audit, tally
from tests.recovery.crashing import Crasher
from tests.recovery.faults import FAULTS, Run, places
from tests.recovery.world import World

KILLS = 500
KILLS_PER_SESSION = 4


class Counts:
    def __init__(self):
        self.happened, self.breaches = Counter(), Counter()

    @contextmanager
    def session(self, name, **options):
        with tempfile.TemporaryDirectory() as folder, World(Path(folder), **options) as world:
            yield world
            found = Counter(audit(world))
            self.happened.update(tally())
            self.breaches.update(found)
            if +found:
                print(f"{name}: {dict(+found)}", flush=True)

    def show(self, title):
        print(f"\n{title}")
        for heading, counts in (("Happened", self.happened), ("Breaches", self.breaches)):
            print(f"  {heading}")
            for name, count in counts.items():
                print(f"    {name:<36}{count:>7,}", flush=True)


def kills(counts):
    with tempfile.TemporaryDirectory() as folder, Crasher(Path(folder)) as crasher:
        for number, name in enumerate(crasher.boundaries):
            with counts.session(f"boundary {number}, {name}") as world:
                crasher.kill_at(world, number)
                counts.happened["kills at a boundary"] += 1
        left, seed = KILLS - len(crasher.boundaries), 0
        while left > 0:
            seed += 1
            with counts.session(f"seed {seed}", store=seed % 2 == 0) as world:
                killed = crasher.kill_at_random(world, random.Random(seed), min(left, KILLS_PER_SESSION))
            counts.happened["kills at a random moment"] += killed
            left -= killed


def faults(counts):
    with Counts().session("undisturbed") as world:
        boundaries = asyncio.run(Run(world).play())
    for name, fault in FAULTS.items():
        for number in places(fault, boundaries):
            with counts.session(f"{name} at boundary {number}") as world:
                asyncio.run(Run(world).play(fault, number))
                counts.happened[name] += 1
                wrong = bool(ledger.entries("retried")) != fault.needs_retry
                counts.breaches["Retry needless or not offered"] += wrong


def disk(counts):
    with Counts().session("undisturbed") as world:
        writes = asyncio.run(Run(world).play_on_full_disk(None, lasting=False))
    for lasting, name in ((False, "one write fails"), (True, "the disk stays full")):
        for write in range(writes):
            with counts.session(f"{name} at write {write}") as world:
                asyncio.run(Run(world).play_on_full_disk(write, lasting))
                counts.happened[name] += 1


def main():
    logging.disable(logging.WARNING)  # each retry is logged
    logging.getLogger("aiohttp.server").disabled = True  # and each request that a kill cuts short
    runs, failed = {run.__name__: run for run in (kills, faults, disk)}, False
    for name in sys.argv[1:] or runs:
        counts = Counts()
        runs[name](counts)
        counts.show(name.capitalize())
        failed |= any(counts.breaches.values())
    sys.exit(failed)


if __name__ == "__main__":
    main()
