"""The viewer in pywebview, in a child process."""

import sys

import psutil
import pytest

from handrail.domain.commands import LoseControl
from handrail.ui.viewer import own_window_host
from tests.support.dialog import until


@pytest.fixture(autouse=True)
def headless_webview(monkeypatch):
    monkeypatch.setenv("PYWEBVIEW_GUI", "qt")


def is_viewer(process):
    try:
        return process.cmdline()[-1:] == ["viewer"]
    except psutil.NoSuchProcess:  # a zombie too
        return False


def children():
    return list(filter(is_viewer, psutil.Process().children()))


async def pop_out(watcher, sdk):
    await watcher.open("Live video")
    watcher["ownWindow"].click()
    await until(lambda: len(sdk.seen("connect")) == 2, lambda: watcher.problem, seconds=60)
    await until(lambda: not watcher.webviews)
    [child] = children()
    return child


async def test_it_takes_over_from_the_embedded_view_under_the_same_rules(watcher, desk, sdk):
    child = await pop_out(watcher, sdk)
    connect = sdk.seen("connect")[-1]
    assert connect["secure"] and connect["token"] == "secret-2"
    assert "secret-2" not in connect["source"] + str(child.cmdline()) + str(child.environ())
    for trial in ("fetch", "eval", "open", "navigate"):
        sdk.order("run", trial)
    await until(lambda: len(sdk.seen("ran")) == 4)
    assert sdk.seen("ran") == ["refused"] * 4 and "/sdk/elsewhere" not in sdk.paths

    assert not sdk.seen("take")
    await watcher.take_control()
    await until(lambda: sdk.seen("take"))
    desk.change(control="agent")
    await until(lambda: sdk.seen("release"))
    sdk.order("error", "TOKEN_EXPIRED")
    await until(lambda: sdk.seen("connect")[-1]["token"] == "secret-3")

    watcher["ownWindow"].click()
    await until(lambda: not children())
    await watcher.shows("Live video")


async def test_losing_it_in_control_leaves_the_agent_paused(watcher, desk, sdk):
    child = await pop_out(watcher, sdk)
    await watcher.take_control()
    await until(lambda: sdk.seen("take"))
    child.kill()
    await until(lambda: desk.sent[-1] == LoseControl("s1"))
    assert "closed unexpectedly" in watcher.problem


async def test_a_system_with_no_webview_is_told_so(watcher, monkeypatch):
    without = "import sys; sys.modules.update(gi=None, qtpy=None, clr=None, AppKit=None)"
    program = f"{without}; from handrail.ui.viewer.own_window import main; main()"
    monkeypatch.setattr(own_window_host, "child_command", lambda _: [sys.executable, "-c", program])
    await watcher.open()
    watcher["ownWindow"].click()
    await until(lambda: "no webview" in watcher.problem, seconds=60)
