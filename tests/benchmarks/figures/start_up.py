"""From launch to the first paint and to a window that can be used, and what that window holds."""

import subprocess
import sys
import time

import psutil

from tests.benchmarks.figures import table
from tests.benchmarks.figures.running import variables

_BARE = """
import os
from PySide6.QtWidgets import QApplication, QWidget
class Window(QWidget):
    def paintEvent(self, event):
        os.write(1, b"Window\\n")
app = QApplication([]); window = Window(); window.resize(1440, 900); window.show(); app.exec()
"""
# The classes are patched as their modules load, so that Handrail's own order of imports is kept.
_HANDRAIL = """
import builtins, os, sys
build = builtins.__build_class__
def building(body, name, *bases, **more):
    made = build(body, name, *bases, **more)
    if name in ("MainWindow", "Workspace"):
        paint = made.paintEvent
        made.paintEvent = lambda *given: (os.write(1, name.encode() + b"\\n"), paint(*given))[1]
    return made
builtins.__build_class__ = building
sys.argv[1:] = []
from handrail.__main__ import main
main()
"""


def _launch(program, env, *painted):
    """The seconds until each of these widgets is painted, and then the megabytes held."""
    started, times = time.monotonic(), []
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env) as process:
        for name in painted:
            assert any(line.strip() == name for line in process.stdout)
            times.append(time.monotonic() - started)
        time.sleep(0.3)
        megabytes = psutil.Process(process.pid).memory_full_info().pss / 2**20
        process.kill()
    return *times, megabytes


def start(_scene):
    with variables() as env:  # in turns, so that the machine's load weighs on both alike
        runs = [
            (*_launch(_HANDRAIL, env, b"MainWindow", b"Workspace"), *_launch(_BARE, env, b"Window"))
            for _ in range(16)
        ]
    painted, usable, megabytes, bare, _ = zip(*runs[1:], strict=True)
    table.compared("Start to first paint, beside a bare window", painted, bare, 2)
    table.timed("Start to a window that can be used", usable)
    table.amount("Memory when idle", max(megabytes), " MB", 150)
    table.amount("The same after the very first start, which makes the journal", runs[0][2], " MB", 150)


def _first_flush(command, env):
    """For a program that cannot be patched. Qt logs when it has painted."""
    started = time.monotonic()
    env = env | {"QT_LOGGING_RULES": "qt.widgets.painting=true"}
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as process:
        assert any(b"Flushing" in line for line in process.stderr)
        process.kill()
        return time.monotonic() - started


def installed(program):
    with variables() as env:
        source = [sys.executable, "-m", "handrail"]
        runs = [(_first_flush([program], env), _first_flush(source, env)) for _ in range(15)]
    table.compared("The installed app's first paint, beside the source's", *zip(*runs, strict=True), 1)
