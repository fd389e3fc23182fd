"""The list of sessions, newest first. A row never moves because of its status."""

from bisect import bisect_left

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from handrail.domain.desk import Snapshot
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.board import Board, waits
from handrail.ui.item_views import TOP, Index, paint_selection
from handrail.ui.status import status_line, status_of
from handrail.ui.theme import colours, icon
from handrail.ui.widgets import plain_tooltip


def _place(session: Session) -> tuple[float, int, str]:
    """The rows of a task list stand together, in the file's order."""
    if row := session.spec.row:
        return -(row.task_list.imported_at or session.started_at), row.line, session.id
    return -session.started_at, 0, session.id


class _Sessions(QAbstractListModel):
    def __init__(self, board: Board) -> None:
        super().__init__(board)
        self.sessions: list[Session] = []
        self._places: dict[str, tuple[float, int, str]] = {}
        board.changed.connect(self._update)

    def _first_place(self, session: Session) -> tuple[float, int, str]:
        """A row never moves, even if its session could not be read at first."""
        if session.id not in self._places:
            self._places[session.id] = _place(session)
        return self._places[session.id]

    def row_of(self, session: Session) -> int:
        return bisect_left(self.sessions, self._first_place(session), key=self._first_place)

    def _update(self, snapshots: list[Snapshot]) -> None:
        for session in (snapshot.session for snapshot in snapshots):
            row = self.row_of(session)
            if row == len(self.sessions) or self.sessions[row].id != session.id:
                self.beginInsertRows(TOP, row, row)
                self.sessions.insert(row, session)
                self.endInsertRows()
            elif self.sessions[row] is not session:
                self.sessions[row] = session
                self.dataChanged.emit(self.index(row), self.index(row))

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.sessions)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        session = self.sessions[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{excerpt(session.spec.title, 120)}, {status_line(session)}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(excerpt(session.spec.title, 400))
        return None


class _Row(QStyledItemDelegate):
    def __init__(self, model: _Sessions) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() * 2 + 20)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        session, c = self._model.sessions[index.row()], colours()
        status, waiting = status_of(session), waits(session)
        painter.save()
        paint_selection(painter, option)
        box, line = option.rect.adjusted(36, 9, -8, -9), option.fontMetrics.height()
        icon(status.icon, status.role).paint(painter, QRect(box.left() - 27, box.center().y() - 9, 20, 20))
        painter.setPen(QColor(getattr(c, status.role) if waiting else c.muted))
        painter.drawText(box.adjusted(0, line + 2, 0, 0), 0, status_line(session))
        font = QFont(option.font)
        font.setWeight(QFont.Weight.DemiBold if waiting else QFont.Weight.Normal)
        painter.setFont(font)
        painter.setPen(QColor(c.text))
        task = excerpt(session.spec.title, 100)
        painter.drawText(
            box, 0, QFontMetrics(font).elidedText(task, Qt.TextElideMode.ElideRight, box.width())
        )
        painter.restore()


class SessionList(QListView):
    chosen = Signal(str)

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.setObjectName("sessionList")
        self.setAccessibleName("Sessions")
        self.setProperty("kind", "plain")
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._board = board
        self._lines: dict[str, str] = {}  # the waiting rows' statuses, at the last tick
        self._model = _Sessions(board)
        self.setModel(self._model)
        self.setItemDelegate(_Row(self._model))
        self.selectionModel().currentChanged.connect(self._moved)
        board.ticked.connect(self._tick)

    def select(self, session: Session) -> None:
        self.setCurrentIndex(self._model.index(self._model.row_of(session)))

    def neighbour(self, rows: int) -> Session:
        """The session so many rows below the selected one, going round at the ends."""
        sessions = self._model.sessions
        return sessions[(self.currentIndex().row() + rows) % len(sessions)]

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self._model.sessions[index.row()].id)

    def _tick(self) -> None:
        lines = {session.id: status_line(session) for session in self._board.waiting()}
        for session_id, _ in lines.items() - self._lines.items():
            self.update(self._model.index(self._model.row_of(self._board.snapshots[session_id].session)))
        self._lines = lines
