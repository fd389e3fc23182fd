"""Finding past sessions."""

import asyncio
from datetime import timedelta
from typing import cast, get_args

from PySide6.QtCore import QLocale, QModelIndex, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStackedWidget, QWidget

from handrail.domain.archive import Archive, Page, Query, Storage
from handrail.domain.assessment import Risk
from handrail.ui.history.filters import Choice, Period, midnight
from handrail.ui.history.jobs import Jobs
from handrail.ui.history.parts import Table, menu_button
from handrail.ui.history.results import COLUMNS, Results
from handrail.ui.theme import icon
from handrail.ui.widgets import Label, button, column, counted, restyle, row, shortcut
from handrail.ui.work import Work

_TYPING_SECONDS = 0.05
_FEW_DAYS = 14


def _space(storage: Storage) -> str:
    def size(count: int) -> str:
        return QLocale().formattedDataSize(count, 1, QLocale.DataSizeFormat.DataSizeSIFormat)

    facts = [f"The record uses {size(storage.used_bytes)}"]
    if storage.free_bytes is not None:
        facts.append(f"{size(storage.free_bytes)} free")
    if storage.full:
        facts.append("⚠ too little for new sessions")
    elif (days := storage.days_left) is not None:
        left = "over a year" if days > 365 else "under a day" if days < 1 else counted(int(days), "day")
        facts.append(f"{'⚠ ' if days < _FEW_DAYS else ''}{left} left at this rate")
    kept = storage.retention_days
    facts.append(f"content is erased after {counted(kept, 'day')}" if kept else "nothing is erased by itself")
    return " · ".join(facts)


class SearchPage(QWidget):
    """It searches each time it is shown, and not before. A new search cancels the last."""

    chosen = Signal(str)

    def __init__(self, archive: Archive, jobs: Jobs) -> None:
        super().__init__()
        self._archive = archive
        self._listed = Query()
        self._searching, self._paging, self._describing = Work(), Work(), Work()
        self._text = QLineEdit(placeholderText="Search tasks, messages, actions…", clearButtonEnabled=True)
        self._text.setObjectName("searchText")
        self._text.setAccessibleName("Search")
        self._text.addAction(icon("magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self._text.textChanged.connect(lambda: self._search(_TYPING_SECONDS))
        self._text.returnPressed.connect(self._go_to_results)
        self._period = Period(any_time=True)
        self._period.changed.connect(self._search)
        self._reviewer, self._outcome = Choice("reviewer", "Reviewer"), Choice("outcome", "Outcome")
        self._risk, self._site = Choice("risk", "Risk"), Choice("site", "Site")
        self._risk.offer(get_args(Risk), capitals=True)
        self._choices = (self._reviewer, self._outcome, self._risk, self._site)
        for choice in self._choices:
            choice.currentIndexChanged.connect(lambda: self._search())

        self._results = Results(self)
        self._results.more_wanted.connect(self._read_more)
        self._table = self._build_table()
        self._count = Label(tone="muted", name="found")
        self._headline = Label(kind="title", name="headline")
        self._advice = Label(tone="muted", wrap=True, selectable=True, name="advice")
        self._clear = button("Clear the search", self._clear_search, name="clearSearch")
        self._space = Label(tone="muted", wrap=True, name="space")
        self._replay = button(
            "Replay", self._open_current, icon_name="play-box-outline", name="openReplay", tooltip="Enter"
        )
        self._export = menu_button("Export", "export-variant", "exportFound", {
            "These sessions' decisions as CSV…": lambda: jobs.export_decisions(self._listed, "csv"),
            "These sessions' decisions as JSON Lines…": lambda: jobs.export_decisions(self._listed, "jsonl"),
        })  # fmt: skip
        self._verify = menu_button("Verify", "shield-check-outline", "verify", {
            "The whole journal": jobs.verify_journal,
            "A bundle…": jobs.verify_bundle,
            "Copy this computer's public key": jobs.copy_key,
        })  # fmt: skip
        self._lay_out()
        self.setFocusProxy(self._text)
        shortcut(self._text, "Down", self._go_to_results).setContext(Qt.ShortcutContext.WidgetShortcut)
        shortcut(self, "F5", self.refresh)
        shortcut(self, "Ctrl+F", self._text.setFocus)

    def _build_table(self) -> Table:
        table = Table("history", "Sessions")
        table.setModel(self._results)
        header = table.header()
        header.setStretchLastSection(False)
        for number, characters in enumerate(COLUMNS.values()):
            header.resizeSection(number, self.fontMetrics().averageCharWidth() * characters)
            if not characters:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        table.activated.connect(self._open)
        return table

    def _lay_out(self) -> None:
        for label in (self._headline, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty = QWidget()
        self._empty.setLayout(column(None, self._headline, self._advice, row(None, self._clear, None), None))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._table)
        self._pages.addWidget(self._empty)
        title = Label("History", kind="title")
        bar = row(title, self._count, None, self._replay, self._export, self._verify, spacing=10)
        filters = row(self._text, self._period, *self._choices)
        filters.setStretch(0, 1)
        progress = row(self._searching, spacing=0)
        for quiet in (self._paging, self._describing):  # one bar is enough to show
            quiet.setFixedWidth(0)
            progress.addWidget(quiet)
        layout = column(bar, filters, progress, self._pages, self._space, spacing=6)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def refresh(self) -> None:
        self._search()
        self._describing.run(self._describe_journal(), self._space.setText)

    def take_focus(self) -> None:
        (self._table if self._results.sessions else self._text).setFocus()

    def _query(self) -> Query:
        days = self._period.days()
        return Query(
            self._text.text().strip(),
            midnight(days[0]) if days else None,
            midnight(days[1] + timedelta(1)) if days else None,
            self._reviewer.value,
            self._outcome.value,
            cast(Risk, self._risk.value) or None,
            self._site.value,
        )

    def _search(self, delay: float = 0) -> None:
        self._searching.run(self._read_first(self._query(), delay), self._failed)

    async def _read_first(self, query: Query, delay: float) -> None:
        await asyncio.sleep(delay)
        pages = [await self._archive.search(query)]
        # The same search again keeps the reviewer's place, however far down it is.
        again, read = query == self._listed, len(pages[0].sessions)
        while again and pages[-1].sessions and read < min(self._results.offset, pages[-1].total):
            pages.append(await self._archive.search(query, read))
            read += len(pages[-1].sessions)
        at, scrolled = self._table.currentIndex(), self._table.verticalScrollBar().value()
        current = self._results.sessions[at.row()].id if again and at.isValid() else ""
        self._listed = query
        self._paging.cancel()
        self._results.start_over(pages[0])
        for page in pages[1:]:
            self._results.extend(page)
        rows = (number for number, found in enumerate(self._results.sessions) if found.id == current)
        self._table.setCurrentIndex(self._results.index(next(rows, 0), 0))
        self._table.verticalScrollBar().setValue(scrolled if again else 0)
        if query == Query():
            self._show_count("No sessions yet", "Every session is kept here from the moment it starts.")
        else:
            self._show_count("Nothing matches", "A session must hold every word and pass every filter.")

    def _read_more(self) -> None:
        async def read() -> None:
            self._results.extend(await self._archive.search(self._listed, self._results.offset))

        bar = self._table.verticalScrollBar()
        # Qt also asks whenever it lays the rows out, which would read every page in turn.
        if not self._paging.busy and bar.value() == bar.maximum() > 0:
            self._paging.run(read(), self._failed)

    def _failed(self, problem: str) -> None:
        self._paging.cancel()
        self._results.start_over(Page((), 0))
        self._show_count("That search did not work", problem)

    def _show_count(self, headline: str, advice: str) -> None:
        """The two texts are for when there is no row."""
        total = self._results.total
        self._count.setText(counted(total, "session") if total else "")
        self._headline.setText(headline)
        self._advice.setText(advice)
        self._clear.setVisible(self._query() != Query())
        self._pages.setCurrentWidget(self._table if total else self._empty)
        self._export.setEnabled(bool(total))
        self._replay.setEnabled(bool(total))

    async def _describe_journal(self) -> None:
        await self._searching.idle()  # the rows are what the reviewer waits for
        filters = await self._archive.filters()
        self._reviewer.offer(filters.reviewers)
        self._outcome.offer(filters.outcomes, capitals=True)
        self._site.offer(filters.sites)
        text = _space(await self._archive.storage())
        self._space.setText(text)
        restyle(self._space, tone="warning" if "⚠" in text else "muted")

    def _clear_search(self) -> None:
        self._text.clear()
        self._period.reset()
        for choice in self._choices:
            choice.setCurrentIndex(0)
        self._text.setFocus()

    def _go_to_results(self) -> None:
        if self._results.sessions:
            self._table.setFocus()

    def _open_current(self) -> None:
        self._open(self._table.currentIndex())

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self._results.sessions[index.row()].id)
