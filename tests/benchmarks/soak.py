"""A long shift in the real window: python -m tests.benchmarks.soak FOLDER_OF_SCREENSHOTS [MINUTES]

Cloud PC and practice sessions start and end all the time, while the viewer goes from one to the next.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.benchmarks.figures.running import in_world
from tests.benchmarks.figures.world import Scene

if __name__ == "__main__":
    minutes = float(sys.argv[2]) if sys.argv[2:] else 30
    seen = in_world("long_shift", replace(Scene.of(Path(sys.argv[1])), steps=6), minutes)
    print(f"{seen['ended']} sessions ended and {seen['switches']} switches, in {minutes:g} minutes.")
    print("Medians for each sixth of that time:")
    for what, samples in seen["samples"].items():
        print(f"{what:<24}" + "".join(f"{np.median(part):>8.0f}" for part in np.array_split(samples, 6)))
