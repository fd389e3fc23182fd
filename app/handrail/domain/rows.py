"""A session's place in a task list."""

import locale
import sys
from typing import Literal

from handrail.domain.errors import NotAllowed
from handrail.domain.value import Value

# A row's key begins with this many characters that stay the same however its dates are written.
LIKENESS = 32
# What Excel's plain CSV is in: Windows' own code page, and on other systems most likely the Western one.
USUAL_CODE_PAGE = (
    locale.getencoding().replace("cp125", "windows-125") if sys.platform == "win32" else "windows-1252"
)

Standing = Literal["untouched", "sent input", "succeeded", "open"]


class RowTaken(NotAllowed):
    """In a team, someone else imported the same list at the same time."""

    SENTENCE = "A colleague has just started that row."


class Attachment(Value, frozen=True):
    name: str
    media_type: str
    key: str  # the SHA-256 of its bytes


class TaskList(Value, frozen=True):
    id: str  # new for each import
    name: str
    at_once: int = 1
    share_computer: bool = False  # a finished row hands its computer, still signed in, to the next
    imported_at: float = 0
    looked_up: int = 0  # the record's `position` just before the rows' earlier runs were looked up


class Row(Value, frozen=True):
    task_list: TaskList
    line: int
    key: str  # the same whenever this row is imported again
    details: tuple[tuple[str, str], ...] = ()  # the other columns, by heading
    attachments: tuple[Attachment, ...] = ()


def titled(task: str, line: int | None) -> str:
    """The rows of a list often share their task, so each goes by its line too."""
    return task if line is None else f"Line {line} · {task}"


class Entry(Value, frozen=True):
    """A row as its file has it."""

    line: int
    key: str
    task: str
    url: str = ""
    details: tuple[tuple[str, str], ...] = ()
    attachments: tuple[Attachment, ...] = ()
    narrower: tuple[str, ...] = ()  # its likeness with columns left out, as it was before someone added them


class PastRun(Value, frozen=True):
    key: str
    session: str
    standing: Standing
