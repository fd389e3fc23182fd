"""One session's picture: video where it plays, screenshots until then and otherwise."""

import asyncio
import contextlib
import time

from PySide6.QtCore import QRect, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError
from handrail.domain.screen import Size
from handrail.ui.frame_images import image_of
from handrail.ui.theme import colours
from handrail.ui.viewer.canvas import Canvas
from handrail.ui.viewer.frames import age_words, doze_after, rest_after
from handrail.ui.viewer.keyboard import KeyboardClaim
from handrail.ui.viewer.relay import Relay
from handrail.ui.viewer.video import STOP_MS, Video
from handrail.ui.widgets import spawn

RECHECK_SECONDS = 15.0  # between screenshots while video plays, to notice if it freezes
_FAILURES = 3  # screenshots in a row, before the screen counts as lost
_AGENT_FIRST_SECONDS = 2.0
_EDGE = 4


class Stage(QWidget):
    """Lives only while its session is on show."""

    changed = Signal()
    lost = Signal()  # the picture that a person was looking at is gone
    complained = Signal(str)

    def __init__(self, desk: Desk, session: str, screen: Size) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 135)
        self._desk, self.session = desk, session
        self._agent_acting = False
        self.video_problem = self.screenshot_problem = ""
        self._in_control = self._was_playing = self._closed = False
        self._video: Video | None = None
        self._pictured_at: float | None = None
        self._latest: tuple[bytes, QImage] | None = None
        self._changed_at = 0.0
        self._hurry = asyncio.Event()
        self.keyboard = KeyboardClaim(self)
        self._relay = Relay(desk, session, self._arrange, self._complain)
        self._canvas = Canvas(self)
        self._canvas.screen_size = QSize(screen.width, screen.height)
        self._canvas.installEventFilter(self.keyboard)
        self._canvas.acted.connect(lambda action, repeat: self._relay.send(action, repeat=repeat))
        self._canvas.refused.connect(self.complained)
        self._fetching = spawn(self._fetch_screenshots(), self._complain)
        # Waits, so that stepping through the session list starts no webviews and two never overlap.
        self._video_start = QTimer(self, singleShot=True, interval=STOP_MS + 100)
        self._video_start.timeout.connect(self._open_video)
        self._looking = QTimer(self)
        self._looking.timeout.connect(self._look)

    @property
    def playing(self) -> bool:
        return self._video is not None and self._video.playing

    @property
    def wants_video(self) -> bool:
        return self._video is not None or self._video_start.isActive()

    @property
    def has_keyboard(self) -> bool:
        focus = QApplication.focusWidget()
        return self._in_control and focus is not None and self.isAncestorOf(focus)

    @property
    def caption(self) -> str:
        if self.playing:
            return "Live video"
        if self._pictured_at is None:
            return "Connecting…"
        return f"Screenshots · {age_words(time.monotonic() - self._pictured_at)}"

    def start_video(self) -> None:
        if not self.wants_video:
            self.video_problem = ""
            self._video_start.start()
            self.changed.emit()

    def stop_video(self) -> None:
        self._video_start.stop()
        self._looking.stop()
        video, self._video = self._video, None
        self.video_problem, self._was_playing = "", False
        self._arrange()
        if video:
            video.close()
        self._hurry.set()

    def set_agent_acting(self, on: bool) -> None:
        self._agent_acting = on
        if on and not self.playing:
            self._changed_at = time.monotonic()
            self._hurry.set()

    def set_in_control(self, on: bool) -> None:
        if on == self._in_control:
            return
        self._in_control = self.keyboard.active = on
        self.keyboard.begun = False
        if not on:
            self._relay.discard()
        self._canvas.take_input(on)
        self._hurry.set()
        self._arrange()
        self.update()

    def focus_screen(self) -> None:
        self._canvas.setFocus()

    async def finish_input(self) -> None:
        self._canvas.flush()
        await self._relay.finish()

    def shut_down(self) -> None:
        self.blockSignals(True)
        self._closed = True
        self.set_in_control(False)
        self.stop_video()
        self._fetching.cancel()
        self.hide()
        QTimer.singleShot(STOP_MS, self, self.deleteLater)

    def resizeEvent(self, _: object) -> None:
        self._place()

    def paintEvent(self, _: object) -> None:
        width = _EDGE if self._in_control else 1
        with QPainter(self) as painter:
            painter.setPen(QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(colours().warning if self._in_control else colours().border))
            painter.drawRect(self._canvas.geometry().adjusted(-width, -width, width, width))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return not self._in_control and super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The webview passes up the keys that its page did not use. They are not the window's."""
        event.setAccepted(self._in_control)

    def _complain(self, sentence: str) -> None:
        if not self._closed:
            self.complained.emit(sentence)

    def _place(self) -> None:
        room = self.rect().adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE)
        size = QSizeF(self._canvas.screen_size).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        picture = QRect(room.topLeft(), size.toSize())
        picture.moveLeft(room.left() + (room.width() - picture.width()) // 2)
        self._canvas.setGeometry(picture)
        if self._video:
            self._video.view.setGeometry(picture)
        self.update()

    def _open_video(self) -> None:
        try:
            self._video = Video(self._desk, self.session, self, self._video_changed)
        except ImportError as error:
            self.video_problem = f"The video player cannot start on this machine: {error}."
        else:
            self._place()
            self._video.view.lower()
            self._video.view.show()
        self._arrange()

    def _look(self) -> None:
        if self._video:
            was_sure = not self._video.misses
            self._video.look()
            if was_sure and self._video and self._video.misses:
                self._hurry.set()

    def _video_changed(self) -> None:
        if (video := self._video) is None:
            return
        stopped, self._was_playing = self._was_playing and not video.playing, video.playing
        if video.gave_up:
            self.stop_video()
        elif video.link.connected:
            self._looking.start(2000 if video.playing else 100)
        else:
            self._looking.stop()
        self.video_problem = video.problem
        if stopped:
            self._hurry.set()
            if not video.link.connected:
                self.lost.emit()
        self._arrange()

    def _arrange(self) -> None:
        """The one place that decides which picture shows and where input goes."""
        if self._closed:
            return
        video, direct = self._video, False
        if video:
            video.link.want_control(self._in_control and video.playing)
            direct = video.link.controlling
        if not direct and self.has_keyboard:
            self.focus_screen()
        if video:
            if direct and (listener := video.view.focusProxy()):
                listener.installEventFilter(self.keyboard)
            video.view.setEnabled(direct)
        self._canvas.set_see_through(self.playing)
        # A click must not overtake keys that are still on their way.
        self._canvas.setAttribute(
            Qt.WidgetAttribute.WA_TransparentForMouseEvents, direct and not self._relay.busy
        )
        self.changed.emit()

    async def _fetch_screenshots(self) -> None:
        failures = 0
        while True:
            began = time.monotonic()
            if self._agent_acting and self._pictured_at and began - self._pictured_at < _AGENT_FIRST_SECONDS:
                await asyncio.sleep(0.1)
                continue
            self._hurry.clear()
            try:
                await self._take_screenshot(began)
            except HandrailError as error:
                failures += 1
                self._miss(str(error), failures)
                await asyncio.sleep(min(failures / 2, 5))
                continue
            failures, took = 0, time.monotonic() - began
            await asyncio.sleep(rest_after(took, in_control=self.has_keyboard and not self.playing))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._doze()):
                    await self._hurry.wait()

    def _doze(self) -> float:
        if self._video and self._video.playing:
            return 0 if self._video.misses else RECHECK_SECONDS
        return 0 if self._in_control else doze_after(time.monotonic() - self._changed_at)

    async def _take_screenshot(self, began: float) -> None:
        png = await self._desk.live_png(self.session)
        if not self._latest or png != self._latest[0]:
            image = await asyncio.to_thread(image_of, png)
            self._latest, self._changed_at = (png, image), began
            if image.size() != self._canvas.screen_size:
                self._canvas.screen_size = image.size()
                self._place()
            self._canvas.show_image(image)
        self._pictured_at, self.screenshot_problem = began, ""
        if self._video:
            self._video.compare(self._latest[1])
        self.changed.emit()

    def _miss(self, reason: str, failures: int) -> None:
        if failures < _FAILURES:
            return
        if self._video:
            self._video.do_without_screenshots()
        self.screenshot_problem = f"The screen cannot be fetched. {reason}"
        self.changed.emit()
        if not self.playing:
            self.lost.emit()
