"""Where two frames differ, as tiles and patches, and the shapes that mean nothing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from handrail.domain.pixels import Pixels
from handrail.domain.screen import Box

TILE = 8
# Out of 255. A smaller change in colour is dithering or a fading shadow.
TOLERANCE = 10

Mask = NDArray[np.bool_]


def distance(one: Pixels, other: Pixels) -> Pixels:
    apart: Pixels = np.maximum(one, other)
    apart -= np.minimum(one, other)
    return apart


def differing(one: Pixels, other: Pixels, tolerance: int = TOLERANCE) -> Mask:
    over = distance(one, other) > tolerance
    return over[..., 0] | over[..., 1] | over[..., 2]


def changed_tiles(earlier: Pixels, later: Pixels) -> Mask:
    height, width, _ = earlier.shape
    peaks = np.zeros((-(-height // TILE), -(-width // TILE) * TILE * 3), np.uint8)
    # A row of tiles at a time stays in the processor's cache.
    for row in range(len(peaks)):
        one, other = earlier[row * TILE : (row + 1) * TILE], later[row * TILE : (row + 1) * TILE]
        if not np.array_equal(one, other):
            peaks[row, : width * 3] = distance(one, other).reshape(-1, width * 3).max(axis=0)
    # Eight flags read as one number, so a tile's row is three of them.
    words = (peaks > TOLERANCE).view(np.uint64)
    return np.asarray((words[:, ::3] | words[:, 1::3] | words[:, 2::3]) > 0)


def drawn_tiles(pixels: Pixels) -> Mask:
    """The tiles that are not of one colour, judged by a sample of their green."""
    rows, columns = -(-pixels.shape[0] // TILE), -(-pixels.shape[1] // TILE)
    sample = np.ascontiguousarray(pixels[::2, :, 1])
    steps = np.zeros((rows * TILE // 2, columns * TILE), np.uint8)
    steps[: len(sample), 1 : sample.shape[1]] = distance(sample[:, 1:], sample[:, :-1])
    peaks = steps.reshape(rows, TILE // 2, -1).max(axis=1)
    return np.asarray((peaks > TOLERANCE).view(np.uint64) > 0)


def grown(tiles: Mask) -> Mask:
    """With each tile's eight neighbours."""
    taller = tiles.copy()
    taller[..., 1:, :] |= tiles[..., :-1, :]
    taller[..., :-1, :] |= tiles[..., 1:, :]
    wider = taller.copy()
    wider[..., 1:] |= taller[..., :-1]
    wider[..., :-1] |= taller[..., 1:]
    return wider


def tiles_under(box: Box) -> tuple[slice, slice]:
    def span(start: int, length: int) -> slice:
        return slice(max(0, start // TILE), max(0, -(-(start + length) // TILE)))

    return span(box.y, box.height), span(box.x, box.width)


def crop(pixels: Pixels, box: Box) -> Pixels:
    return pixels[box.y : box.y + box.height, box.x : box.x + box.width]


def padded(box: Box, across: int, down: int) -> Box:
    return Box(box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down)


def contains(outer: Box, inner: Box) -> bool:
    across = outer.x <= inner.x and inner.x + inner.width <= outer.x + outer.width
    return across and outer.y <= inner.y and inner.y + inner.height <= outer.y + outer.height


def islands(tiles: Mask) -> list[Box]:
    """The bounds, in pixels, of each group of touching tiles."""
    rows, edges = np.nonzero(np.diff(tiles, axis=1, prepend=False, append=False))
    runs = list(zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True))
    leaders = list(range(len(runs)))

    def leader(run: int) -> int:
        while leaders[run] != run:
            leaders[run] = leaders[leaders[run]]
            run = leaders[run]
        return run

    first = 0
    for index, (row, start, stop) in enumerate(runs):
        while (runs[first][0], runs[first][2]) < (row - 1, start):
            first += 1
        above = first
        while runs[above][0] < row and runs[above][1] <= stop:
            leaders[leader(above)] = leader(index)
            above += 1
    bounds: dict[int, tuple[int, int, int]] = {}
    bottoms: dict[int, int] = {}
    for index, (row, start, stop) in enumerate(runs):
        group = leader(index)
        top, left, right = bounds.get(group, (row, start, stop))
        bounds[group], bottoms[group] = (top, min(left, start), max(right, stop)), row + 1
    return [
        Box(left * TILE, top * TILE, (right - left) * TILE, (bottoms[group] - top) * TILE)
        for group, (top, left, right) in bounds.items()
    ]


@dataclass
class Patch:
    """One group of changed tiles."""

    tiles: Box
    earlier: Pixels
    later: Pixels

    @cached_property
    def box(self) -> Box:
        """Tight round the changed pixels, unless the patch is so large that it makes no odds."""
        height, width, _ = self.later.shape
        x, y = self.tiles.x, self.tiles.y
        if min(self.tiles.width, self.tiles.height) > 128:
            return Box(x, y, min(self.tiles.width, width - x), min(self.tiles.height, height - y))
        changed = differing(crop(self.earlier, self.tiles), crop(self.later, self.tiles))
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        left, top = int(columns[0]), int(rows[0])
        return Box(x + left, y + top, int(columns[-1]) + 1 - left, int(rows[-1]) + 1 - top)

    @cached_property
    def changed(self) -> Mask:
        return differing(crop(self.earlier, self.box), crop(self.later, self.box))

    def is_caret(self) -> bool:
        """A thin upright line of one colour that came or went."""
        if self.tiles.width > 32 or not 12 <= self.box.height <= 128:
            return False
        if self.box.width > (2 if self.box.height < 32 else 3) or self.changed.any(axis=1).mean() < 0.5:
            return False
        before, after = crop(self.earlier, self.box), crop(self.later, self.box)
        inverted = distance(before, ~after).max() <= TOLERANCE
        return bool(inverted or min(np.ptp(side, axis=0).max() for side in (before, after)) <= TOLERANCE)

    def is_pointer(self) -> bool:
        """An arrow: from its tip, one side runs straight down and the other slants."""
        if self.tiles.width > 64 or not (15 <= self.box.height <= 52 and self.box.width >= 9):
            return False
        if not 0.5 <= self.box.width / self.box.height <= 0.8:
            return False
        head = self.changed[: self.box.height * 11 // 20]
        rows = np.flatnonzero(head.any(axis=1))
        if len(rows) < 0.7 * len(head):
            return False
        lefts, rights = head[rows].argmax(axis=1), self.box.width - 1 - head[rows, ::-1].argmax(axis=1)
        return bool((lefts <= 2).mean() >= 0.7 and (np.abs(rights - rows - 0.5) <= 2).mean() >= 0.8)

    def is_scroll_bar(self) -> bool:
        """A long, thin, solid bar that faded in or out."""
        if min(self.tiles.width, self.tiles.height) > 32:
            return False
        thickness, length = sorted((self.box.width, self.box.height))
        if not (3 <= thickness <= 12 and length >= 64) or self.changed.mean() < 0.7:
            return False
        # Text that a bar replaced would make one of the two frames uneven along the bar.
        along = int(self.box.width > self.box.height)
        sides = (crop(self.earlier, self.box), crop(self.later, self.box))
        return all((np.abs(np.diff(side.astype(np.int16), axis=along)) > 40).mean() < 0.04 for side in sides)

    def is_rewritten(self) -> bool:
        """Marks on the same plain ground before and after, as when a digit changes."""
        if self.box.height < 5 or self.box.width < 2:
            return False
        around = Box(max(0, self.box.x - 2), max(0, self.box.y - 2), self.box.width + 4, self.box.height + 4)
        sides = [crop(side, around)[..., 1] for side in (self.earlier, self.later)]
        grounds = [int(np.bincount(side.ravel()).argmax()) for side in sides]
        return grounds[0] == grounds[1] and all(np.ptp(side) > 60 for side in sides)

    def is_trivial(self) -> bool:
        return self.is_caret() or self.is_pointer() or self.is_scroll_bar()


def patches(tiles: Mask, earlier: Pixels, later: Pixels) -> list[Patch]:
    return [Patch(box, earlier, later) for box in islands(tiles)]
