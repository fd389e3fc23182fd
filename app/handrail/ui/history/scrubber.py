"""The slider through a session, with a sign over each scene that is worth a look."""

from collections.abc import Mapping

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle, QStyleOptionSlider

from handrail.domain.replay import Flag
from handrail.ui.theme import Role, icon

SIGNS: dict[Flag, tuple[str, Role, str]] = {
    "denied": ("cancel", "danger", "Denied"),
    "edited": ("pencil", "accent", "Edited"),
    "control": ("account", "accent", "Takeover"),
    "warning": ("alert", "warning", "Warning"),
}
_SIGN = 14


class Scrubber(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._flags: Mapping[int, Flag] = {}
        self._signs: list[tuple[int, Flag]] | None = None
        self._signs_width = 0
        self.setObjectName("scrubber")
        self.setAccessibleName("Step")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedHeight(2 * _SIGN + 18)

    def start_over(self, count: int, flags: Mapping[int, Flag], at: int) -> None:
        """Silently."""
        self._flags, self._signs = flags, None
        self.blockSignals(True)
        self.setMaximum(count - 1)
        self.setValue(at)
        self.blockSignals(False)
        self.update()

    def flagged(self, way: int) -> int | None:
        """The nearest flagged scene that lies that way."""
        beyond = (place for place in self._flags if (place - self.value()) * way > 0)
        return min(beyond, key=lambda place: place * way, default=None)

    def _handle(self) -> int:
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        parts = QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle
        return self.style().subControlRect(*parts, self).width()

    def _placed_signs(self) -> list[tuple[int, Flag]]:
        """Where signs would overlap, the weightier stays."""
        if self._signs is None or self._signs_width != self.width():
            self._signs, self._signs_width, handle = [], self.width(), self._handle()
            taken: set[int] = set()
            for place, flag in sorted(self._flags.items(), key=lambda each: list(SIGNS).index(each[1])):
                x = QStyle.sliderPositionFromValue(0, self.maximum(), place, self.width() - handle)
                if x not in taken:
                    taken.update(range(x - _SIGN + 1, x + _SIGN))
                    self._signs.append((x + (handle - _SIGN) // 2, flag))
        return self._signs

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for x, flag in self._placed_signs():
                icon(*SIGNS[flag][:2]).paint(painter, QRect(x, 0, _SIGN, _SIGN))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click goes straight to that place, on every system."""
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            handle = self._handle()
            x = round(event.position().x()) - handle // 2
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width() - handle))
