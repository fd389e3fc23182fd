"""Run the tests. Arguments go to pytest."""

import os
import shutil
import sys
from pathlib import Path

from prepare import ROOT, install, run

# The team's tests start a server of their own. Where Debian's cannot be installed, they are skipped.
if (
    shutil.which("apt-get")
    and os.geteuid() == 0
    and not any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
):
    install(["postgresql"], "Install PostgreSQL: sudo apt-get install postgresql")

os.chdir(ROOT)
# One more than the cores, since many tests wait on a server or a browser.
workers = min((os.cpu_count() or 1) + 1, 4)
run("pytest", "-n", str(workers), "--dist", "loadfile", *sys.argv[1:])
