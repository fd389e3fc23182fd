"""The window as a process: what it says when it cannot start, and how it ends on a signal."""

import os
import signal
import subprocess
import sys
import time

import pytest
from PySide6.QtGui import QColor

from handrail.ui import system_libraries, theme
from handrail.ui.app import run_window
from handrail.ui.widgets import duration, minutes
from tests.servers.responses import ResponsesServer, click, computer
from tests.servers.w365 import W365Server
from tests.support.rig import environment

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack these")

FAILING = """
from handrail.domain.errors import HandrailError
from handrail.ui.app import run_window
import sys

async def connect():
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QLabel

    def read_and_close():
        if notice := QApplication.activeModalWidget():
            print(notice.findChild(QLabel, "text").text())
            notice.reject()

    timer = QTimer(QApplication.instance(), interval=10)
    timer.timeout.connect(read_and_close)
    timer.start()
    print([name for name in ("qtawesome", "numpy", "handrail.ui.workspace") if name in sys.modules])
    raise HandrailError("The journal is locked.")

sys.exit(run_window(connect))
"""


@linux_only
def test_a_missing_library_gets_the_line_that_installs_it(monkeypatch, capsys):
    assert system_libraries.missing_library_advice() is None
    monkeypatch.setitem(system_libraries._ALWAYS, "libnss3", "libabsent.so.3")
    assert run_window(None) == 1
    said = capsys.readouterr().err
    assert "libabsent.so.3" in said and "apt-get install" in said and " libnss3 " in said


@linux_only
def test_no_display_is_said_plainly(monkeypatch, capsys):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert run_window(None) == 1
    assert "needs a desktop" in capsys.readouterr().err


def test_the_window_paints_before_anything_heavy_and_shows_why_it_cannot_start():
    done = subprocess.run([sys.executable, "-c", FAILING], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.splitlines()) == (1, ["[]", "The journal is locked."])
    assert "The journal is locked." in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send it")
def test_a_signal_gives_the_cloud_pc_back():
    with ResponsesServer([computer(click(1, 2))]) as model, W365Server() as cloud:
        command = [sys.executable, "-m", "handrail", "run", "Do the task"]
        with subprocess.Popen(command, env=os.environ | environment(model, cloud)) as app:
            try:
                deadline = time.monotonic() + 120
                while not model.requests:
                    assert app.poll() is None and time.monotonic() < deadline
                    time.sleep(0.05)
                assert cloud.held
                app.send_signal(signal.SIGTERM)
                assert app.wait(60) == 0
            finally:
                app.kill()
        assert not cloud.held and not cloud.inputs


def luminance(colour):
    linear = [
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("c", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks_for(c):
    inks = (c.text, c.muted, c.accent, c.warning, c.danger, c.success)
    papers = (c.window, c.surface, c.hover, c.accent_soft, c.warning_soft, c.danger_soft, c.success_soft)
    for pair in [
        (c.on_accent, c.accent),
        (c.on_accent, c.danger),
        *((ink, paper) for ink in inks for paper in papers),
    ]:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_a_running_time_reads_in_minutes():
    assert [minutes(each) for each in (-3, 59, 843, 7500)] == ["<1 min", "<1 min", "14 min", "2 h 5 min"]


def test_durations_read_as_a_stopwatch():
    assert [duration(each) for each in (-3, 12.9, 843, 7500)] == ["0:00", "0:12", "14:03", "2:05:00"]
