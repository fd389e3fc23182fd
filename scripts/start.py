"""Run Handrail from this clone. Arguments go to the `handrail` command."""

import sys

from prepare import run

run("handrail", *sys.argv[1:])
