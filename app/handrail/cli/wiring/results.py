"""A task list beside what the record says of each row."""

from collections.abc import Sequence
from pathlib import Path

from handrail.domain.errors import HandrailError
from handrail.domain.fold import fold
from handrail.domain.rows import Entry
from handrail.journal.decisions import write_table
from handrail.journal.journal import Journal
from handrail.journal.output import draft_of
from handrail.journal.rows import past_runs, sessions_of
from handrail.lists import results
from handrail.lists.orders import Past


def export_results(journal: Journal, rows: Sequence[Entry] | str, path: Path) -> int:
    if path.suffix.lower() != ".csv":
        raise HandrailError("Give the file of results a name that ends in .csv.")
    if isinstance(rows, str):
        rows = [results.entry_of(fold(each, journal.records(each))) for each in sessions_of(journal, rows)]
    if not rows:
        raise HandrailError("No row of that list has been started.")
    runs = past_runs(journal, rows)
    # A row that was run again and did something is told by that run, whatever came before.
    told = Past(runs).runs | Past((run for run in runs if run.standing != "untouched"), again=True).runs
    chosen = (told.get(entry.key) for entry in rows)
    sessions = (fold(run.session, journal.records(run.session)) if run else None for run in chosen)
    with draft_of(path, journal.home) as draft:
        return write_table(results.headings(rows), results.lines(rows, sessions), draft)
