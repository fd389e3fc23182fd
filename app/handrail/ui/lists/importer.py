"""Starting the rows of a list, and stopping those that are left."""

import asyncio
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from handrail.domain.archive import Archive
from handrail.domain.commands import Command, Pause, Stop
from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError, NotAllowed
from handrail.domain.rows import Entry, RowTaken, TaskList
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.lists.orders import Order, Past, Sheet
from handrail.ui.board import Board, queued
from handrail.ui.widgets import Label, answer_of, button, column, counted, named, notice, row, spawn

_COMMANDS_AT_ONCE = 10  # each is synced to disk, and other sessions wait meanwhile
_MAY_BE_DONE = (
    "Their work may be partly or wholly done. Each sent input without succeeding, or differs from a row that "
    "has run only in how a date is written. Running one again could pay or send twice, so tick only those "
    "that you have checked."
)


async def _ask_which(parent: QWidget, entries: list[Entry], past: Past) -> list[Entry] | None:
    """The rows to run again, or None to start nothing."""
    dialog = named(QDialog(parent), "sentInput")
    dialog.setWindowTitle("Rows that sent input")
    rows = named(QListWidget(), "doubtfulRows", "Rows to run again")
    for entry in entries:
        about = " · ".join((entry.task, *(value for _, value in entry.details)))
        text = f"Line {entry.line}, session {past.runs[entry.key].session}: {excerpt(about, 200)}"
        QListWidgetItem(text, rows).setCheckState(Qt.CheckState.Unchecked)
    ticked: list[Entry] = []
    go_on = button("Skip them and go on", dialog.accept, kind="primary", name="goOn")

    def count() -> None:
        ticked[:] = [e for n, e in enumerate(entries) if rows.item(n).checkState() == Qt.CheckState.Checked]
        go_on.setText(f"Run {len(ticked):,} again and go on" if ticked else "Skip them and go on")

    rows.itemChanged.connect(count)
    title = Label(f"{counted(len(entries), 'row')} already sent input", kind="title")
    buttons = row(None, button("Start nothing", dialog.reject, name="cancel"), go_on)
    dialog.setLayout(column(title, Label(_MAY_BE_DONE, wrap=True), rows, buttons, spacing=14, margin=20))
    dialog.resize(640, 360)
    go_on.setDefault(True)
    go_on.setFocus()
    return ticked if await answer_of(dialog) else None


class Importer(QObject):
    begun = Signal(str)  # the session of a list's first row
    progressed = Signal()

    def __init__(self, desk: Desk, archive: Archive, board: Board, window: QWidget) -> None:
        super().__init__(board)
        self._desk, self._archive, self._board, self._window = desk, archive, board, window
        self.sheets: dict[str, Sheet] = {}  # by list id, those imported since the window opened
        self.to_add: dict[str, int] = {}  # by list id, how many rows are not yet sessions
        self._work: set[asyncio.Task[object]] = set()
        self._one_at_a_time = asyncio.Lock()  # or a list imported twice in quick succession would run twice
        self._adding = asyncio.Lock()

    def start(self, order: Order) -> None:
        task = spawn(self._import(order))
        self._work.add(task)
        task.add_done_callback(self._work.discard)

    def close(self) -> None:
        for task in self._work:
            task.cancel()

    def open_rows(self, task_list: str) -> list[Session]:
        return [
            session
            for session in self._board.open_sessions()
            if session.spec.row and session.spec.row.task_list.id == task_list and not session.outcome
        ]

    async def stop(self, task_list: str, *, running_too: bool) -> None:
        self.to_add.pop(task_list, None)
        async with self._adding:
            await asyncio.sleep(0)  # for the snapshot of the row last added
        self._board.flush()
        rows = self.open_rows(task_list)
        running = [session.id for session in rows if running_too and not queued(session)]
        waiting = [session.id for session in rows if queued(session)]
        # Running rows halt now but keep their places to the last, so that no queued row gets a turn.
        commands: list[Command] = [*map(Pause, running), *map(Stop, waiting), *map(Stop, running)]
        for start in range(0, len(commands), _COMMANDS_AT_ONCE):
            await asyncio.gather(*map(self._send, commands[start : start + _COMMANDS_AT_ONCE]))

    async def _send(self, command: Command) -> None:
        with suppress(NotAllowed):  # it has ended, or is held already
            await self._desk.send(command)

    async def _import(self, order: Order) -> None:
        async with self._one_at_a_time:
            sheet, task_list = order.sheet, order.task_list(await self._archive.position())
            past = Past(await self._archive.past_runs(sheet.entries), again=order.again)
            doubtful = past.those(sheet, "sent input")
            again = await _ask_which(self._window, doubtful, past) if doubtful else []
            if again is None:
                return
            entries = sorted([*past.those(sheet, "untouched"), *again], key=lambda entry: entry.line)
            taken = await self._add(order, task_list, entries)
        if taken:
            text = f"Skipped here, so that none runs twice: {counted(taken, 'row')} of {excerpt(sheet.name)}."
            await notice(self._window, "A colleague has imported this list too", text)
        elif not (entries or doubtful):
            await notice(self._window, "There is nothing to run", past.summary(sheet))

    async def _add(self, order: Order, task_list: TaskList, entries: list[Entry]) -> int:
        """Returns how many of the rows a colleague started first."""
        self.sheets[task_list.id], taken = order.sheet, 0
        try:
            for done, entry in enumerate(entries):
                self.to_add[task_list.id] = len(entries) - done
                if not (session := await self._start_row(order, task_list, entry)):
                    taken += 1
                elif done == taken:
                    self.begun.emit(session)
                if task_list.id not in self.to_add:  # stopped meanwhile
                    break
        finally:
            self.to_add.pop(task_list.id, None)
            self.progressed.emit()
        return taken

    async def _start_row(self, order: Order, task_list: TaskList, entry: Entry) -> str | None:
        folder = Path(order.sheet.folder)
        async with self._adding:
            try:
                files = await asyncio.to_thread(_files, folder, entry) if entry.attachments else []
                return await self._desk.start(order.spec(entry, task_list), files)
            except RowTaken:
                return None
            except HandrailError as error:
                raise HandrailError(
                    f"Line {entry.line} and the rows after it were not started. {error}\n\n"
                    "Import the list again to go on from there."
                ) from None


def _files(folder: Path, entry: Entry) -> list[bytes]:
    from handrail.lists.attachments import content_of

    return [content_of(folder, attachment) for attachment in entry.attachments]
