"""Running a part of the benchmark in a process and a home folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager

from tests.benchmarks.figures.world import world


@contextmanager
def variables(more=()):
    with tempfile.TemporaryDirectory() as home:
        usual = {"QT_QPA_PLATFORM": "offscreen", "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
        # Bytecode is cached, as it is for users.
        yield usual | os.environ | {"HANDRAIL_HOME": home, "PYTHONDONTWRITEBYTECODE": ""} | dict(more)


def python(env, *arguments):
    """What it printed."""
    done = subprocess.run([sys.executable, *map(str, arguments)], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def in_world(module, scene, *arguments):
    """What the module printed as JSON, and when the model and the computer heard from it."""
    with world(scene) as servers, variables(servers.variables) as env:
        printed = python(env, "-m", f"tests.benchmarks.figures.{module}", *arguments)
    times = {kind: [when for what, when in servers.times if what == kind] for kind in ("model", "input")}
    return times | json.loads(printed or "{}")
