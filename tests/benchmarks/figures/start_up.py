"""Time from launch to the first paint, and to the end of a command."""

import subprocess
import sys
import time

_BARE = """
import os
from PySide6.QtWidgets import QApplication, QWidget
class Window(QWidget):
    def paintEvent(self, event):
        os.write(1, b"\\n"); os._exit(0)
app = QApplication([]); window = Window(); window.resize(1440, 900); window.show(); app.exec()
"""
# The class is patched as its module loads, so that Handrail's own order of imports is kept.
_HANDRAIL = """
import builtins, os, sys
build = builtins.__build_class__
def building(body, name, *bases, **more):
    made = build(body, name, *bases, **more)
    if name == "MainWindow":
        made.paintEvent = lambda *_: (os.write(1, b"\\n"), os._exit(0))
    return made
builtins.__build_class__ = building
sys.argv[1:] = []
from handrail.__main__ import main
main()
"""


def _first_paint(program, variables):
    started = time.monotonic()
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env=variables) as process:
        assert process.stdout.readline()
        return time.monotonic() - started


def first_paints(variables, runs=11):
    """Handrail's times and a bare window's, taken in turns."""
    pairs = [(_first_paint(_HANDRAIL, variables), _first_paint(_BARE, variables)) for _ in range(runs)]
    return zip(*pairs, strict=True)


def command(arguments, variables, runs=7):
    times = []
    for _ in range(runs):
        started = time.monotonic()
        subprocess.run(
            [sys.executable, "-m", "handrail", *arguments], env=variables, capture_output=True, check=True
        )
        times.append(time.monotonic() - started)
    return times
