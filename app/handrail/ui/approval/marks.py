"""Actions and changes, drawn on a frame."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from handrail.domain import actions as a
from handrail.domain.assessment import Risk, Target
from handrail.domain.screen import Box
from handrail.domain.wording import chord
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.frame_view import FrameView

# Marks lie on other programs' screens, so they keep their colours in both themes and have a white edge.
_USUAL, _HIGH, _CHANGED = QColor("#1f5fd1"), QColor("#d3221a"), QColor("#c400b4")
_WHITE = QColor("white")
BADGE = 22
_RING = 7
_NUMBERED = 12  # more badges than this would hide the screen
_LABEL_HEIGHT = 90
_LABELS: dict[type, str] = {
    a.Type: "Type",
    a.Wait: "Wait",
    a.Screenshot: "Screenshot",
    a.CallFunction: "Function",
}


class Mark(NamedTuple):
    position: int
    action: a.Action
    box: Box | None
    high: bool

    @property
    def colour(self) -> QColor:
        return _HIGH if self.high else _USUAL

    @property
    def placed(self) -> bool:
        return bool(self.box or a.points(self.action))


def mark_for(position: int, action: a.Action, target: Target | None, risk: Risk = "safe") -> Mark:
    return Mark(position, action, target.box if target else None, risk == "high")


def mark_of(draft: Draft, index: int) -> Mark:
    return mark_for(index, draft.actions[index], draft.target(index), draft.proposal.assessments[index].risk)


def rect_of(box: Box) -> QRect:
    return QRect(box.x, box.y, box.width, box.height)


def surroundings(mark: Mark, width: int, height: int) -> QRect:
    """What a close-up shows: the target if it is small, and otherwise the part around the action."""
    spots = a.points(mark.action)
    near = QRect()
    for spot in spots:
        near |= QRect(spot.x - width // 2, spot.y - height // 2, width, height)
    if not mark.box:
        return near
    target = rect_of(mark.box).adjusted(-10, -10, 10, 10)
    if target.width() <= max(2 * width, 480) and target.height() <= 5 * height and len(spots) < 2:
        centre = target.center()
        if spots:
            target |= QRect(spots[0].x, spots[0].y, 1, 1)
        return target | QRect(centre.x() - width // 2, centre.y() - height // 2, width, height)
    return near if spots else QRect(target.x(), target.y(), 2 * width, min(target.height(), 2 * height))


def paint_badge(painter: QPainter, corner: QPointF, mark: Mark, label: str = "") -> QRectF:
    """A high risk is square as well as red."""
    font = painter.font()
    font.setBold(True)
    font.setPixelSize(12)
    painter.setFont(font)
    text = f"{mark.position + 1}  {label}".strip()
    width = max(BADGE, painter.fontMetrics().horizontalAdvance(text) + (16 if label else 5))
    area = QRectF(corner.x(), corner.y(), width, BADGE)
    painter.setPen(QPen(_WHITE, 1.5))
    painter.setBrush(mark.colour)
    radius = 3 if mark.high else BADGE / 2
    painter.drawRoundedRect(area, radius, radius)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
    return area


def _stroke(painter: QPainter, path: QPainterPath, colour: QColor, width: float = 2) -> None:
    painter.strokePath(path, QPen(_WHITE, width + 2, c=Qt.PenCapStyle.RoundCap))
    painter.strokePath(path, QPen(colour, width, c=Qt.PenCapStyle.RoundCap))


def _arrow(path: QPainterPath, start: QPointF, end: QPointF) -> None:
    path.moveTo(start)
    path.lineTo(end)
    for turn in (-28, 28):
        barb = QLineF.fromPolar(11, QLineF(end, start).angle() + turn).translated(end)
        path.moveTo(barb.p1())
        path.lineTo(barb.p2())


class MarkedView(FrameView):
    def __init__(self, *, numbered: bool = True) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self.changes: Sequence[Box] = ()
        self.singled_out: int | None = None
        self._numbered = numbered

    def set_marks(self, marks: Sequence[Mark], changes: Sequence[Box] = ()) -> None:
        self.marks, self.changes = marks, changes
        self.update()

    def single_out(self, index: int | None) -> None:
        self.singled_out = index
        self.update()

    def paint_over(self, painter: QPainter) -> None:
        changed = QPainterPath()
        changed.setFillRule(Qt.FillRule.WindingFill)
        for box in self.changes:
            changed.addRect(self._area(box).adjusted(-3, -3, 3, 3))
        changed = changed.simplified()  # one outline round boxes that touch, so that none crosses their text
        painter.strokePath(changed, QPen(_WHITE, 2.5))
        painter.strokePath(changed, QPen(_CHANGED, 1.5, Qt.PenStyle.DashLine))
        chosen = [mark for mark in self.marks if mark.position == self.singled_out]
        placed = [mark for mark in self.marks if mark.placed]
        painter.setOpacity(0.35 if chosen else 1)
        for mark in placed:
            _stroke(painter, self._shape(mark), mark.colour)
        if not self._numbered:
            return
        corners = self.badge_corners()
        for mark in placed:
            if mark.position in corners:
                paint_badge(painter, corners[mark.position], mark)
        painter.setOpacity(1)
        for mark in chosen:
            if mark.placed:
                _stroke(painter, self._shape(mark), mark.colour, 3)
                paint_badge(painter, corners[mark.position], mark)
        self._paint_placeless(painter)

    def _area(self, box: Box) -> QRectF:
        return QRectF(self.to_widget(box.x, box.y), self.to_widget(box.x + box.width, box.y + box.height))

    def spots(self, mark: Mark) -> list[QPointF]:
        return [self.to_widget(point.x + 0.5, point.y + 0.5) for point in a.points(mark.action)]

    def _shape(self, mark: Mark) -> QPainterPath:
        path, spots, action = QPainterPath(), self.spots(mark), mark.action
        outline = self._area(mark.box).adjusted(-3, -3, 3, 3) if mark.box else QRectF()
        path.addRoundedRect(outline, 3, 3)
        for spot in spots:
            if outline.contains(spot) and outline.height() < _LABEL_HEIGHT:
                # A ring would hide the very label that has to be read, so notches point at the spot.
                for edge, outwards in ((outline.top(), -6), (outline.bottom(), 6)):
                    path.moveTo(spot.x(), edge)
                    path.lineTo(spot.x(), edge + outwards)
            else:
                path.addEllipse(spot, _RING, _RING)
                path.addEllipse(spot, 0.5, 0.5)
        if isinstance(action, a.DoubleClick):
            path.addEllipse(spots[0], _RING + 5, _RING + 5)
        elif isinstance(action, a.Drag):
            _arrow(path, spots[0], spots[-1])
        elif isinstance(action, a.Scroll) and (length := math.hypot(action.scroll_x, action.scroll_y)):
            way = QPointF(action.scroll_x, action.scroll_y) / length
            _arrow(path, spots[0] + way * _RING, spots[0] + way * 42)
        return path

    def _badged(self) -> list[Mark]:
        """The one that is pointed at comes last, so that the others' badges stay where they are."""
        placed = [mark for mark in self.marks if mark.placed]
        always = [mark for count, mark in enumerate(placed) if count < _NUMBERED or mark.high]
        return always + [mark for mark in placed if mark.position == self.singled_out and mark not in always]

    def badge_corners(self) -> dict[int, QPointF]:
        """Beside each mark and off its target, inside the widget, and clear of the badges before it."""
        corners: dict[int, QPointF] = {}
        taken: list[tuple[float, float]] = []
        reached: dict[tuple[float, float], tuple[float, float]] = {}  # where a search from here last ended
        right, bottom = self.width() - BADGE - 1, self.height() - BADGE - 1

        def free(x: float, y: float) -> bool:
            return all(abs(x - left) > BADGE - 2 or abs(y - top) > BADGE - 2 for left, top in reversed(taken))

        for mark in self._badged():
            spots = self.spots(mark)
            area = self._area(mark.box) if mark.box else QRectF()
            if spots and (area.isNull() or area.height() > _LABEL_HEIGHT):
                area = QRectF(spots[0] - QPointF(6, 6), spots[0] + QPointF(6, 6))
            x, y = area.left() - BADGE - 6, area.center().y() - BADGE / 2
            if area.intersects(QRectF(self.rect())):  # else it lies outside the part that is zoomed in on
                y = min(max(1, y), bottom)
                if x < 1 or not free(x, y):
                    x = min(area.right() + 6, right)
                start = x, y
                x, y = reached.get(start, start)
                while not free(x, y):
                    x, y = (x + BADGE, y) if x + BADGE <= right else (1, y + BADGE)
                reached[start] = x, y
                taken.append((x, y))
            corners[mark.position] = QPointF(x, y)
        return corners

    def _paint_placeless(self, painter: QPainter) -> None:
        """Actions with no place on the screen line up along its foot, as many as fit."""
        corner = QPointF(6, self.height() - BADGE - 6)
        for mark in self.marks:
            if not mark.placed and corner.x() < self.width() - 90:
                action = mark.action
                label = (
                    chord(action.keys) if isinstance(action, a.Keypress) else _LABELS.get(type(action), "")
                )
                corner.setX(paint_badge(painter, corner, mark, label).right() + 4)
