"""The sessions that a search found, read a page at a time."""

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal

from handrail.domain.archive import Found, Page
from handrail.domain.rows import titled
from handrail.domain.wording import excerpt
from handrail.ui.history.parts import dated
from handrail.ui.item_views import TOP, Index
from handrail.ui.status import status_named
from handrail.ui.theme import icon
from handrail.ui.widgets import duration, plain_tooltip

# Each with its width in characters. The task takes what is left.
COLUMNS = {
    "Started": 22, "Task": 0, "Outcome": 19, "Risk": 10, "Steps": 8, "Took": 10, "Reviewers": 24, "Sites": 28,
}  # fmt: skip
_OUTCOME, _RISK = 2, 3
_Role = Qt.ItemDataRole
# Qt asks for each role of each cell, and plain numbers compare fastest.
_TEXT_ROLES = (_Role.DisplayRole.value, _Role.ToolTipRole.value)
_ICON_ROLE = _Role.DecorationRole.value


def _cells(found: Found) -> tuple[str, ...]:
    task = "Content erased" if found.erased else found.task[:300].replace("\n", " ")
    return (
        dated(found.started_at),
        excerpt(titled(task, found.line), 200),
        status_named(found.status).text,
        found.risk.capitalize() if found.steps else "",
        f"{found.steps:,}",
        duration(found.closed_at - found.started_at) if found.closed_at else "",
        excerpt(", ".join(found.reviewers), 200),
        excerpt(", ".join(found.sites), 200),
    )


class Results(QAbstractTableModel):
    more_wanted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sessions: list[Found] = []
        self.offset = self.total = 0
        self._cells: dict[int, tuple[str, ...]] = {}

    def start_over(self, page: Page) -> None:
        self.beginResetModel()
        self.sessions, self._cells = list(page.sessions), {}
        self.offset, self.total = len(page.sessions), page.total
        self.endResetModel()

    def extend(self, page: Page) -> None:
        """A session that started since the last page pushes rows that are already here onto this one."""
        known = {found.id for found in self.sessions}
        new = [found for found in page.sessions if found.id not in known]
        self.offset, self.total = self.offset + len(page.sessions), page.total
        if new:
            self.beginInsertRows(TOP, len(self.sessions), len(self.sessions) + len(new) - 1)
            self.sessions += new
            self.endInsertRows()

    def canFetchMore(self, parent: Index) -> bool:
        return not parent.isValid() and self.offset < self.total

    def fetchMore(self, parent: Index) -> None:
        self.more_wanted.emit()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.sessions)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        return list(COLUMNS)[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role in _TEXT_ROLES:
            row = index.row()
            if row not in self._cells:
                self._cells[row] = _cells(self.sessions[row])
            text = self._cells[row][index.column()]
            return plain_tooltip(text) if role == _Role.ToolTipRole else text
        if role == _ICON_ROLE:
            found, column = self.sessions[index.row()], index.column()
            if column == _OUTCOME:
                status = status_named(found.status)
                return icon(status.icon, status.role)
            if column == _RISK and found.risk == "high":
                return icon("alert", "warning")
        return None
