"""The embedded viewer, against a script that keeps the documented rules."""

import time
from functools import partial

import psutil
import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor

from handrail.domain.actions import Type
from handrail.domain.commands import LoseControl
from handrail.domain.errors import HandrailError
from handrail.ui.viewer import stage, video
from handrail.ui.viewer.codecs import video_codecs
from handrail.ui.viewer.faults import FAULTS
from handrail.ui.viewer.page import page_html
from tests.support.dialog import until
from tests.support.proposals import plain_png
from tests.ui.viewer.watching import let_pass

TRIES = {
    "TOKEN_EXPIRED": 4, "START_FAILED": 2, "JOIN_FAILED": 4, "RECONNECT_FAILED": 4, "API_ERROR": 5,
    "IFRAME_LOAD_FAILED": 3, "MODE_RESTRICTED": 2, "PROTOCOL_MISMATCH": 1, "SOMETHING_NEW": 3,
}  # fmt: skip


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    for code, fault in FAULTS.items():
        monkeypatch.setitem(FAULTS, code, fault._replace(delays=(0,) * len(fault.delays)))


def colour_at(watcher, x, y):
    return watcher.window.grab().toImage().pixelColor(watcher.at(x, y))


async def control_video(watcher):
    await watcher.take_control()
    await until(watcher.webviews[0].isEnabled, "the viewer to confirm control")


@pytest.mark.parametrize("form", ["computerUrl", "baseUrl"])
async def test_both_forms_play_and_get_their_token_over_the_bridge_alone(watcher, desk, sdk, form):
    desk.access = partial(sdk.access, form=form)
    await watcher.open("Live video")
    [connect] = sdk.seen("connect")
    assert connect["options"] == {**desk.access("").options, "mode": "interactive"}
    assert connect["token"] == "secret-1" and connect["secure"]
    assert "secret-1" not in connect["source"] + "".join(sdk.paths)
    assert colour_at(watcher, 400, 400) == QColor("orange")


async def test_the_page_can_neither_leave_nor_call_out(watcher, sdk):
    await watcher.open("Live video")
    watcher.webviews[0].setUrl(QUrl(f"{sdk.url}/elsewhere"))
    for trial in ("fetch", "eval", "open", "navigate"):
        sdk.order("run", trial)
    await until(lambda: len(sdk.seen("ran")) == 4)
    assert sdk.seen("ran") == ["refused"] * 4
    assert "/sdk/elsewhere" not in sdk.paths and len(sdk.seen("connect")) == 1


@pytest.mark.parametrize("url", ["http://cdn.example/a.js", "https://cdn.example;x/a.js", "file:///a.js"])
def test_an_unsafe_script_address_is_refused(url):
    with pytest.raises(HandrailError, match="viewer's address"):
        page_html(url, None, served=False)


async def test_input_reaches_the_viewer_only_in_control(watcher, desk, sdk):
    await watcher.open("Live video")
    watcher.click(400, 400)
    watcher.press("a")
    await control_video(watcher)
    watcher.click(400, 400)
    await until(lambda: sdk.seen("mouse"))
    for keys in ("b", "Tab", "Ctrl+N", "Ctrl+T", "Tab", "c"):
        watcher.press(keys)
    await until(lambda: "c" in sdk.seen("key"), lambda: sdk.seen("key"))
    watcher.press("Ctrl+.")
    assert watcher.fired == ["pause"]

    watcher.press("Ctrl+T")
    watcher.press("Return")
    await until(lambda: sdk.seen("release"))
    watcher.click(400, 400)
    watcher.press("d")
    await let_pass(0.3)
    assert sdk.seen("key") == ["b", "Tab", "Ctrl+n", "Ctrl+t", "Tab", "c"]
    assert len(sdk.seen("mouse")) == 1 and desk.relayed == [] and not sdk.seen("take too early")


async def test_a_viewer_that_may_only_watch_still_leaves_the_person_in_control(watcher, desk, sdk):
    sdk.grants_control = False
    await watcher.open("Live video")
    await watcher.take_control()
    watcher.click(400, 400)
    watcher.type("x")
    await until(lambda: Type("x") in desk.relayed)
    assert not sdk.seen("mouse") and not sdk.seen("key")


@pytest.mark.parametrize("blank", ["#000", "#fff", "radial-gradient(#888 5%, #222 6%)"])
async def test_connected_without_a_picture_shows_screenshots(watcher, sdk, monkeypatch, blank):
    monkeypatch.setattr(video, "PICTURE_SECONDS", 0.5)
    sdk.plays, sdk.blank = False, blank
    await watcher.open()
    await until(lambda: "does not play" in watcher.problem and not watcher.webviews)
    assert watcher.caption.startswith("Screenshots") and colour_at(watcher, 400, 400) == QColor("orange")

    sdk.plays = True
    monkeypatch.setattr(video, "PICTURE_SECONDS", 30)
    watcher["retryVideo"].click()
    await watcher.shows("Live video")


async def test_a_blank_video_is_not_trusted_for_matching_a_blank_screen(watcher, desk, sdk):
    sdk.plays, sdk.blank, desk.screenshot = False, "#fff", plain_png("white")
    await watcher.open()
    await until(lambda: sdk.seen("connect"))
    await let_pass(1)
    assert watcher.caption.startswith("Screenshots")


async def test_video_that_goes_blank_gives_way_to_screenshots_and_comes_back(watcher, sdk, monkeypatch):
    monkeypatch.setattr(stage, "RECHECK_SECONDS", 0)
    await watcher.open("Live video")
    sdk.order("picture", False)
    await watcher.shows("Screenshots")
    sdk.order("picture", True)
    await watcher.shows("Live video")


@pytest.mark.parametrize("code", TRIES)
async def test_each_error_has_bounded_tries_and_its_own_sentence(watcher, desk, sdk, code):
    sdk.fail_with = code
    await watcher.open()
    await until(
        lambda: watcher.problem == FAULTS.get(code, FAULTS["UNKNOWN"]).sentence, lambda: watcher.problem
    )
    assert [each["token"] for each in sdk.seen("connect")] == [f"secret-{n + 1}" for n in range(TRIES[code])]
    assert watcher["retryVideo"].isVisible() and watcher.caption.startswith("Screenshots")


async def test_a_failed_viewer_is_stopped_while_the_next_try_waits(watcher, sdk, monkeypatch):
    monkeypatch.setitem(FAULTS, "API_ERROR", FAULTS["API_ERROR"]._replace(delays=(600,)))
    await watcher.open("Live video")
    sdk.order("error", "API_ERROR")
    await until(lambda: sdk.seen("stop"))
    assert watcher.problem.endswith("Trying again…") and watcher.caption.startswith("Screenshots")


@pytest.mark.parametrize(("script", "code"), [("", "SCRIPT_FAILED"), ("// nothing", "SCRIPT_UNFIT")])
async def test_a_missing_or_wrong_script_is_named(watcher, sdk, script, code):
    sdk.script = script
    await watcher.open()
    await until(lambda: watcher.problem == FAULTS[code].sentence, lambda: watcher.problem)


@pytest.mark.parametrize(("form", "connects", "updates"), [("baseUrl", 1, 1), ("computerUrl", 2, 0)])
async def test_an_expired_token_is_mended_as_its_form_needs(watcher, desk, sdk, form, connects, updates):
    desk.access = partial(sdk.access, form=form)
    await watcher.open("Live video")
    sdk.order("error", "TOKEN_EXPIRED")
    await until(lambda: (len(sdk.seen("connect")), len(sdk.seen("token"))) == (connects, updates))
    await watcher.shows("Live video")


async def test_the_token_is_renewed_before_it_expires(watcher, desk, sdk):
    expiries = []

    def access(token):
        expiries.append(time.time() + 5)
        return sdk.access(token, expires_at=expiries[-1])

    desk.access = access
    await watcher.open()
    await until(lambda: sdk.seen("token"))
    assert expiries[1] - 5 < expiries[0] and len(sdk.seen("connect")) == 1


@pytest.mark.parametrize("how", ["disconnected", "crashed"])
async def test_losing_the_video_in_control_pauses_and_the_video_recovers(watcher, desk, sdk, how):
    await watcher.open("Live video")
    await control_video(watcher)
    if how == "crashed":
        psutil.Process(watcher.webviews[0].page().renderProcessPid()).kill()
    else:
        sdk.order("statusChanged", "disconnected")
    await until(lambda: desk.sent[-1] == LoseControl("s1"))
    assert "the agent is paused" in watcher.problem
    await watcher.shows("Live video")
    assert len(sdk.seen("take")) == 1 and not watcher.webviews[0].isEnabled()


async def test_a_hidden_screen_holds_no_webview_and_takes_no_screenshots(watcher, desk, sdk):
    await watcher.open("Live video")
    await let_pass(1)  # into the long rest between screenshots
    watcher.live.hide()
    await until(lambda: not watcher.webviews)
    desk.screenshots.clear()
    await let_pass(0.7)
    assert desk.screenshots == []
    watcher.live.show()
    await until(lambda: len(sdk.seen("connect")) == 2)
    assert len(watcher.webviews) == 1


async def test_the_codecs_of_the_embedded_webview():
    codecs = await video_codecs()
    assert "VP8" in codecs and "rtx" not in codecs
