"""Every figure in one table, with Handrail beside a bare agent loop and a bare window in the same run.

python -m tests.benchmarks.figures FOLDER_OF_SCREENSHOTS [PART ...] [--installed PROGRAM]
"""

import argparse
import json
from pathlib import Path

from tests.benchmarks.figures import table
from tests.benchmarks.figures.commands import commands
from tests.benchmarks.figures.running import python, variables
from tests.benchmarks.figures.start_up import installed, start
from tests.benchmarks.figures.steps import long, sessions, steps
from tests.benchmarks.figures.world import Scene

_ROWS = "import json; from tests.benchmarks.{} import rows; print(json.dumps(rows(True)))"


def pages(_scene):
    for module in ("window", "dialog", "history", "journal", "lists", "admin", "local_computer"):
        with variables() as env:
            for what, seconds in json.loads(python(env, "-c", _ROWS.format(module)).splitlines()[-1]):
                table.timed(what, seconds)


PARTS = {part.__name__: part for part in (steps, long, sessions, start, pages, commands)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--installed", metavar="PROGRAM", help="also time this installed Handrail")
    options = parser.parse_args()
    print(table.HEADING)
    for name in options.parts or PARTS:
        PARTS[name](Scene.of(options.folder))
    if options.installed:
        installed(options.installed)
