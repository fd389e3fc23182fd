"""A team on loopback: real worker processes, and reviewers' desks on the caller's event loop.

Run as a module, this is a worker with short time-outs. It takes its concurrency and, to keep the
usual pace but for that, the seconds after which a worker counts as stalled.
"""

import asyncio
import os
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from handrail.cli.commands.worker import serve
from handrail.cli.window.seat import Seat
from handrail.settings.home import home_folder
from handrail.team.notices import Pace
from tests.support.rig import QUICK, Reviewer

BRISK = Pace(tick=0.15, seat=3, stalled=3, verdict=60)
ROOT = Path(__file__).parents[2]


async def eventually(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return found


class Team(AsyncExitStack):
    def __init__(self, urls, folder, variables):
        super().__init__()
        self.urls, self.folder, self.variables = urls, folder, variables
        self.rules = ""

    def worker(self, name="worker-1", *, command=("tests.support.team", "20"), **variables):
        home = self.folder / name
        home.mkdir(exist_ok=True)
        (home / "rules.toml").write_text(self.rules)
        own = {"HANDRAIL_HOME": str(home), "HANDRAIL_DATABASE_URL": self.urls.url(name, "worker")}
        own["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        environment = os.environ | self.variables | own | variables
        process = subprocess.Popen([sys.executable, "-m", *command], env=environment, cwd=ROOT)
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    async def reviewer(self, name, role="reviewer", pace=BRISK):
        seat = Seat(self.folder / name, self.urls.url(name, role), pace)
        self.push_async_callback(seat.close)
        reviewer = Reviewer(seat.desk)
        reviewer.engine, reviewer.journal, reviewer.shifts = seat, seat.journal, []
        await seat.desk.open()
        await seat.desk.watch(reviewer.see)
        seat.desk.follow_shift(reviewer.shifts.append)
        return reviewer


if __name__ == "__main__":
    concurrency, *stalled = map(int, sys.argv[1:])
    serve(home_folder(), QUICK, Pace(stalled=stalled[0]) if stalled else BRISK, concurrency, ("", 0))
