"""Looking at one session's screen: now, once it has settled, or against what was shown."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from handrail.domain.actions import Action, Look, points
from handrail.domain.errors import ComputerGone, HandrailError
from handrail.domain.pixels import Picture, decode_live, in_memory
from handrail.domain.ports import Computer
from handrail.domain.screen import Box, Element, Frame, Point
from handrail.engine.parts import Timing
from handrail.journal.frames import Frames
from handrail.review.changes import MOTION_SAMPLES, Motion, compare
from handrail.review.settling import Settling

_FRESH_SECONDS = 0.25


@dataclass(frozen=True)
class _Input:
    before: Picture
    at: float
    points: Sequence[Point]


class Eyes:
    def __init__(self, computer: Computer, frames: Frames, session: str, timing: Timing) -> None:
        self.just_seen: bytes | None = None  # spares the computer a screenshot for whoever is watching
        self._computer = computer
        self._frames = frames
        self._session = session
        self._timing = timing
        self._unsettled: _Input | None = None
        self._pointer: tuple[Point, ...] = ()
        self._last_tree: Element | None = None
        self._motion = Motion()  # of this step's screen
        self._last_watched_motion = self._motion  # good enough for settling, never for the screen check
        self._attempts = 0
        self._watched: str | None = None

    def begin_step(self) -> None:
        self._motion, self._attempts = Motion(), 0

    def note_input(self, action: Action, before: Picture) -> None:
        self._pointer = points(action)[-1:] or self._pointer
        if not isinstance(action, Look):
            self._unsettled = _Input(before, time.monotonic(), self._pointer)

    async def now(self) -> Picture:
        png = self.just_seen = await self._computer.screenshot()
        asyncio.get_running_loop().call_later(_FRESH_SECONDS, self._forget, png)
        return await asyncio.to_thread(decode_live, png)

    def _forget(self, png: bytes) -> None:
        if self.just_seen is png:
            self.just_seen = None

    async def settled(self, likely: Callable[[Frame, bytes], None] | None = None) -> Picture:
        """The screen once it has finished reacting to the last input. `likely` hears of each new one."""
        if (sent := self._unsettled) is None:
            return await self.now()
        settling = Settling(sent.before.pixels, sent.at, sent.points, self._last_watched_motion)
        picture = None
        while True:
            asked = time.monotonic()
            earlier, picture = picture, await self.now()
            if likely and picture is not earlier:
                likely(picture.frame, picture.png)
            if await asyncio.to_thread(settling.add, picture.pixels, asked):
                self._unsettled = None
                return picture
            await asyncio.sleep(settling.next_look(asked, self._timing.settle_poll) - time.monotonic())

    async def settled_with_tree(self) -> tuple[Picture, Element | None]:
        if self._unsettled:
            return await self.settled(), await self.tree()
        reading = asyncio.create_task(self.tree())
        try:
            return await self.now(), await reading
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    async def tree(self, patience: float = 1) -> Element | None:
        """None if the computer has none or is slow: an unknown target beats a late dialog."""
        self._last_tree = None
        try:
            async with asyncio.timeout(self._timing.tree * patience):
                self._last_tree = await self._computer.tree()
        except ComputerGone:
            raise
        except (TimeoutError, HandrailError):
            pass
        return self._last_tree

    async def keep(self, picture: Picture) -> Frame:
        def store() -> Frame:
            self._frames.put(self._session, picture.frame.hash, picture.png)
            return picture.frame

        return await asyncio.to_thread(store)

    async def recall(self, frame: Frame) -> Picture:
        return in_memory(frame) or await asyncio.to_thread(
            lambda: decode_live(self._frames.get(self._session, frame.hash))
        )

    def has_watched(self, proposal: str) -> bool:
        return self._watched == proposal

    async def watch(self, proposal: str, shown: Frame) -> None:
        """Learn what moves by itself while the reviewer reads, so that it is no alarm later."""
        self._watched, self._last_watched_motion = proposal, self._motion
        with contextlib.suppress(HandrailError):
            earlier = await self.recall(shown)
            for _ in range(MOTION_SAMPLES):
                await asyncio.sleep(self._timing.motion_poll)
                later = await self.now()
                await asyncio.to_thread(self._motion.add, earlier.pixels, later.pixels)
                earlier = later

    async def changes(self, shown: Frame, now: Picture, actions: Sequence[Action]) -> tuple[Box, ...]:
        """Where the screen differs, in ways that matter, from the one shown."""
        before = await self.recall(shown)
        if before is now:
            return ()
        if now.frame.size != shown.size:
            return (Box(0, 0, now.frame.size.width, now.frame.size.height),)
        spots = [*(point for action in actions for point in points(action)), *self._pointer]
        return await asyncio.to_thread(
            compare,
            before.pixels,
            now.pixels,
            motion=self._motion,
            points=spots,
            attempt=self._attempts,
            tree=self._last_tree,
        )

    def note_asked_again(self) -> None:
        self._attempts += 1
