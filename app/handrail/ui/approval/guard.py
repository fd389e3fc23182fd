"""When a press may count as an approval. Time is an input, in seconds."""

import math

DELAY = 0.5
# A frame is decoded just after its proposal appears, and a window is placed and focused just after it opens.
_FRAME_LAG = 0.25
_FOCUS_LAG = 1.0


class InputGuard:
    """Keeps a press that was meant for something else from approving what has just appeared."""

    def __init__(self) -> None:
        self._since = self._opened = self._clicked = -math.inf

    def remaining(self, now: float) -> float:
        return max(0.0, self._since + DELAY - now)

    def restart(self, now: float) -> None:
        self._since = now

    def opened(self, now: float) -> None:
        self._since = self._opened = now

    def frame_shown(self, now: float) -> None:
        if now - self._since > _FRAME_LAG:
            self._since = now

    def moved(self, now: float) -> None:
        if now - self._opened > _FRAME_LAG:
            self._since = now

    def focused(self, now: float, *, again: bool) -> None:
        if again or now - self._opened > _FOCUS_LAG:
            self._since = now

    def clicked(self, now: float) -> bool:
        """Note a mouse press, and say whether it stands alone rather than in a run of clicks."""
        alone = now - self._clicked >= DELAY
        self._clicked = now
        return alone
