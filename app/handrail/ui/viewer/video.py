"""The embedded video of one session, and whether a picture really arrives in it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from handrail.domain.desk import Desk
from handrail.ui.viewer.likeness import Sketch, alike, is_black, is_flat, sketch
from handrail.ui.viewer.link import ViewerLink

PICTURE_SECONDS = 20.0  # connected with no picture for this long, and it is given up
STOP_MS = 400  # for the viewer to hang up before its webview goes
_MISSES = 3  # screenshots in a row that playing video may differ from
NO_PICTURE = "The video does not play inside this window. It may in its own window."


class Video:
    def __init__(self, desk: Desk, session: str, parent: QWidget, on_change: Callable[[], None]) -> None:
        from handrail.ui.viewer.embedded import EmbeddedViewer

        self._on_change = on_change
        self.view = EmbeddedViewer(parent, lambda kind, value: self.link.report(kind, value))
        self.link = ViewerLink(desk, session, self.view, self._link_changed)
        self.playing = False
        self.misses = 0
        self._alone = False  # screenshots are failing, so there is nothing to hold it against
        self._no_picture = False
        self._hoping_since = time.monotonic()
        self._screenshot: Sketch | None = None

    @property
    def gave_up(self) -> bool:
        return self._no_picture or self.link.gave_up

    @property
    def problem(self) -> str:
        return NO_PICTURE if self._no_picture else self.link.problem

    def compare(self, screenshot: QImage) -> None:
        """Hold the video against a screenshot taken just now."""
        self._screenshot, self._alone = sketch(screenshot), False
        if not self.playing:
            self.look()
            return
        self.misses = 0 if alike(self._sketch(), self._screenshot) else self.misses + 1
        if self.misses >= _MISSES:
            self._set_playing(False)

    def do_without_screenshots(self) -> None:
        self._screenshot, self._alone, self.misses = None, True, 0

    def look(self) -> None:
        """Called several times a second."""
        if not self.link.connected:
            return
        video, screenshot = self._sketch(), self._screenshot
        if self.playing:
            if is_black(video) and not (screenshot and is_black(screenshot)):
                self.misses = max(self.misses, 1)  # asks for a screenshot to settle it
        elif screenshot and (is_flat(screenshot) or is_black(screenshot)):
            self._hoping_since = time.monotonic()  # a blank screen proves nothing either way
        elif alike(video, screenshot) if screenshot else self._alone and not is_flat(video):
            self._set_playing(True)
        elif time.monotonic() - self._hoping_since > PICTURE_SECONDS:
            self._no_picture = True
            self._on_change()

    def close(self) -> None:
        self.link.stop()
        self.view.setEnabled(False)
        self.view.hide()
        QTimer.singleShot(STOP_MS, self.view, self.view.deleteLater)

    def _sketch(self) -> Sketch:
        return sketch(self.view.grab().toImage())

    def _set_playing(self, playing: bool) -> None:
        self.playing, self.misses, self._hoping_since = playing, 0, time.monotonic()
        self._on_change()

    def _link_changed(self) -> None:
        self._set_playing(self.playing and self.link.connected)
