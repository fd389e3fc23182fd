"""The large frame, which zooms, and whose marks can be moved while editing."""

from PySide6.QtCore import QLineF, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from handrail.domain.actions import points, with_points
from handrail.domain.screen import Point
from handrail.ui.approval.marks import BADGE, Mark, MarkedView
from handrail.ui.theme import colours

_REACH = 24
_ARROWS: dict[int, QPoint] = {
    Qt.Key.Key_Left: QPoint(-1, 0),
    Qt.Key.Key_Right: QPoint(1, 0),
    Qt.Key.Key_Up: QPoint(0, -1),
    Qt.Key.Key_Down: QPoint(0, 1),
}
_Handle = tuple[int, int]  # an action's position, and which of its points


class ScreenView(MarkedView):
    moved = Signal(int, object)  # an action's position, and the action with its point moved
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("frame")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(180, 70)
        self.tag = ""  # says which screen this is, where that could be mistaken
        self._editing = False
        self._handle: _Handle | None = None
        self._grip: QPointF | None = None  # while dragging: from the pointer to the point
        self.set_editing(False)

    @property
    def hint(self) -> str:
        if self._editing and self._handles():
            return "Drag a mark, or nudge it with the arrow keys. N picks the next."
        return "Click the screen to zoom." if self._editing else "Click the screen or press Z to zoom."

    def set_editing(self, editing: bool) -> None:
        self._editing, self._grip = editing, None
        self._handle = next(iter(self._handles()), None) if editing else None
        self.setCursor(Qt.CursorShape.OpenHandCursor if editing else Qt.CursorShape.ArrowCursor)
        self.setAccessibleDescription(self.hint)
        self.update()

    def _handles(self) -> dict[_Handle, tuple[Mark, Point]]:
        return {
            (mark.position, which): (mark, point)
            for mark in self.marks
            for which, point in enumerate(points(mark.action))
        }

    def _spot(self, point: Point) -> QPointF:
        return self.to_widget(point.x + 0.5, point.y + 0.5)

    def _pick(self, handle: _Handle) -> None:
        self._handle = handle
        self.picked.emit(handle[0])
        self.update()

    def _move(self, x: int, y: int) -> None:
        handles = self._handles()
        if self._handle is None or self._handle not in handles:
            return
        action = handles[self._handle][0].action
        moved = list(points(action))
        moved[self._handle[1]] = Point(
            max(0, min(x, self.image.width() - 1)), max(0, min(y, self.image.height() - 1))
        )
        if tuple(moved) != points(action):
            self.moved.emit(self._handle[0], with_points(action, tuple(moved)))

    def _toggle_zoom(self, centre: QPoint) -> None:
        size = self.image.size().boundedTo(self.size() * 2) / 2
        close = QRect(centre - QPoint(size.width(), size.height()) / 2, size)
        self.set_region(close if self._region is None else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.image.isNull() or event.button() != Qt.MouseButton.LeftButton:
            return
        at = event.position()
        spots = {handle: self._spot(point) for handle, (_, point) in self._handles().items()}
        badges = {
            (position, 0): corner + QPointF(BADGE, BADGE) / 2
            for position, corner in self.badge_corners().items()
            if (position, 0) in spots
        }
        within_reach = [
            (distance, handle != self._handle, handle)
            for handle, spot in (*spots.items(), *badges.items())
            if (distance := QLineF(at, spot).length()) <= _REACH
        ]
        if self._editing and within_reach:
            handle = min(within_reach)[-1]
            self._grip = spots[handle] - at
            self._pick(handle)
        else:
            self._toggle_zoom(self.to_frame(at).toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            to = self.to_frame(event.position() + self._grip)
            self._move(int(to.x()), int(to.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        handles, way = self._handles(), _ARROWS.get(event.key())
        chorded = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        held = handles.get(self._handle) if self._handle else None
        if self.image.isNull() or chorded:
            event.ignore()
        elif event.key() == Qt.Key.Key_Z:
            first = held or next(iter(handles.values()), None)
            self._toggle_zoom(QPoint(first[1].x, first[1].y) if first else self.image.rect().center())
        elif event.key() == Qt.Key.Key_N and self._editing and handles:
            later = (handle for handle in handles if self._handle and handle > self._handle)
            self._pick(next(later, next(iter(handles))))
        elif way is not None and held:
            pixels = 1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 10
            self._move(held[1].x + way.x() * pixels, held[1].y + way.y() * pixels)
        elif way is not None and self._region is not None:
            self.set_region(self.region().translated(way * 80))
        else:
            event.ignore()

    def _paint_tag(self, painter: QPainter) -> None:
        c, metrics = colours(), painter.fontMetrics()
        area = QRect(0, 8, metrics.horizontalAdvance(self.tag) + 28, metrics.height() + 12)
        area.moveLeft((self.width() - area.width()) // 2)
        painter.setPen(QColor(c.warning))
        painter.setBrush(QColor(c.warning_soft))
        painter.drawRoundedRect(area, 6, 6)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, self.tag)
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def paint_over(self, painter: QPainter) -> None:
        super().paint_over(painter)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._handle and (held := self._handles().get(self._handle)):
            for pen in (QPen(QColor("white"), 3), QPen(QColor("black"), 1.5, Qt.PenStyle.DashLine)):
                painter.setPen(pen)
                painter.drawEllipse(self._spot(held[1]), 15, 15)
        if self.tag:
            self._paint_tag(painter)
        if self.hasFocus():
            painter.setPen(QPen(QColor(colours().muted), 2))
            painter.drawRect(self.rect())
