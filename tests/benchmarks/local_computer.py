"""The local computer's speed and memory: python -m tests.benchmarks.local_computer"""

import asyncio
import os
import statistics
import time

os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_QUICK_BACKEND": "software"}
os.environ |= {"QTWEBENGINE_CHROMIUM_FLAGS": "--disable-gpu", "QTWEBENGINE_DISABLE_SANDBOX": "1"}

import psutil
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from handrail.cli.wiring.local_process import LocalProcess
from tests.local.driver import Computer
from tests.local.pages import PageServer
from tests.local.viewer_host import ViewerHost

TABLE = "<table>" + "<tr><td>Fabrikam<td>$1,240.00<td><a href=#>Open</a>" * 10_000
FLIP = "<body style='background: red' onkeydown='style.background = event.key == `g` ? `lime` : `red`'>."
# Each frame is another shade of green, so that the viewer's distinct pictures can be counted.
ANIMATION = """.<script>let n = 0; (function draw() {
  document.body.style.background = `rgb(0, ${(n++ * 8) % 256}, 0)`;
  requestAnimationFrame(draw); })()</script>"""


def row(name, value, unit="ms"):
    print(f"{name:<48}{value:>8.1f} {unit}")


def timed(act, before=lambda: None, times=15):
    spans = []
    for _ in range(times):
        before()
        start = time.perf_counter()
        act()
        spans.append(time.perf_counter() - start)
    return spans


def median_ms(*what, **how):
    return statistics.median(timed(*what, **how)) * 1000


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        QTest.qWait(2)


def megabytes(child):
    memories = [process.memory_full_info() for process in (child, *child.children(recursive=True))]
    return sum(getattr(memory, "pss", memory.uss) for memory in memories) / 1e6


def time_tools(computer, site, times):
    computer.open("http://crm.fabrikam.example/")
    computer.click("Search customers")

    def change():
        computer.press("x")
        time.sleep(0.05)

    def screenshot():
        computer.call("take_screenshot")

    yield "screenshot of a changed screen", timed(screenshot, change, times)
    yield "screenshot of the same screen", timed(screenshot, times=times)
    yield "click", timed(lambda: computer.call("click", x=20, y=800), times=times)
    yield "tree of a practice site", timed(computer.nodes, times=times)
    computer.open(site.add(TABLE))
    yield "tree of 10,000 rows", timed(computer.nodes, times=times)


def rows(quick):
    """What was timed, and its samples in seconds."""
    starts, firsts, computers = [], [], []
    with PageServer() as site:
        process = LocalProcess(allowed_ports=(site.server_port,))

        def check_out():
            computers.append(Computer(asyncio.run(process.address())))

        for _ in range(2 if quick else 5):
            asyncio.run(process.close())
            starts += timed(lambda: asyncio.run(process.address()), times=1)
            firsts += timed(check_out, times=1)
        found = [("start", starts), ("first checkout", firsts), ("later checkout", timed(check_out, times=3))]
        found += time_tools(computers[-1], site, 5 if quick else 15)
        asyncio.run(process.close())
    return [(f"Local computer: {name}", spans) for name, spans in found]


def measure_viewer(address, computer, site, child):
    computer.open(site.add(FLIP))
    host = ViewerHost(address, {"computerUrl": computer.url, "viewerUrl": address.sdk_url})
    wait_until(lambda: host.colour() == (1, 0, 0))

    def take():
        host.tell("takeControl()")
        wait_until(lambda: host.seen[-1] == "controlling")

    def flip(key, colour):
        QTest.keyClick(host.focusProxy(), key)
        wait_until(lambda: host.colour() == colour)

    take()
    row("Viewer, key to picture", median_ms(lambda: flip("g", (0, 1, 0)), lambda: flip("r", (1, 0, 0))))
    child.cpu_percent()
    QTest.qWait(2000)
    row("Viewer, processor use on a still screen", child.cpu_percent(), "%")
    computer.open(site.add(ANIMATION))
    pictures, shown, end = 0, None, time.monotonic() + 3
    while time.monotonic() < end:
        QTest.qWait(8)
        shade = host.grab().toImage().pixel(360, 400)
        pictures, shown = pictures + (shade != shown), shade
    row("Viewer, on a moving screen", pictures / 3, "frames a second")


def main():
    for name, spans in rows(quick=False):
        row(name, statistics.median(spans) * 1000)
    _application = QApplication([])
    with PageServer() as site:
        process = LocalProcess(allowed_ports=(site.server_port,))
        address, (child,) = asyncio.run(process.address()), psutil.Process().children()
        computer = Computer(address)
        row("Memory, one session", first := megabytes(child), "MB")
        others = [Computer(address) for _ in range(5)]
        row("Memory, each further session", (megabytes(child) - first) / len(others), "MB")
        for other in others:
            other.check_in()
        measure_viewer(address, computer, site, child)
        asyncio.run(process.close())


if __name__ == "__main__":
    main()
