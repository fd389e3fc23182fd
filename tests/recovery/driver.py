"""The process that is killed. Each line of input is one life of it, and is answered by how that ended.

It runs one session itself, to get the imports done, and forks for every life after that.
"""

import asyncio
import gc
import json
import os
import signal
import sys
import threading
import traceback
from pathlib import Path

from tests.recovery import ledger
from tests.recovery.boundaries import at_boundaries
from tests.recovery.reviewer import supervise
from tests.support.rig import QUICK


def live(variables, boundary=None, delay=0):
    """Die `delay` seconds after the boundary with that number."""
    passed = []

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def reached(name):
        if len(passed) == boundary and delay:
            threading.Timer(delay, die).start()
        elif len(passed) == boundary:
            ledger.note("killed", at=name)
            die()
        passed.append(name)

    os.environ.update(variables)
    with at_boundaries(reached):
        asyncio.run(supervise(Path(variables["HANDRAIL_HOME"]), QUICK))
    return passed


def live_in_a_fork(**life):
    child = os.fork()
    if child == 0:
        try:
            live(**life)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def main():
    print(json.dumps(live(**json.loads(input()))), flush=True)
    gc.freeze()
    for line in sys.stdin:
        print(live_in_a_fork(**json.loads(line)), flush=True)


if __name__ == "__main__":
    main()
