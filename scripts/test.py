"""Run the tests. Arguments go to pytest."""

import os
import sys

from prepare import ROOT, run

os.chdir(ROOT)
run("pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", *sys.argv[1:])
