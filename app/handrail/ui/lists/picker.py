"""The part of New session that takes a task list and shows how it was read."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QSpinBox, QTableView, QWidget

from handrail.domain.archive import Archive
from handrail.domain.limits import MOST_AT_ONCE
from handrail.domain.rows import PastRun, Standing
from handrail.domain.spec import SessionSpec
from handrail.domain.wording import excerpt
from handrail.lists.orders import Order, Past, Sheet
from handrail.lists.results import columns
from handrail.ui.item_views import TOP, Index
from handrail.ui.widgets import Label, answer_of, button, column, named, row, set_tooltip

_FATES: dict[Standing, str] = {
    "untouched": "Run",
    "succeeded": "Skip: succeeded",
    "open": "Skip: still open",
    "sent input": "Ask: sent input",
}
_WIDEST_COLUMN = 260


def _read(path: Path) -> Sheet:
    from handrail.lists.reading import read_list

    return read_list(path)


class _Preview(QAbstractTableModel):
    def __init__(self, sheet: Sheet, past: Past) -> None:
        super().__init__()
        cells = columns(sheet.entries)
        self._headings = ["Line", "Will", *cells[0]]
        self._rows = [
            [str(entry.line), _FATES[past.standing(entry)], *each.values()]
            for entry, each in zip(sheet.entries, cells, strict=True)
        ]

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(self._headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        shown = role == Qt.ItemDataRole.DisplayRole
        return excerpt(self._rows[index.row()][index.column()], 200) if shown else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        shown = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return excerpt(self._headings[section]) if shown else None


class ListPicker(QWidget):
    changed = Signal()

    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self._archive = archive
        self.sheet: Sheet | None = None
        self._path: Path | None = None
        self._runs: list[PastRun] = []
        self._preview: _Preview | None = None
        self._summary = Label(wrap=True, name="listSummary")
        self._table = named(QTableView(wordWrap=False), "listPreview", "The list's rows")
        self._table.verticalHeader().hide()
        self._table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self._table.setTabKeyNavigation(False)
        self._table.setMinimumWidth(640)
        self._table.setFixedHeight(130)
        header = self._table.horizontalHeader()
        header.setResizeContentsPrecision(20)
        header.setStretchLastSection(True)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self._at_once = named(QSpinBox(minimum=1, maximum=MOST_AT_ONCE), "atOnce")
        self._at_once.setAccessibleName("Rows at once")
        self._share = named(QCheckBox("Pass each computer on to the &next row"), "shareComputer")
        set_tooltip(self._share, "It is not wiped in between, so it stays signed in.")
        self._again = named(QCheckBox("&Run the rows that succeeded again"), "again")
        self._again.toggled.connect(self._show)
        how = row(Label("Rows at once"), self._at_once, self._share, None, spacing=12)
        remove = button("Remove", self.clear, kind="flat", name="removeList")
        top = row(self._summary, remove)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._table, self._again, how, spacing=6))

    async def browse(self) -> None:
        kinds = "Task lists (*.csv *.tsv *.txt);;All files (*)"
        picker = QFileDialog(self.window(), "Task list", str(self._path.parent) if self._path else "", kinds)
        picker.setFileMode(QFileDialog.FileMode.ExistingFile)
        if await answer_of(picker):
            self._path = Path(picker.selectedFiles()[0])
            self.clear()
            sheet = await asyncio.to_thread(_read, self._path)
            self._runs = await self._archive.past_runs(sheet.entries)
            self.sheet = sheet
            self._again.setVisible(any(run.standing == "succeeded" for run in self._runs))
            self._show()
            self.changed.emit()

    def clear(self) -> None:
        self.sheet = None
        self._again.setChecked(False)
        self.changed.emit()

    def order(self, common: SessionSpec) -> Order:
        assert self.sheet
        return Order(
            self.sheet, common, self._at_once.value(), self._share.isChecked(), self._again.isChecked()
        )

    def _show(self) -> None:
        if not self.sheet:
            return
        past = Past(self._runs, again=self._again.isChecked())
        self._summary.setText(f"{excerpt(self.sheet.name)} · {past.summary(self.sheet)}")
        preview = _Preview(self.sheet, past)
        self._table.setModel(preview)
        self._preview = preview  # a view does not own its model
        for index in range(preview.columnCount()):
            self._table.resizeColumnToContents(index)
            self._table.setColumnWidth(index, min(self._table.columnWidth(index), _WIDEST_COLUMN))
