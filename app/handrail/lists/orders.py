"""A list to be run, and which of its rows an earlier import leaves to do."""

import time
import uuid
from collections.abc import Iterable

from msgspec.structs import replace

from handrail.domain.rows import Entry, PastRun, Row, Standing, TaskList
from handrail.domain.spec import SessionSpec
from handrail.domain.value import Value

_WEIGHT: dict[Standing, int] = {"untouched": 0, "sent input": 1, "succeeded": 2, "open": 3}


class Sheet(Value, frozen=True):
    name: str
    folder: str
    entries: tuple[Entry, ...]
    note: str = ""  # what was left out, or needs a look
    code_page: str = ""  # what it was read as, if it is not Unicode


class Order(Value, frozen=True):
    sheet: Sheet
    common: SessionSpec  # all that the rows share; a row's own start page comes before this one's
    at_once: int = 1
    share_computer: bool = False
    again: bool = False  # run the rows that have succeeded, too

    def task_list(self, looked_up: int = 0) -> TaskList:
        return TaskList(
            uuid.uuid4().hex[:12], self.sheet.name, self.at_once, self.share_computer, time.time(), looked_up
        )

    def spec(self, entry: Entry, task_list: TaskList) -> SessionSpec:
        row = Row(task_list, entry.line, entry.key, entry.details, entry.attachments)
        return replace(self.common, task=entry.task, url=entry.url or self.common.url, row=row)


class Past:
    """How each row stands, given its sessions, oldest first."""

    def __init__(self, runs: Iterable[PastRun], *, again: bool = False) -> None:
        self.runs: dict[str, PastRun] = {}  # for each key, the latest of those that count most
        for run in runs:
            if again and run.standing == "succeeded":
                # It settles the attempts before it, but not those after.
                if run.key in self.runs and self.runs[run.key].standing != "open":
                    del self.runs[run.key]
            elif _WEIGHT[run.standing] >= _WEIGHT[self.runs.get(run.key, run).standing]:
                self.runs[run.key] = run

    def standing(self, entry: Entry) -> Standing:
        return self.runs[entry.key].standing if entry.key in self.runs else "untouched"

    def those(self, sheet: Sheet, standing: Standing) -> list[Entry]:
        return [entry for entry in sheet.entries if self.standing(entry) == standing]

    def summary(self, sheet: Sheet) -> str:
        words: dict[Standing, str] = {
            "untouched": "to run",
            "succeeded": "skipped (succeeded before)",
            "open": "skipped (still open)",
            "sent input": "to ask about (sent input before)",
        }
        counts = ((len(self.those(sheet, standing)), text) for standing, text in words.items())
        parts = ", ".join(f"{count:,} {text}" for count, text in counts if count)
        rows = len(sheet.entries)
        return f"{rows:,} row{'' if rows == 1 else 's'}: {parts}. {sheet.note}".strip()
