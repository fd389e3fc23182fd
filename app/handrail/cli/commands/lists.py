"""`handrail run --tasks` and `handrail results`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.domain.errors import HandrailError
from handrail.domain.rows import USUAL_CODE_PAGE
from handrail.settings.home import home_folder

if TYPE_CHECKING:
    from handrail.lists.orders import Order, Past

Encoding = Annotated[
    str, typer.Option(help="The list's code page, such as windows-1250, if it is not Unicode.")
]


def _past(home: Path, order: "Order") -> "Past":
    from handrail.cli.wiring.journals import existing_journal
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
    from handrail.cli.window.desktop import open_window

    past = _past(home, order)
    print(past.summary(order.sheet), flush=True)
    if past.those(order.sheet, "untouched") or past.those(order.sheet, "sent input"):
        return open_window(home, order)
    if past.those(order.sheet, "succeeded"):
        print("To run the rows that succeeded once more, add --again.")
    return open_window(home) if past.those(order.sheet, "open") else 0


def results(
    tasks: Annotated[Path, typer.Argument(help="The task list that was run.")],
    output: Annotated[Path, typer.Argument(help="The .csv file to write.")],
    encoding: Encoding = USUAL_CODE_PAGE,
) -> None:
    """Write a task list again with each row's result beside it."""
    from handrail.cli.wiring.journals import existing_journal
    from handrail.cli.wiring.results import export_results
    from handrail.lists.reading import read_list

    sheet = read_list(tasks, encoding)
    if output.exists() and output.samefile(tasks):
        raise HandrailError("That is the list itself. Give the results a name of their own.")
    if (journal := existing_journal(home_folder())) is None:
        raise HandrailError("No row of that list has been started.")
    with closing(journal):
        print(f"Rows written to {output}: {export_results(journal, sheet.entries, output):,}.")
