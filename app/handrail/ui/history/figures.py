"""What each of Oversight's plots shows."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from handrail.domain.archive import Day, Oversight
from handrail.ui.history.parts import lasting
from handrail.ui.history.plot import Series
from handrail.ui.widgets import counted

_NOBODY = "No person decided"


class Figure(NamedTuple):
    series: Sequence[Series]
    unit: str
    summary: str


def _by_people(day: Day) -> int:
    return day.approved + day.edited + day.denied


def _decisions(found: Oversight) -> Figure:
    days, count = found.days, "{:,}".format
    series = (
        Series("Approved", "accent", [day.approved for day in days], count),
        Series("Edited", "warning", [day.edited for day in days], count),
        Series("Denied", "danger", [day.denied for day in days], count),
        Series("Automatic", "muted", [day.automatic for day in days], count),
    )
    automatic = sum(day.automatic for day in days)
    return Figure(series, "", f"{sum(map(_by_people, days)):,} by people, {automatic:,} by grants and rules")


def _times(name: str, seconds: Sequence[float | None], summary: str) -> Figure:
    scale, unit = (60, " min") if max(filter(None, seconds), default=0) > 180 else (1, " s")
    values = [None if each is None else each / scale for each in seconds]
    return Figure([Series(name, "accent", values, lambda value: lasting(value * scale))], unit, summary)


def _deciding(found: Oversight) -> Figure:
    median = found.decide_seconds
    summary = _NOBODY if median is None else f"Median {lasting(median)} with the step on show"
    return _times("Median on show", [day.decide_seconds for day in found.days], summary)


def _waiting(found: Oversight) -> Figure:
    median, total = found.wait_seconds, sum(day.waited_hours for day in found.days) * 3600
    summary = _NOBODY if median is None else f"Median {lasting(median)} a step, {lasting(total)} in all"
    return _times("Median wait", [day.wait_seconds for day in found.days], summary)


def _rates(found: Oversight) -> Figure:
    def share(part: Callable[[Day], int]) -> list[float | None]:
        return [100 * part(day) / _by_people(day) if _by_people(day) else None for day in found.days]

    percent = "{:.1f}%".format
    series = (
        Series("Denial rate", "danger", share(lambda day: day.denied), percent),
        Series("Edit rate", "accent", share(lambda day: day.edited), percent),
    )
    if found.denial_rate is None:
        return Figure(series, "%", _NOBODY)
    return Figure(series, "%", f"People denied {found.denial_rate:.1%} and edited {found.edit_rate:.1%}")


def _cloud(found: Oversight) -> Figure:
    hours = [day.cloud_pc_hours for day in found.days]
    summary = f"{sum(hours):,.1f} hours in {counted(len(hours), 'day')}, for all reviewers"
    return Figure([Series("Cloud PCs held", "accent", hours, "{:,.1f} h".format)], " h", summary)


# By object name: the title, whether it has bars, and what it shows.
FIGURES: dict[str, tuple[str, bool, Callable[[Oversight], Figure]]] = {
    "decisions": ("Decisions per day", True, _decisions),
    "deciding": ("Time to decide", False, _deciding),
    "waiting": ("How long agents waited", False, _waiting),
    "rates": ("Denial and edit rates", False, _rates),
    "cloud": ("Cloud PC hours", True, _cloud),
}
