"""Figures on how decisions are being made."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import chain
from typing import Any

import numpy as np
import sqlalchemy as sa

from handrail.domain.archive import PAGE, QUICK_MS, QUICK_RUN, Day, Oversight, QuickRun
from handrail.domain.errors import HandrailError
from handrail.journal.journal import Journal
from handrail.journal.schema import decisions, sessions

_BATCH = 500  # rows; few enough that the window's thread gets its turns
_MOST_DAYS = 3_660
_RUN_GAP = 300  # seconds without an approval that end a run


class _Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.shown, self.waited = array("d"), array("d")
        self.held = 0.0

    def day(self, day: date) -> Day:
        counts = (self.counts[name] for name in ("approved", "edited", "denied", "automatic"))
        approved, edited, denied, automatic = counts
        times = _median(self.shown), _median(self.waited)
        return Day(
            day, approved, edited, denied, automatic, *times, sum(self.waited) / 3600, self.held / 3600
        )


class _Runs:
    def __init__(self) -> None:
        self.open: dict[str, list[tuple[float, bool, str, int]]] = {}  # by reviewer
        self._ended: list[QuickRun] = []

    def extend(self, reviewer: str, at: float, high_risk: bool, session: str, step: int) -> None:
        if reviewer in self.open and at - self.open[reviewer][-1][0] > _RUN_GAP:
            self.end(reviewer)
        self.open.setdefault(reviewer, []).append((at, high_risk, session, step))

    def end(self, reviewer: str) -> None:
        if len(run := self.open.pop(reviewer)) >= QUICK_RUN:
            times, high_risks, session_ids, steps = zip(*run, strict=True)
            self._ended.append(
                QuickRun(reviewer, times[0], times[-1], len(run), sum(high_risks), session_ids[0], steps[0])
            )

    def longest(self) -> tuple[QuickRun, ...]:
        for reviewer in list(self.open):
            self.end(reviewer)
        return tuple(sorted(self._ended, key=lambda run: (-run.approvals, -run.began_at))[:PAGE])


def _median(*parts: "array[float]") -> float | None:
    values = np.concatenate(parts)
    return float(np.median(values)) if values.size else None


def oversight(
    journal: Journal, first: date, last: date, now: float, reviewer: str = "", *, practice: bool = False
) -> Oversight:
    """`reviewer` narrows the decisions. Cloud PC hours are always everyone's."""
    count = (last - first).days + 1
    if not (0 < count <= _MOST_DAYS and 1970 < first.year <= last.year < 3000):
        raise HandrailError("Choose a range of one day to ten years that ends after it begins.")
    days = [first + timedelta(number) for number in range(count + 1)]
    midnights = [datetime.combine(day, time()).timestamp() for day in days]
    tallies, runs = [_Tally() for _ in range(count)], _Runs()
    with journal.database.reading() as connection:
        _count_decisions(_decided(connection, midnights, reviewer, practice), midnights, tallies, runs)
        _count_hours(connection, midnights, tallies, now)
    counts = sum((tally.counts for tally in tallies), Counter[str]())
    by_people = counts.total() - counts["automatic"]
    return Oversight(
        tuple(tally.day(day) for tally, day in zip(tallies, days, strict=False)),
        _median(*(tally.shown for tally in tallies)),
        _median(*(tally.waited for tally in tallies)),
        counts["denied"] / by_people if by_people else None,
        counts["edited"] / by_people if by_people else None,
        runs.longest(),
    )


def _decided(
    connection: sa.Connection, midnights: list[float], reviewer: str, practice: bool
) -> Iterable[Any]:
    d = decisions.c
    kind = sa.case((d.by_person, d.verdict), else_="automatic")
    quick = (d.verdict == "approved") & (d.shown > 0) & (d.shown < QUICK_MS / 1000)
    # Each value that is read costs time, so those that only a quick approval needs are null for the rest.
    details = (sa.case((quick, column)) for column in (sa.cast(d.high_risk, sa.Integer), d.session, d.step))
    query = sa.select(d.at, kind, d.shown, d.waited, d.reviewer, *details)
    query = query.where(d.at >= midnights[0], d.at < midnights[-1])
    if reviewer:
        query = query.where(d.reviewer == reviewer)
    if not practice:
        query = query.where(d.session.not_in(sa.select(sessions.c.id).where(sessions.c.practice)))
    return chain.from_iterable(connection.execute(query.order_by(d.at)).partitions(_BATCH))


def _count_decisions(rows: Iterable[Any], midnights: list[float], tallies: list[_Tally], runs: _Runs) -> None:
    day_ends = 0.0
    for at, kind, shown, waited, reviewer, high_risk, session, step in rows:
        if at >= day_ends:
            number = bisect_right(midnights, at)
            tally, day_ends = tallies[number - 1], midnights[number]
        tally.counts[kind] += 1
        if kind == "automatic":
            continue
        tally.waited.append(waited)
        if shown:  # none: it was not decided in a dialog
            tally.shown.append(shown)
        if session:
            runs.extend(reviewer, at, high_risk, session, step)
        elif reviewer in runs.open:
            runs.end(reviewer)


def _count_hours(
    connection: sa.Connection, midnights: list[float], tallies: list[_Tally], now: float
) -> None:
    s = sessions.c
    until = sa.func.coalesce(s.closed_at, now)
    held = sa.select(s.held_since, until).where(
        s.computer == "w365", s.held_since < midnights[-1], until > midnights[0]
    )
    for began, ended in connection.execute(held).all():
        for number in range(max(bisect_right(midnights, began) - 1, 0), len(tallies)):
            if midnights[number] >= ended:
                break
            tallies[number].held += max(min(ended, midnights[number + 1]) - max(began, midnights[number]), 0)
