"""`handrail sessions`."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from handrail.cli.wiring.journals import open_journal, team_url
from handrail.domain.wording import excerpt
from handrail.journal.summaries import peek


def print_sessions(home: Path, as_json: bool) -> None:
    if team_url() or (summaries := peek(home)) is None:
        with closing(open_journal(home)) as journal:
            summaries = journal.summaries()
    if as_json:
        rows = [
            msgspec.structs.asdict(summary)
            | {
                "started_at": _iso(summary.started_at),
                "closed_at": summary.closed_at and _iso(summary.closed_at),
            }
            for summary in summaries
        ]
        print(json.dumps(rows))
    elif not summaries:
        print("There are no sessions yet. Try: handrail practice")
    else:
        print(f"{'ID':<12}  {'STARTED':<16}  {'STATUS':<13}  STEPS  TASK")
        for row in summaries:
            started = datetime.fromtimestamp(row.started_at, UTC).astimezone()
            task = excerpt(row.task, 80)
            print(f"{row.id}  {started:%Y-%m-%d %H:%M}  {row.status:<13}  {row.steps:>5}  {task}")


def _iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")
