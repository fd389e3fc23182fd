"""Faults, each of which can be set off at any point of a session in the real engine."""

import asyncio
import errno
import io
import json
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from unittest import mock

import sqlalchemy as sa
from PIL import Image

from handrail.domain import limits
from handrail.engine.parts import Timing
from handrail.journal.database import Database
from handrail.journal.journal import Journal
from tests.recovery import ledger
from tests.recovery.boundaries import at_boundaries
from tests.recovery.reviewer import supervise
from tests.servers.responses import WAIT, Cut, Drop, Failed, Status, computer, typed
from tests.support.rig import QUICK

# The real back-off, and an outage measured against it, both this many times faster.
SPEED = 100
MODEL = ("before respond",)
INPUT = ("before perform",)
COMPUTER = ("before check_out", "before perform", "after perform", "before check_in")


@dataclass(frozen=True)
class Fault:
    where: tuple[str, ...]
    strike: Callable
    needs_retry: bool = False


class Run:
    """One session, and the means of harming it."""

    def __init__(self, world):
        self.world, self.model, self.cloud = world, world.model, world.cloud
        self._slept = 0
        retries = tuple(seconds / SPEED for seconds in Timing().retries)
        # No sampling of the screen while the reviewer reads, which could use up a bad screenshot.
        self.timing = replace(
            QUICK, retries=retries, motion_poll=600, clock=lambda: time.time() + self._slept
        )

    async def play(self, fault=None, boundary=None, *, briefly=False):
        """Returns the boundaries that the session passed. `briefly` ends its task soon after the fault."""
        passed = []

        def reached(name):
            if len(passed) == boundary:
                fault.strike(self)
                if briefly:
                    self.world.wrap_up()
            passed.append(name)

        with at_boundaries(reached):
            await supervise(self.world.home, self.timing, self.reconnect)
        unused = self.model.faults or self.world.interjections or self.world.bad_screens
        assert len(passed) > (boundary or 0) and not unused, "The fault was never met."
        return passed

    async def play_on_full_disk(self, write, lasting):
        """Fail the write with that number, and if `lasting` all others until Retry. Returns their count."""
        disk = _Disk(write, lasting)
        Journal(self.world.home).close()
        with disk.installed(), at_boundaries(lambda _: None):
            await supervise(self.world.home, self.timing, disk.free)
        assert disk.writes > (write or 0), "The fault was never met."
        return disk.writes

    def disconnect(self, seconds=None):
        self.model.offline = True
        self.cloud.fail("*", "drop", times=None)
        if seconds:
            asyncio.get_running_loop().call_later(seconds / SPEED, self.reconnect)

    def reconnect(self):
        self.model.offline = False
        self.cloud.heal()

    def sleep(self, hours):
        self._slept += hours * 3600
        self.cloud.hang_up()


class _Disk:
    def __init__(self, fails_at, lasting):
        self.writes, self._fails_at, self._lasting, self._full = 0, fails_at, lasting, False

    def _refuses(self):
        self.writes += 1
        if self.writes - 1 != self._fails_at:
            return self._full
        ledger.note("disk", full=True)
        self._full = self._lasting
        return True

    def free(self):
        ledger.note("disk", full=False)
        self._full = False

    @contextmanager
    def installed(self):
        real_writing, real_sync = Database.writing, os.fsync

        @contextmanager
        def writing(database):
            with real_writing(database) as connection:
                yield connection
                if self._refuses():
                    full = sqlite3.OperationalError("database or disk is full")
                    raise sa.exc.OperationalError("COMMIT", None, full)

        def sync(descriptor):
            if self._refuses():
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real_sync(descriptor)

        with mock.patch.object(Database, "writing", writing), mock.patch.object(os, "fsync", sync):
            yield


def _model(*faults):
    return Fault(MODEL, lambda run: run.model.fail(*faults))


def _says(make_call, needs_retry=False):
    return Fault(MODEL, lambda run: run.world.interjections.append(make_call()), needs_retry)


def _shows(make_png):
    return Fault(("after Decided",), lambda run: run.world.bad_screens.append(make_png()), needs_retry=True)


@cache
def _too_many_pixels():
    png = io.BytesIO()
    Image.new("1", (8000, limits.FRAME_PIXELS // 8000 + 1)).save(png, "PNG")
    return png.getvalue()


FAULTS = {
    "model 429": _model(Status(429, retry_after=0.05), Status(429)),
    "model 5xx": _model(Status(500), Status(502), Status(503)),
    "stream cut": _model(Cut(), Cut(cleanly=True), Drop()),
    "stream failed": _model(Failed(), Failed(event="error")),
    "computer 503": Fault(COMPUTER, lambda run: run.cloud.fail("*", 503, times=2)),
    "token expired": Fault(COMPUTER, lambda run: run.cloud.fail("*", 401)),
    "answer to input lost": Fault(INPUT, lambda run: run.cloud.fail("input", "drop", landed=True)),
    "network down for a minute": Fault(MODEL + COMPUTER, lambda run: run.disconnect(60)),
    "network down for good": Fault(MODEL + COMPUTER, Run.disconnect, needs_retry=True),
    "nine hours asleep": Fault((*MODEL, *INPUT, "after Proposed"), lambda run: run.sleep(9)),
    "too many actions": _says(lambda: computer(*[WAIT] * (limits.ACTIONS_PER_REPLY + 1))),
    "text too long": _says(lambda: computer(typed("a" * (limits.TEXT_CHARACTERS + 1)))),
    "nested too deeply": _says(lambda: computer(WAIT | {"more": json.loads("[" * 200 + "]" * 200)})),
    "reply too large": _says(lambda: computer(typed("a" * 17 * 2**20)), needs_retry=True),
    "frame with too many pixels": _shows(_too_many_pixels),
    "frame with too many bytes": _shows(lambda: _too_many_pixels() + bytes(limits.FRAME_BYTES)),
}


def places(fault, boundaries):
    return [number for number, name in enumerate(boundaries) if name in fault.where]
