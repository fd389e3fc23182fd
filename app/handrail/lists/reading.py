"""A task list, checked from top to bottom before anything starts."""

import hashlib
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from handrail.domain.errors import HandrailError
from handrail.domain.limits import require_short
from handrail.domain.rows import LIKENESS, USUAL_CODE_PAGE, Attachment, Entry
from handrail.domain.urls import start_url
from handrail.domain.wording import excerpt
from handrail.lists.amounts import amount
from handrail.lists.attachments import describe
from handrail.lists.orders import Sheet
from handrail.lists.results import RESULT_PREFIX
from handrail.lists.table import TASK_HEADINGS, Line, read_table, read_text

MOST_ROWS = 2_000
MOST_COLUMNS = 50
MOST_ATTACHMENTS = 3
_MOST_ADDED = 5  # new columns at the end, despite which a row is still recognised
_PROBLEMS_SHOWN = 10
_URL_HEADINGS = ("url", "start url")
_ATTACHMENT_HEADING = re.compile(r"attachments?( ?\d)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_PART = rf"(?:[0-9]{{1,4}}|(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})"
_DATE = re.compile(rf'(?<="){_DATE_PART}(?:[-/., ]{{1,2}}{_DATE_PART}){{2}}(?=")', re.IGNORECASE)
_TOTAL = re.compile(r"(sub|grand )?totals?:?", re.IGNORECASE)
_SPOILT = re.compile(r"\d[.,]\d+E\+\d\d|#(REF!|VALUE!|DIV/0!|NAME\?|N/A)")


def _role(heading: str) -> str:
    """What a column is for. Two columns cannot have one role."""
    words = " ".join(re.sub("[_-]", " ", heading).casefold().split())
    return "task" if words in TASK_HEADINGS else "url" if words in _URL_HEADINGS else words


def _headings(header: Line) -> list[str]:
    last = max(index for index, cell in enumerate(header.cells) if cell)
    if last >= MOST_COLUMNS:
        raise HandrailError(f"Line {header.number}: a list can have at most {MOST_COLUMNS} columns.")
    headings = [
        " ".join(cell.split()) or f"Column {number}"
        for number, cell in enumerate(header.cells[: last + 1], 1)
    ]
    ((role, times),) = Counter(map(_role, headings)).most_common(1)
    if times > 1:
        raise HandrailError(
            f"Line {header.number}: {times} columns are headed “{excerpt(role)}”. Rename one."
        )
    if sum(bool(_ATTACHMENT_HEADING.fullmatch(_role(each))) for each in headings) > MOST_ATTACHMENTS:
        raise HandrailError(f"Line {header.number}: at most {MOST_ATTACHMENTS} columns can hold attachments.")
    return headings


def _settled(text: str) -> str:
    """Without what changes when a spreadsheet saves it again."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if re.fullmatch(r"[0-9]+", text):
        return text.lstrip("0") or "0"
    if found := amount(text):
        return f"{found.currency}{found.value.normalize():f}"
    return text.upper() if text.upper() in ("TRUE", "FALSE") else text


def _any_spelling(date: re.Match[str]) -> str:
    """Excel rewrites dates, and 1/2 could be either of two days, so the order of the parts is dropped."""
    parts = re.split(r"[-/., ]+", date[0].lower())
    return str(sorted(int(part) % 100 if part.isdigit() else _MONTHS.index(part[:3]) + 1 for part in parts))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:LIKENESS]


def _likeness(content: str) -> str:
    return _digest(_DATE.sub(_any_spelling, content))


class _Rows:
    def __init__(self, header: Line, attach: Callable[[str], Attachment]) -> None:
        self._columns = [(heading, _role(heading)) for heading in _headings(header)]
        self._exported = f"{RESULT_PREFIX}status" in header.cells
        self._attach = attach
        self._seen = Counter[str]()

    def entry(self, line: Line) -> Entry:
        if extra := next(filter(None, line.cells[len(self._columns) :]), None):
            raise HandrailError(
                f"“{excerpt(extra)}” stands under no heading. Give its column one, or put quotation marks "
                "round a cell that holds a comma or semicolon."
            )
        task, url, details, attachments = "", "", [], []
        for (heading, role), cell in zip(self._columns, line.cells, strict=False):
            cell = cell.removeprefix("'") if self._exported else cell
            if not cell or (self._exported and heading.startswith(RESULT_PREFIX)):
                continue
            if _SPOILT.fullmatch(cell):
                raise HandrailError(
                    f"“{excerpt(heading)}” reads {cell}, which a spreadsheet wrote in place of the value. "
                    "Format the column as text and enter the value again."
                )
            if role == "task":
                task = cell
            elif role == "url":
                url = start_url(cell)
            elif _ATTACHMENT_HEADING.fullmatch(role):
                attachments.append(self._attach(cell))
            else:
                details.append((heading, cell))
        if not task:
            raise HandrailError("The task is empty. Fill it in, or delete the row.")
        if not any(map(str.isalnum, task)):
            raise HandrailError(f"“{excerpt(task)}” is not a task. Delete the row.")
        if _TOTAL.fullmatch(task):
            raise HandrailError("This is a total, not a task. Delete the row.")
        require_short("".join(line.cells), "The row")
        values = [(_role(heading), _settled(value)) for heading, value in details]

        def written(kept: list[tuple[str, str]]) -> str:
            return json.dumps([_settled(task), url, sorted(kept), sorted(each.key for each in attachments)])

        content = written(values)
        without_one = [values[:index] + values[index + 1 :] for index in range(len(values))]
        without_last = [values[:-count] for count in range(2, _MOST_ADDED + 1)]
        narrower = tuple(_likeness(written(kept)) for kept in without_one + without_last)
        self._seen[content] += 1  # so that identical rows stay distinct
        key = _likeness(content) + _digest(f"{self._seen[content]} {content}")
        return Entry(line.number, key, task, url, tuple(details), tuple(attachments), narrower)


def read_list(path: Path, code_page: str = USUAL_CODE_PAGE) -> Sheet:
    text, in_code_page = read_text(path, code_page)
    header, lines, title = read_table(text, path)
    name = path.name.encode(errors="replace").decode()
    if not lines:
        raise HandrailError(f"“{excerpt(name)}” holds no tasks.")
    if len(lines) > MOST_ROWS:
        raise HandrailError(f"The list has {len(lines):,} rows, and the limit is {MOST_ROWS:,}. Split it.")
    rows, entries, problems = _Rows(header, cache(partial(describe, path.parent))), [], []
    for line in lines:
        try:
            entries.append(rows.entry(line))
        except HandrailError as error:
            problems.append(f"Line {line.number}: {error}")
    if len(problems) > _PROBLEMS_SHOWN:
        problems[_PROBLEMS_SHOWN:] = [f"And {len(problems) - _PROBLEMS_SHOWN:,} more like these."]
    if problems:
        raise HandrailError("\n".join(problems))
    notes = [f"The header is on line {header.number}. What stands above it is left out."] * bool(title)
    if in_code_page:  # nothing in a file says which code page it is in, so only a person can tell
        words = dict.fromkeys(word for word in re.split(r'[\s,;|"]', text) if not word.isascii())
        sample = excerpt(" ".join(sorted(words, key=lambda word: not any(map(str.isalpha, word)))[:3]))
        notes.append(
            f"It is not Unicode, and was read as {code_page}. If “{sample}” is misspelt, choose its encoding."
        )
    return Sheet(
        name, str(path.parent.absolute()), tuple(entries), " ".join(notes), code_page if in_code_page else ""
    )
