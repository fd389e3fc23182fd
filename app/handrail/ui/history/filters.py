"""The controls that narrow History and Oversight."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from PySide6.QtCore import QDate, Signal
from PySide6.QtWidgets import QComboBox, QDateEdit, QWidget

from handrail.domain.wording import excerpt
from handrail.ui.widgets import Label, row

_ANY_TIME, _CHOSEN = "Any time", "Choose dates"
# How many days ago each begins and ends.
_PERIODS = {
    "Today": (0, 0),
    "Yesterday": (1, 1),
    "Last 7 days": (6, 0),
    "Last 30 days": (29, 0),
    "Last 90 days": (89, 0),
}


def midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()


class Choice(QComboBox):
    """One of some values, or any."""

    def __init__(self, name: str, title: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.addItem(f"Any {title.lower()}", "")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(11)

    @property
    def value(self) -> str:
        return str(self.currentData())

    def offer(self, values: Iterable[str], *, capitals: bool = False) -> None:
        """What is chosen stays chosen, even if it is no longer among them."""
        chosen = self.value
        self.blockSignals(True)
        self.model().removeRows(1, self.count() - 1)
        for value in filter(None, dict.fromkeys((*values, chosen))):
            self.addItem(excerpt(value.capitalize() if capitals else value), value)
        self.setCurrentIndex(self.findData(chosen))
        self.blockSignals(False)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)


class Period(QWidget):
    changed = Signal()

    def __init__(self, *, any_time: bool) -> None:
        super().__init__()
        self._choice = QComboBox()
        self._choice.setObjectName("period")
        self._choice.setAccessibleName("Dates")
        self._choice.addItems([_ANY_TIME] * any_time + [*_PERIODS, _CHOSEN])
        self._choice.setCurrentText(_ANY_TIME if any_time else "Last 30 days")
        self._choice.currentIndexChanged.connect(self._chosen)
        self._ends = self._date("firstDay", "First day", 6), self._date("lastDay", "Last day", 0)
        self._dates = QWidget()
        self._dates.setLayout(row(self._ends[0], Label("to"), self._ends[1], spacing=6))
        self.setLayout(row(self._choice, self._dates))
        self._dates.hide()

    def _date(self, name: str, title: str, days_ago: int) -> QDateEdit:
        edit = QDateEdit(QDate.currentDate().addDays(-days_ago))
        edit.setObjectName(name)
        edit.setAccessibleName(title)
        edit.setCalendarPopup(True)
        edit.setDisplayFormat("d MMM yyyy")
        edit.setDateRange(QDate(2000, 1, 1), QDate(2999, 1, 1))
        edit.setKeyboardTracking(False)
        edit.dateChanged.connect(self.changed)
        return edit

    def _chosen(self) -> None:
        self._dates.setVisible(self._choice.currentText() == _CHOSEN)
        self.changed.emit()

    def reset(self) -> None:
        self._choice.setCurrentIndex(0)

    def days(self) -> tuple[date, date] | None:
        """The first and the last, or None for any time."""
        chosen = self._choice.currentText()
        if chosen == _ANY_TIME:
            return None
        if chosen == _CHOSEN:
            picked = (edit.date() for edit in self._ends)
            first, last = sorted(date(day.year(), day.month(), day.day()) for day in picked)
        else:
            first, last = (datetime.now().astimezone().date() - timedelta(ago) for ago in _PERIODS[chosen])
        return first, last
