"""The Oversight tab: how decisions are being made, day by day."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QShowEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QHeaderView, QStackedWidget, QWidget

from handrail.domain.archive import PAGE, QUICK_MS, QUICK_RUN, Archive, Oversight, QuickRun
from handrail.domain.wording import excerpt
from handrail.ui.approval.parts import Wrapped
from handrail.ui.history.figures import FIGURES
from handrail.ui.history.filters import Choice, Period
from handrail.ui.history.parts import Table
from handrail.ui.history.plot import Plot, Series
from handrail.ui.status import clock_time
from handrail.ui.widgets import Label, column, counted, frame, row, shortcut
from handrail.ui.work import Work

_QUICK = f"{QUICK_RUN} or more in a row, each on show for under {QUICK_MS / 1000:g} s"


def _card(title: str, summary: Label, content: QWidget) -> QFrame:
    card = frame("card")
    layout = column(Label(title, kind="heading"), summary, content, spacing=3, margin=12)
    layout.setStretch(2, 1)
    card.setLayout(layout)
    return card


def _fill(table: Table, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    model = table.model()
    assert isinstance(model, QStandardItemModel)
    model.setRowCount(0)
    model.setHorizontalHeaderLabels(headings)
    for cells in rows:
        model.appendRow([QStandardItem(cell) for cell in cells])


class OversightPage(QWidget):
    """It works its figures out each time it is shown, and not before."""

    replay_requested = Signal(str, int)  # a session and a step

    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self._archive = archive
        self._runs: Sequence[QuickRun] = ()
        self._work = Work()
        self._period, self._reviewer = Period(any_time=False), Choice("reviewer", "Reviewer")
        self._practice, self._as_table = QCheckBox("Count practice"), QCheckBox("Show as a table")
        self._practice.setObjectName("countPractice")
        self._as_table.setObjectName("asTable")
        self._problem = Label(tone="danger", wrap=True, name="oversightProblem")
        self._run_table, self._day_table = (
            Table("quickRuns", "Quick approvals"),
            Table("days", "Figures by day"),
        )
        for table in (self._run_table, self._day_table):
            table.setModel(QStandardItemModel(table))
        self._run_count = Wrapped(tone="muted", name="quickRunsSummary")
        self._plots: dict[str, Plot] = {}
        self._pages = QStackedWidget()
        for page in (self._build_grid(), self._day_table, self._problem):
            self._pages.addWidget(page)
        title = Label("Oversight", kind="title")
        bar = row(title, None, self._period, self._reviewer, self._practice, self._as_table, spacing=12)
        layout = column(bar, self._work, self._pages, spacing=4, margin=14)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        for signal in (
            self._period.changed,
            self._reviewer.currentIndexChanged,
            self._practice.toggled,
            self._as_table.toggled,
        ):
            signal.connect(lambda *_: self._refresh())
        self._run_table.clicked.connect(self._open_run)
        self._run_table.activated.connect(self._open_run)
        self.setFocusProxy(self._run_table)
        shortcut(self, "F5", self._refresh)

    def _build_grid(self) -> QWidget:
        cards = []
        for name, (title, bars, _) in FIGURES.items():
            summary, plot = Wrapped(tone="muted", name=f"{name}Summary"), Plot(name, title, bars=bars)
            # A day's figures can take two lines, and the plot must not move under the pointer.
            summary.setFixedHeight(2 * summary.fontMetrics().lineSpacing() + 2)
            summary.setAlignment(Qt.AlignmentFlag.AlignTop)
            plot.picked.connect(summary.setText)
            self._plots[name] = plot
            cards.append(_card(title, summary, plot))
        cards.append(_card("Approvals too quick to have been read", self._run_count, self._run_table))
        page = QWidget()
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(12)
        for number, card in enumerate(cards):
            grid.addWidget(card, number // 3, number % 3)
            grid.setRowStretch(number // 3, 1)
            grid.setColumnStretch(number % 3, 1)
        return page

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._refresh()

    def _refresh(self) -> None:
        self._work.run(self._read(), self._failed)

    def _failed(self, problem: str) -> None:
        self._problem.setText(problem)
        self._pages.setCurrentWidget(self._problem)

    async def _read(self) -> None:
        days = self._period.days()
        assert days
        self._show(
            await self._archive.oversight(*days, self._reviewer.value, practice=self._practice.isChecked())
        )
        self._reviewer.offer((await self._archive.filters()).reviewers)

    def _show(self, found: Oversight) -> None:
        days = [day.day for day in found.days]
        columns: list[Series] = []
        for name, (_, _, figure_of) in FIGURES.items():
            figure = figure_of(found)
            self._plots[name].show_series(days, *figure)
            columns += figure.series
        if self._as_table.isChecked():
            rows = [(f"{day:%a %d %b %Y}", *(each.on(n) for each in columns)) for n, day in enumerate(days)]
            _fill(self._day_table, ("Day", *(each.name for each in columns)), rows[::-1])
            self._day_table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._pages.setCurrentIndex(int(self._as_table.isChecked()))
        if found.quick_runs != self._runs or not self._runs:
            self._show_runs(found.quick_runs)

    def _show_runs(self, runs: Sequence[QuickRun]) -> None:
        self._runs = runs
        count = f"The {PAGE} longest runs" if len(runs) == PAGE else counted(len(runs), "run")
        self._run_count.say(
            f"{count} of {_QUICK}. Click one to replay it." if runs else f"No run of {_QUICK}."
        )
        rows = [
            (excerpt(run.reviewer), clock_time(run.began_at), f"{run.approvals:,}", f"{run.high_risk:,}")
            for run in runs
        ]
        _fill(self._run_table, ("Reviewer", "Began", "Run", "High risk"), rows)
        header = self._run_table.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def _open_run(self, index: QModelIndex) -> None:
        run = self._runs[index.row()]
        if self.isVisible():  # on some systems one click also activates
            self.replay_requested.emit(run.session, run.step)
