"""The live screen in the real window, on the local computer: python -m tests.benchmarks.viewer

The picture is read back from the window every few milliseconds, which itself takes some of the processor.
"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QTWEBENGINE_CHROMIUM_FLAGS": "--disable-gpu"}

import pytest
from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QWidget

from handrail.domain.commands import LoseControl
from handrail.domain.screen import Size
from handrail.ui.viewer.stage import Stage
from tests.local.pages import PageServer
from tests.servers.responses import ResponsesServer
from tests.support.dialog import until
from tests.support.window import window
from tests.ui.viewer.watching import Hands, let_pass

# R and G colour a patch. A makes it another shade on every frame, so that pictures can be counted.
PAGE = """<body style="margin: 0"><h1 style="background: navy; height: 25vh; margin: 0"></h1>
<div id="patch" style="position: fixed; inset: 45vh 35vw 25vh; background: red"></div><script>
let moving, n = 0;
onkeydown = ({key}) => { moving = key == "a"; patch.style.background = key == "g" ? "lime" : "red"; };
(function draw() {
  if (moving) patch.style.background = `rgb(0, 0, ${(n++ * 8) % 256})`;
  requestAnimationFrame(draw);
})();
</script>"""
PERCENT, PATCH, TIMES, SECONDS = Size(100, 100), (50, 63), 15, 4


def shade(hands):
    return hands.live.window().grab(QRect(hands.at(*PATCH, PERCENT), QSize(1, 1))).toImage().pixelColor(0, 0)


async def timed(act, done):
    start = time.perf_counter()
    act()
    await until(done)
    return (time.perf_counter() - start) * 1000


async def take_control_ms(w, session, hands, ready):
    await w.rig.desk.send(LoseControl(session))
    await until(lambda: not hands["controlBanner"].isVisible())
    await let_pass(0.2)
    return await timed(lambda: hands.press("Ctrl+T"), lambda: hands.live.typing_in_control and ready())


async def key_to_picture_ms(hands, key, channel):
    await let_pass(0.1)
    return await timed(lambda: hands.type(key), lambda: shade(hands).getRgb()[channel] > 200)


async def frames_a_second(hands):
    hands.type("a")
    await until(lambda: shade(hands).red() < 50)
    pictures, shown, end = 0, None, time.monotonic() + SECONDS
    while time.monotonic() < end:
        await let_pass(0.005)
        now = shade(hands).blue()
        pictures, shown = pictures + (now != shown), now
    await key_to_picture_ms(hands, "r", 0)
    return pictures / SECONDS


async def measure(name, w, session, hands, ready):
    control = [await take_control_ms(w, session, hands, ready) for _ in range(TIMES)]
    hands.click(*PATCH, screen=PERCENT)
    await let_pass(0.5)
    keys = [await key_to_picture_ms(hands, *key) for key in (("g", 1), ("r", 0)) * TIMES]
    rate = await frames_a_second(hands)
    print(f"{name:<14}{rate:>16.1f}{statistics.median(keys):>20.0f}{statistics.median(control):>18.0f}")


async def main(home, monkeypatch):
    monkeypatch.setenv("HANDRAIL_HOME", str(home))
    with PageServer() as site, ResponsesServer([]) as model:
        async with window(home, monkeypatch, model) as w:
            session = await w.start("Watch", computer="local", url=site.add(PAGE))
            w.requests.put_nowait(session)
            await w.rig.until(session, lambda state: state.need == "answer")
            await w.take_control(session)
            hands = Hands(w.main.findChild(QWidget, "liveScreen"))
            await hands.shows("Live video")
            print(f"{'Picture':<14}{'Frames a second':>16}{'Key to picture, ms':>20}{'Take control, ms':>18}")
            await measure("Video", w, session, hands, hands.webviews[0].isEnabled)
            hands.live.findChild(Stage).stop_video()
            await measure("Screenshots", w, session, hands, lambda: True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        asyncio.run(main(Path(folder), patch))
