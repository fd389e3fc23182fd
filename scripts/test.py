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
run("pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", *sys.argv[1:])
