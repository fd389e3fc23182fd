"""An instant model and computer, in a process of their own, that note when things reach them."""

import asyncio
import io
import multiprocessing
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from tests.servers.responses import ResponsesServer, click, computer, message
from tests.servers.w365 import W365Server, image_result
from tests.support import screens
from tests.support.rig import environment

_SPINNER_PHASES = 3


@dataclass(frozen=True)
class Scene:
    pictures: tuple[Path, ...]
    size: tuple[int, int] = (1440, 900)
    screen: str = "reacts"  # at once; or "still", or "busy": it reacts, and a spinner turns all the time
    delay: float = 0
    steps: int | None = None  # after which the agent says that it is done

    @classmethod
    def of(cls, folder):
        pictures = sorted(folder.glob("*.png"))
        return cls(tuple(pictures[2::3][:6] or pictures))


def _png(path, size, phase):
    image = Image.open(path).convert("RGB").resize(size)
    if phase is not None:
        ImageDraw.Draw(image).pieslice((900, 500, 964, 564), phase * 120, phase * 120 + 90, fill="red")
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return png.getvalue()


class Computer(W365Server):
    def __init__(self, scene, times):
        super().__init__()
        self.scene, self.clicks = scene, Counter()
        phases = range(_SPINNER_PHASES) if scene.screen == "busy" else [None]
        self.pages = [[_png(path, scene.size, phase) for phase in phases] for path in scene.pictures]
        self.screen = self.pages[0][0]
        self.pages = [list(map(image_result, phases)) for phases in self.pages]
        self.tree = screens.tree()
        self.tree["children"] += [
            screens.node("Text", f"Row {row}", (800, 20 + row * 2)) for row in range(300)
        ]

        def on_input(call):
            times.append(("input", time.monotonic()))
            self.clicks[call.session] += scene.screen != "still"

        self.on_input = on_input

    async def _mcp(self, request):
        await asyncio.sleep(self.scene.delay)
        return await super()._mcp(request)

    def _run(self, session, tool, arguments):
        if tool != "take_screenshot":
            return super()._run(session, tool, arguments)
        phases = self.pages[self.clicks[session] % len(self.pages)]
        return phases[int(time.monotonic() / 0.07) % len(phases)]


def _serve(scene, pipe):
    times = []

    def reply(request):
        times.append(("model", time.monotonic()))
        if scene.steps and request.depth >= scene.steps:
            return message("Done.")
        return computer(click(screens.NEXT[0] + request.depth % 50, screens.NEXT[1]))

    with ResponsesServer(reply, record=False) as model, Computer(scene, times) as cloud:
        pipe.send(environment(model, cloud))
        pipe.recv()
        pipe.send(times)


class World:
    variables: dict
    times: list  # ("model" | "input", when), filled in on leaving


@contextmanager
def world(scene):
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(scene, theirs), daemon=True)
    process.start()
    running = World()
    running.variables = ours.recv()
    yield running
    ours.send("stop")
    running.times = ours.recv()
    process.join()
