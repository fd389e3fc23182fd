"""Figures by day, as bars or lines. Series differ in pattern and shape, not only in colour."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from handrail.ui.theme import Role, colours

_PATTERNS = (
    Qt.BrushStyle.SolidPattern,
    Qt.BrushStyle.Dense6Pattern,
    Qt.BrushStyle.DiagCrossPattern,
    Qt.BrushStyle.NoBrush,
)
_Align = Qt.AlignmentFlag
_GRID_LINES = 4


class Series(NamedTuple):
    name: str
    role: Role
    values: Sequence[float | None]  # None: nothing to measure on that day
    written: Callable[[float], str]

    def on(self, day: int) -> str:
        value = self.values[day]
        return "–" if value is None else self.written(value)


def _tick(highest: float, *, whole: bool) -> float:
    """The round distance between grid lines."""
    least = max(highest / _GRID_LINES, 1 if whole else 0.01)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= least)


class Plot(QWidget):
    """Bars are stacked. The pointer, or Left and Right, picks a day to read out."""

    picked = Signal(str)

    def __init__(self, name: str, title: str, *, bars: bool) -> None:
        super().__init__()
        self._bars = bars
        self._days: Sequence[date] = ()
        self._series: Sequence[Series] = ()
        self._unit, self._summary = "", ""
        self._day: int | None = None
        self._area = QRectF()
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 110)

    def show_series(self, days: Sequence[date], series: Sequence[Series], unit: str, summary: str) -> None:
        self._days, self._series, self._unit, self._summary = days, series, unit, summary
        self._pick(None)

    def _pick(self, day: int | None) -> None:
        self._day = day = None if day is None or not self._days else max(0, min(day, len(self._days) - 1))
        text = self._summary
        if day is not None:
            figures = ", ".join(f"{each.name.lower()} {each.on(day)}" for each in self._series)
            text = f"{self._days[day]:%a %d %b}: {figures}"
        self.setAccessibleDescription(text)
        self.picked.emit(text)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pick(int((event.position().x() - self._area.left()) / max(self._slot(), 0.01)))

    def leaveEvent(self, event: QEvent) -> None:
        self._pick(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._pick(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()
        elif self._day is None:
            self._pick(len(self._days))
        else:
            self._pick(self._day + (1 if event.key() == Qt.Key.Key_Right else -1))

    def _slot(self) -> float:
        return self._area.width() / max(len(self._days), 1)

    def _x(self, day: int) -> float:
        return self._area.left() + (day + 0.5) * self._slot()

    def paintEvent(self, event: QPaintEvent) -> None:
        by_day = zip(*(each.values for each in self._series), strict=True)
        known = [found for values in by_day if (found := [each for each in values if each is not None])]
        highest = max((sum(values) if self._bars else max(values) for values in known), default=0)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().muted))
            if self.hasFocus():
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if not (highest if self._bars else known):
                painter.drawText(
                    self.rect(), _Align.AlignCenter, "Nothing on these days" if self._days else ""
                )
                return
            scale = self._paint_axes(painter, highest or 1)
            if self._bars:
                self._paint_bars(painter, scale)
            else:
                self._paint_lines(painter, scale)
            if len(self._series) > 1:
                self._paint_legend(painter)

    def _paint_axes(self, painter: QPainter, highest: float) -> float:
        """Returns the pixels to a unit."""
        c, metrics = colours(), painter.fontMetrics()
        tick, line = _tick(highest, whole=not self._unit), metrics.height()
        levels = [number * tick for number in range(math.ceil(highest / tick) + 1)]
        labels = [f"{level:,g}{self._unit}" for level in levels]
        left, top = max(map(metrics.horizontalAdvance, labels)) + 8, line * (1.8 if self._series[1:] else 0.6)
        self._area = area = QRectF(self.rect()).adjusted(left, top, -4, -line - 6)
        scale = area.height() / levels[-1]
        if self._day is not None:
            band = QRectF(self._x(self._day) - self._slot() / 2, area.top(), self._slot(), area.height())
            painter.fillRect(band, QColor(c.accent_soft))
        for level, label in zip(levels, labels, strict=True):
            y = round(area.bottom() - level * scale)
            painter.setPen(QColor(c.hover if level else c.muted))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(QColor(c.muted))
            painter.drawText(QRectF(0, y - line / 2, left - 6, line), _Align.AlignRight, label)
        width = metrics.horizontalAdvance("00 Mmm") + 8
        every = math.ceil(width * 1.15 / self._slot())
        every = every if every < 4 else 7 * math.ceil(every / 7)  # the same weekday each time
        for day in range(len(self._days) - 1, -1, -every):
            x, label = self._x(day), f"{self._days[day].day} {self._days[day]:%b}"
            wide = metrics.horizontalAdvance(label)
            painter.drawLine(QPointF(x, area.bottom()), QPointF(x, area.bottom() + 3))
            painter.drawText(QPointF(min(x - wide / 2, self.width() - wide - 2), area.bottom() + line), label)
        return scale

    def _paint_box(self, painter: QPainter, number: int, box: QRectF) -> None:
        colour = QColor(getattr(colours(), self._series[number].role))
        painter.setPen(colour)
        painter.setBrush(QBrush(colour, _PATTERNS[number]))
        painter.drawRect(box)

    def _paint_bars(self, painter: QPainter, scale: float) -> None:
        width = min(self._slot() * 0.62, 40)
        for day in range(len(self._days)):
            foot = self._area.bottom()
            for number, series in enumerate(self._series):
                if height := (series.values[day] or 0) * scale:
                    foot -= height
                    self._paint_box(painter, number, QRectF(self._x(day) - width / 2, foot, width, height))

    def _paint_run(self, painter: QPainter, number: int, line: list[QPointF], spots: list[QPointF]) -> None:
        colour = QColor(getattr(colours(), self._series[number].role))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, 1.6, Qt.PenStyle.DashLine if number else Qt.PenStyle.SolidLine))
        painter.drawPolyline(line)
        painter.setPen(QPen(colour, 1.4))
        painter.setBrush(QColor(colours().surface) if number else colour)
        for spot in spots:
            box = QRectF(spot.x() - 2.2, spot.y() - 2.2, 4.4, 4.4)
            (painter.drawRect if number else painter.drawEllipse)(box)

    def _paint_lines(self, painter: QPainter, scale: float) -> None:
        """A day with nothing to measure leaves a gap."""
        for number, series in enumerate(self._series):
            run: list[QPointF] = []
            for day, value in enumerate((*series.values, None)):
                if value is not None:
                    run.append(QPointF(self._x(day), self._area.bottom() - value * scale))
                elif run:
                    self._paint_run(painter, number, run, run if self._slot() > 6 or len(run) == 1 else [])
                    run = []

    def _paint_legend(self, painter: QPainter) -> None:
        metrics, x = painter.fontMetrics(), 2.0
        middle = metrics.height() / 2 + 1
        for number, series in enumerate(self._series):
            if self._bars:
                self._paint_box(painter, number, QRectF(x, middle - 6, 11, 11))
            else:
                ends = [QPointF(x, middle), QPointF(x + 24, middle)]
                self._paint_run(painter, number, ends, [QPointF(x + 12, middle)])
            x += 16 if self._bars else 29
            painter.setPen(QColor(colours().text))
            painter.drawText(QPointF(x, metrics.ascent() + 1), series.name)
            x += metrics.horizontalAdvance(series.name) + 10
