import os
import socket
import subprocess
import sys

import pytest

from handrail.ui.system_libraries import missing_display_advice

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux may lack a desktop")


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def dead_display():
    """X takes a display's number as a port above 6000. This one is held, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1] - 6000}"


@pytest.mark.parametrize("variable", ["DISPLAY", "WAYLAND_DISPLAY"])
def test_a_dead_display_gets_a_sentence_and_no_abort(variable, dead_display, tmp_path):
    display = dead_display if variable == "DISPLAY" else str(tmp_path / "wayland")
    command = [sys.executable, "-m", "handrail"]
    done = subprocess.run(command, env=os.environ | {variable: display}, capture_output=True, text=True)
    assert done.returncode == 1 and f"cannot connect to {variable}={display}" in done.stderr


def test_a_live_wayland_makes_up_for_a_dead_x(dead_display, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    monkeypatch.setenv("DISPLAY", dead_display)
    monkeypatch.setenv("WAYLAND_DISPLAY", "/proc/self/cwd/wayland")
    with socket.create_server("wayland", family=socket.AF_UNIX):
        assert missing_display_advice() is None
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        assert "cannot connect" in missing_display_advice()
