"""Large screens are shown to the model smaller, and its points are mapped back."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from msgspec.structs import astuple
from PIL import Image

from handrail.domain.actions import Action, points, require_on_screen, with_points
from handrail.domain.pixels import decode_live
from handrail.domain.png import PngEncoder
from handrail.domain.screen import Point, Size
from handrail.domain.value import Value

LARGEST = Size(1920, 1200)
_shrinker = ThreadPoolExecutor(1, "shrinker")


class View(Value, frozen=True):
    screen: Size

    @property
    def shown(self) -> Size:
        width, height = self.screen.width, self.screen.height
        scale = min(1, LARGEST.width / width, LARGEST.height / height)
        return Size(max(1, round(width * scale)), max(1, round(height * scale)))

    @property
    def scaled(self) -> bool:
        return self.shown != self.screen

    def on_screen(self, action: Action) -> Action:
        """Each point goes to the middle of the screen pixels that its one pixel stands for."""
        screen, shown = self.screen, self.shown
        require_on_screen(action, shown)
        moved = tuple(
            Point(
                (2 * point.x + 1) * screen.width // (2 * shown.width),
                (2 * point.y + 1) * screen.height // (2 * shown.height),
            )
            for point in points(action)
        )
        return with_points(action, moved)


def shrink(png: bytes) -> Future[bytes]:
    """Starts at once. With one thread for all, a second request for a frame finds the first one's result."""
    return _shrinker.submit(_shrunk, png)


@lru_cache(maxsize=2)
def _shrunk(png: bytes) -> bytes:
    picture = decode_live(png)
    size = astuple(View(picture.frame.size).shown)
    smaller = Image.fromarray(picture.pixels).resize(size, Image.Resampling.HAMMING, reducing_gap=1)
    return PngEncoder().encode(memoryview(smaller.tobytes()), *size)
