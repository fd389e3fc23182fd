"""The part of New session that takes a task list and shows how it was read."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QSpinBox, QTableView, QWidget

from handrail.domain.archive import Archive
from handrail.domain.errors import HandrailError
from handrail.domain.limits import MOST_AT_ONCE
from handrail.domain.rows import USUAL_CODE_PAGE, PastRun, Standing
from handrail.domain.spec import SessionSpec
from handrail.domain.wording import excerpt
from handrail.lists.orders import Order, Past, Sheet
from handrail.lists.results import columns
from handrail.ui.item_views import TOP, Index
from handrail.ui.widgets import Label, answer_of, button, column, named, row, set_tooltip, spawn

_FATES: dict[Standing, str] = {
    "untouched": "Run",
    "succeeded": "Skip: succeeded",
    "open": "Skip: still open",
    "sent input": "Ask: sent input",
}
_WIDEST_COLUMN = 260
_CODE_PAGES = {
    "Western": "windows-1252", "Central European": "windows-1250", "Cyrillic": "windows-1251",
    "Greek": "windows-1253", "Turkish": "windows-1254", "Hebrew": "windows-1255", "Arabic": "windows-1256",
    "Baltic": "windows-1257", "Thai": "cp874", "Chinese, simplified": "cp936",
    "Chinese, traditional": "cp950", "Japanese": "cp932", "Korean": "cp949",
    "Western, Mac": "mac-roman", "Western, DOS": "cp850",
}  # fmt: skip


def _read(path: Path, code_page: str) -> Sheet:
    from handrail.lists.reading import read_list

    return read_list(path, code_page)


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
        self._code_page = named(QComboBox(), "codePage", "Encoding")
        for title, code_page in _CODE_PAGES.items():
            self._code_page.addItem(title, code_page)
        self._code_page.activated.connect(lambda: spawn(self._read_again()))
        top = row(self._summary, self._code_page, remove)
        top.setStretch(0, 1)
        self.setLayout(column(top, self._table, self._again, how, spacing=6))

    async def browse(self) -> None:
        kinds = "Task lists (*.csv *.tsv *.txt);;All files (*)"
        picker = QFileDialog(self.window(), "Task list", str(self._path.parent) if self._path else "", kinds)
        picker.setFileMode(QFileDialog.FileMode.ExistingFile)
        if await answer_of(picker):
            self._path = Path(picker.selectedFiles()[0])
            self.clear()
            await self._load(self._path, USUAL_CODE_PAGE)

    async def _load(self, path: Path, code_page: str) -> None:
        sheet = await asyncio.to_thread(_read, path, code_page)
        self._runs = await self._archive.past_runs(sheet.entries)
        self.sheet = sheet
        self._again.setVisible(any(run.standing == "succeeded" for run in self._runs))
        self._show()
        self.changed.emit()
        QTimer.singleShot(0, self, self._keep_on_screen)

    async def _read_again(self) -> None:
        assert self._path
        try:
            await self._load(self._path, self._code_page.currentData())
        except HandrailError:
            self._show()  # back to the encoding that the preview is in
            raise

    def _keep_on_screen(self) -> None:
        """The dialog has grown downwards, which on a small screen hides its buttons."""
        dialog, room = self.window(), self.screen().availableGeometry()
        if (over := dialog.frameGeometry().bottom() - room.bottom()) > 0:
            dialog.move(dialog.x(), max(dialog.y() - over, room.top()))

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
        self._code_page.setVisible(bool(self.sheet.code_page))
        self._code_page.setCurrentIndex(self._code_page.findData(self.sheet.code_page))
        preview = _Preview(self.sheet, past)
        self._table.setModel(preview)
        self._preview = preview  # a view does not own its model
        for index in range(preview.columnCount()):
            self._table.resizeColumnToContents(index)
            self._table.setColumnWidth(index, min(self._table.columnWidth(index), _WIDEST_COLUMN))
