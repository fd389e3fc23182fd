"""When the screen has finished reacting to input."""

from collections.abc import Sequence

import numpy as np

from handrail.domain.pixels import Pixels
from handrail.domain.screen import Point
from handrail.review.changes import Motion
from handrail.review.differences import (
    Mask,
    Patch,
    changed_tiles,
    crop,
    differing,
    drawn_tiles,
    padded,
    patches,
)

REACTION_SECONDS = 0.4
QUIET_SECONDS = 0.1
LONGEST_SECONDS = 3.0
# A highlight covers at most this much of the screen, and has a border at most this thick.
_HIGHLIGHT_SHARE = 0.15
_BORDER = 5


class Settling:
    """Give it each screenshot taken after the input, with the time at which it was asked for."""

    def __init__(self, before: Pixels, started: float, points: Sequence[Point], motion: Motion) -> None:
        self._before = self._last = self._painted = before
        self._started = self._painted_at = started
        self._points = points
        self._motion = motion
        self._moving: Mask | None = None
        self._reacted = False
        self._blank = False

    def add(self, pixels: Pixels, now: float) -> bool:
        """True if this is the frame to use."""
        if pixels is not self._last:
            self._last = pixels
            if self._was_painted(pixels):
                self._painted, self._painted_at = pixels, now
                self._blank = self._reacted and _went_blank(self._before, pixels)
        if now - self._started >= LONGEST_SECONDS:
            return True
        if now - self._painted_at < QUIET_SECONDS:
            return False
        if not self._reacted and now - self._started < REACTION_SECONDS:
            return False
        return not self._blank

    def next_look(self, last: float, every: float) -> float:
        """Timed to the moment when the screen will have been quiet for long enough, if that is near."""
        quiet = self._painted_at + QUIET_SECONDS
        return quiet if last < quiet <= last + 1.5 * every else last + every

    def _was_painted(self, pixels: Pixels) -> bool:
        if pixels.shape != self._painted.shape:
            self._reacted, self._moving = True, None
            return True
        tiles = changed_tiles(self._painted, pixels)
        if not tiles.any():
            return False
        if self._moving is None:
            self._moving = self._motion.moving(tiles.shape)
        painted = False
        for patch in patches(tiles & ~self._moving, self._painted, pixels):
            if not patch.is_trivial():
                painted = True
                self._reacted = self._reacted or not self._is_highlight(patch)
                if self._reacted:
                    break
        # An animation over most of the screen may be hiding the reaction.
        return painted or bool((tiles & self._moving).mean() > 0.5)

    def _is_highlight(self, patch: Patch) -> bool:
        """Hover, press and focus change a control's colours or border, and leave what it says."""
        box = patch.box
        height, width, _ = patch.later.shape
        if box.width * box.height > _HIGHLIGHT_SHARE * width * height:
            return False
        pointed_at = any(map(padded(box, 16, 16).holds, self._points))
        inner = padded(box, -_BORDER, -_BORDER)
        if pointed_at and box.height <= 3:
            return True
        if min(inner.width, inner.height) < 2:
            inner = box
        before, after = crop(patch.earlier, inner), crop(patch.later, inner)
        if inner != box and differing(before, after).mean() < 0.01:
            return True
        one, other = _edges(before), _edges(after)
        drawn = np.count_nonzero(one | other)
        return bool(np.count_nonzero(one ^ other) <= 0.3 * drawn) if drawn else pointed_at


def _edges(pixels: Pixels) -> Mask:
    return differing(pixels[:, 1:], pixels[:, :-1], 32)


def _went_blank(before: Pixels, now: Pixels) -> bool:
    """Whether a page has been emptied, be it the whole screen's or a window's."""
    if before.shape != now.shape:
        return False
    drawn = drawn_tiles(now)
    height = len(drawn)
    if not drawn[height // 8 : height * 9 // 10, 2:-2].any():
        return bool(drawn_tiles(before)[height // 8 : height * 9 // 10, 2:-2].any())
    emptied = drawn_tiles(before) & ~drawn
    emptied[: height // 5] = False  # toolbars
    if emptied.sum() < 0.02 * emptied.size:
        return False
    rows, columns = np.flatnonzero(emptied.any(axis=1)), np.flatnonzero(emptied.any(axis=0))
    # The margins leave out scroll bars and the browser's status bubble.
    page = drawn[rows[0] + 1 : rows[-1] - 2, columns[0] + 2 : columns[-1] - 1]
    return bool(page.size >= 0.2 * drawn.size and not page.any())
