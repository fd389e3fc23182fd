"""Figures on how decisions are being made."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from statistics import median

import sqlalchemy as sa
from msgspec.structs import replace

from handrail.domain.archive import PAGE, QUICK_MS, QUICK_RUN, Day, Oversight, QuickRun
from handrail.domain.errors import HandrailError
from handrail.journal.journal import Journal
from handrail.journal.schema import decisions, sessions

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
        self._open: dict[str, QuickRun] = {}
        self._ended: list[QuickRun] = []

    def extend(self, reviewer: str, at: float, high_risk: bool, session: str, step: int) -> None:
        if reviewer in self._open and at - self._open[reviewer].ended_at > _RUN_GAP:
            self.end(reviewer)
        run = self._open.get(reviewer) or QuickRun(reviewer, at, at, 0, 0, session, step)
        self._open[reviewer] = replace(
            run, ended_at=at, approvals=run.approvals + 1, high_risk=run.high_risk + high_risk
        )

    def end(self, reviewer: str) -> None:
        run = self._open.pop(reviewer, None)
        if run and run.approvals >= QUICK_RUN:
            self._ended.append(run)

    def longest(self) -> tuple[QuickRun, ...]:
        for reviewer in list(self._open):
            self.end(reviewer)
        return tuple(sorted(self._ended, key=lambda run: (-run.approvals, -run.began_at))[:PAGE])


def _median(values: Sequence[float]) -> float | None:
    return median(values) if values else None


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
    d, s = decisions.c, sessions.c
    decided = sa.select(
        d.at, d.by_person, d.verdict, d.shown, d.waited, d.reviewer, d.high_risk, d.session, d.step
    ).where(d.at >= midnights[0], d.at < midnights[-1])
    if reviewer:
        decided = decided.where(d.reviewer == reviewer)
    until = sa.func.coalesce(s.closed_at, now)
    held = sa.select(s.held_since, until).where(
        s.computer == "w365", s.held_since < midnights[-1], until > midnights[0]
    )
    if not practice:
        decided = decided.where(d.session.not_in(sa.select(s.id).where(s.practice)))
    with journal.database.reading() as connection:
        rows = connection.execute(decided.order_by(d.at).execution_options(yield_per=2_000))
        for at, by_person, verdict, shown, waited, name, high_risk, session, step in rows:
            tally = tallies[bisect_right(midnights, at) - 1]
            tally.counts[verdict if by_person else "automatic"] += 1
            if not by_person:
                continue
            tally.waited.append(waited)
            if shown:  # none: it was not decided in a dialog
                tally.shown.append(shown)
            if verdict == "approved" and 0 < shown < QUICK_MS / 1000:
                runs.extend(name, at, high_risk, session, step)
            else:
                runs.end(name)
        for began, ended in connection.execute(held):
            for number in range(max(bisect_right(midnights, began) - 1, 0), count):
                if midnights[number] >= ended:
                    break
                tallies[number].held += max(
                    min(ended, midnights[number + 1]) - max(began, midnights[number]), 0
                )
    counts = sum((tally.counts for tally in tallies), Counter[str]())
    by_people = counts.total() - counts["automatic"]
    return Oversight(
        tuple(tally.day(day) for tally, day in zip(tallies, days, strict=False)),
        _median([seconds for tally in tallies for seconds in tally.shown]),
        _median([seconds for tally in tallies for seconds in tally.waited]),
        counts["denied"] / by_people if by_people else None,
        counts["edited"] / by_people if by_people else None,
        runs.longest(),
    )
