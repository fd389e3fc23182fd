"""Sessions as the window first lists them, before their records are read."""

import msgspec

from handrail.domain import events as e
from handrail.domain.rows import Row
from handrail.domain.session import Session
from handrail.domain.spec import SessionSpec
from handrail.domain.value import prepared
from handrail.journal.journal import Journal
from handrail.journal.rows import rows_run_by
from handrail.journal.summaries import Summary

_CLOSED_SHOWN = 200


def recently_closed(journal: Journal) -> list[Session]:
    closed = [summary for summary in journal.summaries(_CLOSED_SHOWN) if summary.closed_at]
    rows = rows_run_by(journal, [summary.id for summary in closed])
    return [
        _outline(summary, msgspec.convert(summary.status, prepared(e.Outcome)), row=rows.get(summary.id))
        for summary in closed
    ]


def damaged(summary: Summary, reason: str) -> Session:
    return _outline(summary, "failed", reason)


def _outline(summary: Summary, outcome: e.Outcome, reason: str = "", row: Row | None = None) -> Session:
    return Session(
        id=summary.id,
        spec=SessionSpec(summary.task, summary.computer, row=row),
        started_at=summary.started_at,
        lease_state="released",
        steps=summary.steps,
        outcome=outcome,
        end_reason=reason,
        ended_at=summary.closed_at,
    )
