"""Above a session that is a row of a list: how the list stands, and what applies to all of it."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QFrame

from handrail.domain.archive import Archive
from handrail.domain.rows import Row
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.board import Board, queued
from handrail.ui.lists.importer import Importer
from handrail.ui.text_box import OneLine
from handrail.ui.widgets import ButtonKind, Glyph, answer_of, button, choose, counted, notice, row, spawn


class ListBar(QFrame):
    def __init__(self, importer: Importer, archive: Archive, board: Board) -> None:
        super().__init__()
        self.setObjectName("listBar")
        self.setProperty("kind", "card")
        self._importer, self._archive = importer, archive
        self._row: Row | None = None
        self._text = OneLine(name="listProgress")
        export = button("Export results…", lambda: spawn(self._export()), kind="flat", name="exportResults")
        self._stop = button("Stop the rest…", lambda: spawn(self._stop_rest()), kind="flat", name="stopRest")
        layout = row(Glyph("format-list-checks", "muted"), self._text, export, self._stop)
        layout.setContentsMargins(10, 2, 4, 2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.hide()
        # Counting a long list for each of its rows would keep the window busy.
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._refresh)
        board.changed.connect(self._refresh_soon)
        importer.progressed.connect(self._refresh_soon)

    def show_session(self, session: Session) -> None:
        if session.spec.row != self._row:
            self._row = session.spec.row
            self.setVisible(self._row is not None)
            self._refresh()

    def _refresh_soon(self) -> None:
        if self._row and not self._soon.isActive():
            self._soon.start()

    def _left(self, task_list: str) -> tuple[int, int]:
        """How many rows are running, and how many have yet to begin."""
        rows = self._importer.open_rows(task_list)
        waiting = sum(map(queued, rows))
        return len(rows) - waiting, waiting + self._importer.to_add.get(task_list, 0)

    def _refresh(self) -> None:
        if self._row:
            running, waiting = self._left(self._row.task_list.id)
            state = (
                f"{running:,} running, {waiting:,} queued" if running or waiting else "no row is left to run"
            )
            self._text.show_text(f"Line {self._row.line} of {excerpt(self._row.task_list.name)} · {state}")
            self._stop.setVisible(bool(running or waiting))

    async def _stop_rest(self) -> None:
        assert self._row
        task_list = self._row.task_list
        running, waiting = self._left(task_list.id)
        choices: list[tuple[str, ButtonKind]] = [(f"Stop {counted(waiting, '&queued row')}", "")] * bool(
            waiting
        )
        choices += [("Stop &all", "danger")] * bool(running)
        text = "Queued rows have done nothing yet. Importing the list again runs them."
        if running:
            text += (
                f"\n\nStop all also stops {counted(running, 'running row')}. Each computer is given back and "
                "wiped, with any work that is saved only on it."
            )
        choice = await choose(self.window(), f"Stop the rest of {excerpt(task_list.name)}?", text, *choices)
        if choice is not None:
            await self._importer.stop(task_list.id, running_too=choices[choice][1] == "danger")

    async def _export(self) -> None:
        assert self._row
        task_list = self._row.task_list
        sheet = self._importer.sheets.get(task_list.id)
        picker = QFileDialog(self.window(), "Export results", sheet.folder if sheet else "", "CSV (*.csv)")
        picker.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        picker.setDefaultSuffix("csv")
        picker.selectFile(f"{Path(task_list.name).stem} results.csv")
        if await answer_of(picker):
            path = Path(picker.selectedFiles()[0])
            count = await self._archive.export_results(sheet.entries if sheet else task_list.id, path)
            await notice(self.window(), "Results exported", f"{counted(count, 'row')} written to {path}.")
