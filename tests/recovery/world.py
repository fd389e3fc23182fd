"""One session's surroundings: a model with a task that has every kind of step, and a Cloud PC.

No two replies hold the same input, so input that lands twice was sent twice.
"""

import io
import itertools
import os
import random
from contextlib import ExitStack
from functools import cache
from unittest import mock

from PIL import Image

from tests.recovery import ledger
from tests.servers.responses import (
    SCREENSHOT,
    ResponsesServer,
    check,
    click,
    computer,
    function,
    reasoning,
    typed,
)
from tests.servers.w365 import W365Server
from tests.support.rig import environment

LOOK, FILL, MIXED, FLAGGED, DENIED, FLAGGED_DENIED, QUESTION, EDITED, DONE = range(9)
WIDTH, HEIGHT = 320, 200
_SETTINGS = """
[profiles.default]
functions = ["tests.recovery.ledger:file_receipt"]
tool_groups = ["shell"]
store = {store}
"""


def step_of(call_id):
    return int(call_id.split("_")[1])


@cache
def _screen(number):
    png, noise = io.BytesIO(), random.Random(number).randbytes(WIDTH * HEIGHT // 100)
    Image.frombytes("L", (WIDTH // 10, HEIGHT // 10), noise).resize((WIDTH, HEIGHT), 0).save(png, "PNG")
    return png.getvalue()


class World:
    def __init__(self, folder, *, store=True):
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        (self.home / "settings.toml").write_text(_SETTINGS.format(store=str(store).lower()))
        self._ledger = folder / "ledger"
        self._ledger.touch()
        self._serials = itertools.count(1)
        self._step, self._last_step = LOOK, EDITED
        self.interjections = []  # items that the model sends first, each in place of its next reply
        self.bad_screens = []  # the same for screenshots

    def __enter__(self):
        self._stack = ExitStack()
        self.model = self._stack.enter_context(ResponsesServer(self._reply))
        self.cloud = self._stack.enter_context(W365Server())
        self.cloud.screen = self._screenshot
        self.cloud.screen_size = WIDTH, HEIGHT
        self.cloud.on_input = self._landed
        own = {"HANDRAIL_HOME": str(self.home), ledger.VARIABLE: str(self._ledger)}
        self.variables = environment(self.model, self.cloud) | own
        self._stack.enter_context(mock.patch.dict(os.environ, self.variables))
        return self

    def __exit__(self, *_):
        self._stack.close()

    def wrap_up(self):
        """End the task after the next step."""
        self._last_step = min(self._step + 1, EDITED)

    def _screenshot(self):
        return self.bad_screens.pop() if self.bad_screens else _screen(len(self.cloud.inputs))

    def _landed(self, call):
        ledger.note("landed", input=ledger.label(call.arguments) or call.tool, function=False)

    def _reply(self, request):
        if request.acknowledged:
            ledger.note("acknowledged", checks=request.acknowledged)
        if request.outputs:
            self._step = step_of(request.outputs[-1]["call_id"]) + 1
        elif any("already begun" in message for message in request.messages):
            self._step = min(self._step + 1, DONE)
        if self.interjections:
            return self._named(self._step - 1, self.interjections.pop())
        if self._step > self._last_step:
            return "All done."
        return [reasoning("Next."), *(self._named(self._step, call) for call in self._calls())]

    def _named(self, step, call):
        return call | {"call_id": f"call_{step}_{next(self._serials)}"}

    def _calls(self):
        serial = next(self._serials)
        press, text = click(serial % WIDTH, serial // WIDTH), f"draft {serial}"
        flagged = [computer(press, checks=[check(f"sc_{serial}_a"), check(f"sc_{serial}_b")])]
        return {
            LOOK: [computer(SCREENSHOT)],
            FILL: [computer(press, typed(text))],
            MIXED: [
                function("file_receipt", text=text),
                computer(press),
                function("execute_shell_command", command=f"echo {serial}"),
            ],
            FLAGGED: flagged,
            DENIED: [computer(typed(text))],
            FLAGGED_DENIED: flagged,
            QUESTION: [function("ask_reviewer", question="Which account?")],
            EDITED: [computer(typed(text))],
        }[self._step]
