"""Whether the screen has changed, in a way that matters, since it was shown to the reviewer."""

import re
import zlib
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from handrail.domain.pixels import Pixels
from handrail.domain.screen import Box, Element, Point
from handrail.review.differences import (
    TILE,
    Mask,
    changed_tiles,
    contains,
    differing,
    drawn_tiles,
    grown,
    islands,
    padded,
    patches,
    tiles_under,
)
from handrail.review.tree import Tree

# The screen is sampled this many times while a proposal waits, unless it is decided sooner.
MOTION_SAMPLES = 16
_MOST_BOXES = 24
# Re-asks of one step after which, away from the target, these stop counting:
_IGNORE_RESTLESS_FROM = 2  # parts that have changed more than once
_IGNORE_SMALL_FROM = 3  # changes smaller than a dialog
_IGNORE_ALL_FROM = 5
_DIALOG_SHARE = 0.04
_VIDEO_SIDE = 100
_TIME = re.compile(r"\b\d{1,2}:\d\d\b")


class Motion:
    """Which tiles changed between samples of the screen. It keeps no pixels."""

    def __init__(self) -> None:
        self._shape = (0, 0)
        self._pairs: deque[bytes] = deque(maxlen=MOTION_SAMPLES)

    def add(self, earlier: Pixels, later: Pixels) -> None:
        shape = (-(-later.shape[0] // TILE), -(-later.shape[1] // TILE))
        if shape != self._shape:
            self._shape = shape
            self._pairs.clear()
        tiles = np.zeros(shape, np.bool_)
        if earlier is not later and earlier.shape == later.shape:
            tiles = changed_tiles(earlier, later)
            # A caret is known by its shape. Learning it would hide the digit beside it.
            for patch in patches(tiles, earlier, later):
                if patch.is_caret():
                    tiles[tiles_under(patch.tiles)] = False
        self._pairs.append(zlib.compress(np.packbits(tiles).tobytes()))

    def _history(self, shape: tuple[int, ...]) -> Mask:
        # A copy, since a last sample may still be arriving on another thread.
        pairs = tuple(self._pairs) if shape == self._shape else ()
        bits = np.frombuffer(b"".join(map(zlib.decompress, pairs)), np.uint8)
        size = shape[0] * shape[1]
        return np.unpackbits(bits.reshape(-1, -(-size // 8)), axis=1, count=size).reshape(-1, *shape) > 0

    def times_changed(self, shape: tuple[int, ...]) -> NDArray[np.uint8]:
        return np.asarray(self._history(shape).sum(axis=0, dtype=np.uint8))

    def moving(self, shape: tuple[int, ...]) -> Mask:
        """The tiles of animations. A change that fades in over a few samples and stops is not one."""
        history = self._history(shape)
        times = history.sum(axis=0, dtype=np.uint8)
        if times.max() < 3:
            return np.zeros(shape, np.bool_)
        # Whatever travels passes each tile only now and then, so a tile's surroundings count too.
        nearby = grown(grown(history))
        lasting = np.zeros(shape, np.bool_)
        gap = min(4, len(nearby) - 1)
        for index in range(max(0, len(nearby) - 4), len(nearby)):
            lasting |= nearby[index] & nearby[: max(0, index - gap + 1)].any(axis=0)
        often = nearby.sum(axis=0, dtype=np.uint8) >= 3
        return np.asarray(lasting & often & (times >= 2))


def compare(
    shown: Pixels,
    now: Pixels,
    *,
    motion: Motion,
    points: Sequence[Point],
    attempt: int,
    tree: Element | None = None,
) -> tuple[Box, ...]:
    """The changes that matter. `attempt` counts this step's earlier re-asks for a changed screen."""
    if shown.shape != now.shape:
        return (Box(0, 0, now.shape[1], now.shape[0]),)
    if shown is now or not (tiles := changed_tiles(shown, now)).any():
        return ()
    moving, times = motion.moving(tiles.shape), motion.times_changed(tiles.shape)
    at_target = _target_tiles(tiles.shape, points, tree)
    tiles &= ~moving
    if videos := _videos(moving, times):
        tiles &= ~_video_tiles(videos, shown, times) | (at_target & (attempt < _IGNORE_RESTLESS_FROM))
    if attempt >= _IGNORE_RESTLESS_FROM:
        tiles &= ~(grown(times >= 2) & ~at_target) & ~(grown(moving) & (times >= 1))
    clocks = [*_system_clocks(now, tree), *_ticking(tree, times)]
    counted, elsewhere = [], []
    for patch in patches(tiles, shown, now):
        under = tiles_under(patch.tiles)
        if patch.is_trivial():
            continue
        if (tiles[under] & at_target[under]).any():
            counted.append(patch.box)
        elif any(contains(padded(video, 8, 8), patch.box) for video in videos):
            elsewhere += [patch.box] if patch.is_rewritten() else []
        elif not any(contains(clock, patch.box) for clock in clocks):
            elsewhere.append(patch.box)
    large = sum(box.width * box.height for box in elsewhere) >= _DIALOG_SHARE * now.shape[0] * now.shape[1]
    if counted or attempt < (_IGNORE_ALL_FROM if large else _IGNORE_SMALL_FROM):
        counted += sorted(elsewhere, key=lambda box: -box.width * box.height)
    return _few(counted)


def _videos(moving: Mask, times: NDArray[np.uint8]) -> list[Box]:
    """The rectangles of large animations, whose calm parts change now and then too."""
    boxes = islands(grown(grown(times >= 2))) if moving.any() else []
    large = (box for box in boxes if min(box.width, box.height) >= _VIDEO_SIDE)
    return [box for box in large if moving[tiles_under(box)].mean() >= 0.1]


def _video_tiles(videos: list[Box], shown: Pixels, times: NDArray[np.uint8]) -> Mask:
    """Leaves out writing that has stood still on top of a video."""
    covered, drawn = np.zeros(times.shape, np.bool_), drawn_tiles(shown)
    for box in videos:
        covered[tiles_under(box)] = True
    return np.asarray(covered & ~(drawn & (times < 2) & grown(drawn & (times == 0))))


def _target_tiles(shape: tuple[int, ...], points: Sequence[Point], tree: Element | None) -> Mask:
    tiles = np.zeros(shape, np.bool_)
    controls = Tree(tree)
    for point in set(points):
        tiles[tiles_under(padded(Box(point.x, point.y, 1, 1), 64, 20))] = True
        if node := controls.at(point):
            tiles[tiles_under(node.element.box)] = True
    return tiles


def _system_clocks(screen: Pixels, tree: Element | None) -> Iterator[Box]:
    """Where desktops keep their clock: the end of the taskbar, and the middle or end of a top bar."""
    height, width, _ = screen.shape
    spots = [Box(width // 2 - 90, 0, 180, 32), Box(width - 200, 0, 200, 32)]
    foot = screen[-76:-28, ::8]
    edges = np.flatnonzero(differing(foot[1:], foot[:-1], 4).mean(axis=1) >= 0.8)
    if len(edges):
        top = height - 75 + int(edges[0])
        spots.append(Box(width - 180, top, 180, height - top))
    for spot in spots:
        if not tree or not tree.box.holds(Point(spot.x + spot.width // 2, spot.y + spot.height // 2)):
            yield spot


def _ticking(tree: Element | None, times: NDArray[np.uint8]) -> Iterator[Box]:
    """Clocks and countdowns in the window. A time that stood still, such as an appointment's, is not one."""
    waiting = [tree] if tree and times.max() >= 2 else []
    while waiting:
        element = waiting.pop()
        waiting += element.children
        timed = not element.children and len(element.name) <= 40 and _TIME.search(element.name)
        if timed and times[tiles_under(element.box)].max(initial=0) >= 2:
            yield padded(element.box, 4, 4)


def _few(boxes: list[Box]) -> tuple[Box, ...]:
    """Too many highlights show nothing, so the last one takes in the rest."""
    if len(boxes) <= _MOST_BOXES:
        return tuple(boxes)
    kept, rest = boxes[: _MOST_BOXES - 1], boxes[_MOST_BOXES - 1 :]
    left, top = min(box.x for box in rest), min(box.y for box in rest)
    right, bottom = max(box.x + box.width for box in rest), max(box.y + box.height for box in rest)
    return (*kept, Box(left, top, right - left, bottom - top))
