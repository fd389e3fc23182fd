"""`handrail run --tasks` and `handrail results`."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.domain.errors import HandrailError
from handrail.domain.rows import USUAL_CODE_PAGE
from handrail.settings.home import home_folder

if TYPE_CHECKING:
    from handrail.domain.rows import Entry
    from handrail.journal.journal import Journal
    from handrail.lists.orders import Order, Past

Encoding = Annotated[
    str, typer.Option(help="The list's code page, such as windows-1250, if it is not Unicode.")
]


def _past(home: Path, order: "Order") -> "Past":
    from handrail.cli.listing import existing_journal
    from handrail.journal.rows import past_runs
    from handrail.lists.orders import Past

    if (journal := existing_journal(home)) is None:
        return Past(())
    with closing(journal):
        return Past(past_runs(journal, order.sheet.entries), again=order.again)


def check_list(home: Path, order: "Order") -> None:
    from handrail.domain.wording import excerpt
    from handrail.lists.results import columns

    past, entries = _past(home, order), order.sheet.entries
    for entry, cells in zip(entries, columns(entries), strict=True):
        standing = past.standing(entry)
        print(f"Line {entry.line}" + ("" if standing == "untouched" else f" ({standing})"))
        for heading, value in cells.items():
            if value:
                print(f"  {excerpt(heading)}: {excerpt(value, 200)}")
    print(past.summary(order.sheet))


def run_list(home: Path, order: "Order") -> int:
    from handrail.cli.desktop import open_window

    past = _past(home, order)
    print(past.summary(order.sheet), flush=True)
    if past.those(order.sheet, "untouched") or past.those(order.sheet, "sent input"):
        return open_window(home, order)
    if past.those(order.sheet, "succeeded"):
        print("To run the rows that succeeded once more, add --again.")
    return open_window(home) if past.those(order.sheet, "open") else 0


def export_results(journal: "Journal", rows: "Sequence[Entry] | str", path: Path) -> int:
    from handrail.domain.fold import fold
    from handrail.journal.decisions import write_table
    from handrail.journal.output import draft_of
    from handrail.journal.rows import past_runs, sessions_of
    from handrail.lists import results
    from handrail.lists.orders import Past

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


def results(
    tasks: Annotated[Path, typer.Argument(help="The task list that was run.")],
    output: Annotated[Path, typer.Argument(help="The .csv file to write.")],
    encoding: Encoding = USUAL_CODE_PAGE,
) -> None:
    """Write a task list again with each row's result beside it."""
    from handrail.cli.listing import existing_journal
    from handrail.lists.reading import read_list

    sheet = read_list(tasks, encoding)
    if output.exists() and output.samefile(tasks):
        raise HandrailError("That is the list itself. Give the results a name of their own.")
    if (journal := existing_journal(home_folder())) is None:
        raise HandrailError("No row of that list has been started.")
    with closing(journal):
        print(f"Rows written to {output}: {export_results(journal, sheet.entries, output):,}.")
