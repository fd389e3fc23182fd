"""A session's timeline. It is a one-column table because that, unlike a list, adds a row of its
own height without laying out all the others again."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from handrail.domain.desk import Desk
from handrail.domain.timeline import Entry, Kind, summary
from handrail.domain.wording import excerpt
from handrail.ui.approval.marks import mark_for
from handrail.ui.details import StoredFrame, show_details
from handrail.ui.item_views import TOP, Index, paint_selection
from handrail.ui.sessions import thumbnails
from handrail.ui.status import clock_time
from handrail.ui.theme import Role, colours, icon

WIDTH = 320
_COLUMN = WIDTH - 12  # beside the scroll bar
_INDENT, _PAD = 30, 6
_TEXT_LINES, _DETAIL_LINES = 4, 2
_MEASURED_AT_ONCE = 40
_LOOKS: dict[Kind, tuple[str, Role, str]] = {
    "note": ("information-outline", "muted", "Note"),
    "reasoning": ("thought-bubble-outline", "muted", "The agent's reasoning"),
    "agent": ("robot-outline", "text", "The agent says"),
    "message": ("message-text-outline", "accent", "Message to the agent"),
    "approved": ("check", "success", "Approved"),
    "denied": ("cancel", "danger", "Denied"),
    "action": ("check-circle", "success", "Action"),
    "control": ("account-outline", "accent", "Reviewer"),
    "problem": ("alert-outline", "warning", "Problem"),
    "end": ("flag-checkered", "text", "End"),
}


@lru_cache(maxsize=128)  # the rows in view are painted again at each step
def _wrapped(text: str, font: QFont, width: int, limit: int) -> list[str]:
    """At most `limit` lines, the last ending in "…" if there is more."""
    text = excerpt(" ".join(filter(None, text.split("\n"))), 300)
    units = text.encode("utf-16-le")  # which is what Qt counts
    layout = QTextLayout(text, font)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    lines: list[str] = []
    layout.beginLayout()
    while text and (line := layout.createLine()).isValid():
        if len(lines) == limit:
            rest = lines[-1] + units[line.textStart() * 2 :].decode("utf-16-le")
            lines[-1] = QFontMetrics(font).elidedText(rest, Qt.TextElideMode.ElideRight, width)
            break
        line.setLineWidth(width)
        start = line.textStart() * 2
        lines.append(units[start : start + line.textLength() * 2].decode("utf-16-le"))
    layout.endLayout()
    return lines


def _joined(entries: Iterable[Entry]) -> list[Entry]:
    """An approval and the first action that it let run read as one line."""
    lines: list[Entry] = []
    for entry in entries:
        if entry.kind == "action" and lines and lines[-1].kind == "approved":
            approval = lines[-1]
            detail = " · ".join(filter(None, (approval.text, approval.detail, entry.detail)))
            lines[-1] = replace(entry, detail=detail, frame=approval.frame, decided=approval.decided)
        else:
            lines.append(entry)
    return lines


def _detail(entry: Entry) -> str:
    """An approval stands alone only if nothing has run, and then it says what it was for."""
    approved = summary(entry.decided) if entry.kind == "approved" else ""
    return " · ".join(filter(None, (approved, entry.detail)))


def _lines(entry: Entry, font: QFont) -> tuple[list[str], list[str]]:
    width = _COLUMN - _INDENT - _PAD - (thumbnails.SIZE.width() + _PAD if entry.frame else 0)
    step = f"Step {entry.step}" if entry.frame else ""
    detail = " · ".join(filter(None, (step, _detail(entry)[:400])))
    font = QFont(font)  # the cache outlives Qt's own
    return _wrapped(entry.text[:400], font, width, _TEXT_LINES), _wrapped(
        detail[:400], font, width, _DETAIL_LINES
    )


class _Entries(QAbstractListModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.session = ""
        self.entries: list[Entry] = []

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        entry = self.entries[index.row()]
        return f"{_LOOKS[entry.kind][2]}: {excerpt(entry.text, 300)} {excerpt(_detail(entry), 300)}".strip()


class _Row(QStyledItemDelegate):
    def __init__(self, model: _Entries, pictures: thumbnails.Thumbnails) -> None:
        super().__init__(model)
        self._model, self._pictures = model, pictures

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, c = self._model.entries[index.row()], colours()
        name, role, _ = _LOOKS[entry.kind]
        box, height = option.rect.adjusted(_INDENT, _PAD, -_PAD, -_PAD), option.fontMetrics.height()
        painter.save()
        paint_selection(painter, option)
        icon(name, role).paint(painter, QRect(option.rect.left() + 7, box.top() + (height - 16) // 2, 16, 16))
        text, detail = _lines(entry, option.font)
        for number, line in enumerate(text + detail):
            painter.setPen(QColor(c.muted if number >= len(text) or role == "muted" else c.text))
            painter.drawText(box.left(), box.top() + number * height + option.fontMetrics.ascent(), line)
        if entry.frame:
            place = QRect(QPoint(), thumbnails.SIZE)
            image = self._pictures.get(self._model.session, entry.frame.hash)
            if image is not None and not image.isNull():
                place.setSize(image.size() / 2)
            place.moveTopRight(box.topRight())
            painter.fillRect(place, QColor(c.hover))
            if image is not None:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(place, image)
            painter.setPen(QColor(c.border))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(place)
        painter.restore()


class TimelineView(QTableView):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setObjectName("timeline")
        self.setAccessibleName("Timeline")
        self.setAccessibleDescription("Enter opens a line in full")
        self.setProperty("kind", "plain")
        self._desk = desk
        self._model = _Entries(self)
        self._pictures = thumbnails.Thumbnails(desk, self)
        self._pictures.arrived.connect(self.viewport().update)
        self._unmeasured: list[int] = []  # rows that do not have their own height yet
        self._measuring = QTimer(self, singleShot=True, interval=1)
        self._measuring.timeout.connect(self._measure)
        self.setModel(self._model)
        self.setItemDelegate(_Row(self._model, self._pictures))
        self.setFixedWidth(WIDTH)
        self.horizontalHeader().hide()
        self.horizontalHeader().setDefaultSectionSize(_COLUMN)
        self.verticalHeader().hide()
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)
        self._following = True  # the newest line stays in view until the reviewer scrolls away
        bar = self.verticalScrollBar()
        bar.valueChanged.connect(lambda value: setattr(self, "_following", value == bar.maximum()))
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end) if self._following else None)

    def forget_pictures(self) -> None:
        self._pictures.forget()

    def start_over(self, session: str) -> None:
        self._pictures.stop()
        self._unmeasured.clear()
        self._model.beginResetModel()
        self._model.session, self._model.entries = session, []
        self._model.endResetModel()
        self._following = True

    def extend(self, new: Iterable[Entry]) -> None:
        entries = self._model.entries
        redone = entries[-1:]  # an action may join it
        first, joined = len(entries) - len(redone), _joined((*redone, *new))
        if redone and joined[0] is not redone[0]:
            entries[-1] = joined[0]
            self._model.dataChanged.emit(self._model.index(first), self._model.index(first))
        if added := joined[len(redone) :]:
            self._model.beginInsertRows(TOP, len(entries), len(entries) + len(added) - 1)
            entries += added
            self._model.endInsertRows()
        self._unmeasured += range(first, len(entries))
        self._measure()

    def _measure(self) -> None:
        """The newest rows first, since they are the ones in view, and then the window gets a turn."""
        font, line = self.font(), self.fontMetrics().height()
        for row in self._unmeasured[-_MEASURED_AT_ONCE:]:
            entry = self._model.entries[row]
            picture = thumbnails.SIZE.height() if entry.frame else 0
            self.setRowHeight(row, max(sum(map(len, _lines(entry, font))) * line, picture) + 2 * _PAD)
        del self._unmeasured[-_MEASURED_AT_ONCE:]
        if self._unmeasured:
            self._measuring.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            row = 0 if event.key() == Qt.Key.Key_Home else self._model.rowCount() - 1
            self.setCurrentIndex(self._model.index(row))
        else:
            super().keyPressEvent(event)

    def _open(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        entry, session = self._model.entries[index.row()], self._model.session
        title = filter(
            None, (_LOOKS[entry.kind][2], entry.step and f"step {entry.step}", clock_time(entry.at))
        )
        caption = "The screen that this was decided on"
        marks = [
            mark_for(n, action, found.target, found.risk) for n, (action, found) in enumerate(entry.decided)
        ]
        frames = [StoredFrame(self._desk, session, entry.frame, caption, marks)] if entry.frame else []
        show_details(self, " · ".join(map(str, title)), f"{entry.text}\n{_detail(entry)}", *frames)
