"""A task list's file as headings and lines of cells, however a spreadsheet or an editor saved it."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from handrail.domain.errors import HandrailError
from handrail.domain.wording import excerpt

LIST_BYTES = 5 * 2**20
TASK_HEADINGS = ("task", "tasks")
_TITLE_LINES = 10
_SAVE_AS = "Save it as “CSV UTF-8” (in Excel: File, Save As) and use that file."
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n)', re.IGNORECASE)
_ONE_CELL = re.compile(r'"((?:[^"]|"")*+)"[\t ]*(?:\n|\Z)|([^\n]*)(?:\n|\Z)')
# Prose has a space after a comma, or digits on both sides of it.
_COLUMN_BREAK = re.compile(r"\S\t+\S|[^\s\d][,;]\S|\d[,;][^\s\d]")


class Line(NamedTuple):
    number: int  # where it begins in the file
    cells: list[str]


class Table(NamedTuple):
    header: Line  # numbered 0 if the file has none
    lines: list[Line]
    title: list[Line]  # what stands above the header


def read_bytes(path: Path, most: int) -> bytes:
    name = f"“{excerpt(path.name)}”"
    try:
        if path.exists() and not path.is_file():
            raise HandrailError(f"{name} is not a file.")
        with path.open("rb") as file:
            content = file.read(most + 1)
    except FileNotFoundError:
        raise HandrailError(f"There is no file {name} in {path.parent.absolute()}.") from None
    except OSError as error:
        raise HandrailError(f"{name} cannot be read: {error.strerror}.") from None
    if len(content) > most:
        raise HandrailError(f"{name} is larger than {most // 2**20} MB.")
    return content


def read_text(path: Path, code_page: str) -> tuple[str, bool]:
    """The text, and whether it was read in `code_page` for not being Unicode."""
    content, name = read_bytes(path, LIST_BYTES), f"“{excerpt(path.name)}”"
    if content.startswith(_WORKBOOKS):
        raise HandrailError(f"{name} is a workbook or a document, not text. {_SAVE_AS}")
    try:
        wanted = codecs.lookup(code_page).name
    except LookupError:
        raise HandrailError(f"There is no encoding “{excerpt(code_page)}”.") from None
    read = UnicodeDammit(content, user_encodings=["utf-8", code_page])
    text, used = read.unicode_markup or "", codecs.lookup(read.original_encoding or "utf-8").name
    unicode = used.startswith("utf")
    # Any other encoding is the library's guess, and a wrong one would change names unseen.
    guessed = read.contains_replacement_characters or not (unicode or used == wanted)
    if text and (guessed or _CONTROL.search(text)):
        raise HandrailError(f"{name} is not text in Unicode or {code_page}. {_SAVE_AS}")
    return re.sub(r"\r{0,2}\n|\r", "\n", text.replace("\ufeff", "")), not unicode


def _split(text: str, separator: str) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        cause = (
            "a cell is too long, or its opening quotation mark is never closed"
            if "limit" in str(error)
            else 'a cell begins with a quotation mark but does not end with one. Inside it, write " as ""'
        )
        raise HandrailError(f"Line {number}: {cause}.") from None


def _whole_lines(text: str) -> Iterator[tuple[Line, bool]]:
    """Each line as one cell, and whether it was quoted. Commas in it are part of the sentence."""
    number = 1
    for found in _ONE_CELL.finditer(text):
        quoted = found[1] is not None
        cell = found[1].replace('""', '"') if quoted else found[2]
        if re.search(r'[^\s,;"]', cell):
            yield Line(number, [cell.strip()]), quoted
        number += found[0].count("\n")


def _header(text: str, separators: str) -> tuple[Line, str] | None:
    """Of the first lines that name a task column, the widest: a title may be “Tasks” too."""
    found = []
    for separator in separators:
        lines: list[Line] = []
        with suppress(HandrailError):  # a wrong separator trips over the quotation marks
            lines.extend(islice(_split(text, separator), 2 * _TITLE_LINES))
        for index, line in enumerate(lines[: _TITLE_LINES + 1]):
            named, below = [cell.casefold() in TASK_HEADINGS for cell in line.cells], lines[index + 1 :]
            # A sentence may hold the word between commas, but then no column stands under it.
            if any(named) and (not below or any(len(each.cells) > named.index(True) for each in below)):
                found.append((line, separator))
    return min(
        found,
        key=lambda each: (-sum(map(bool, each[0].cells)), each[0].number, -len(each[0].cells)),
        default=None,
    )


def _one_a_line(text: str, path: Path) -> Table:
    found = list(_whole_lines(text))
    lines, bare = [line for line, _ in found], [line.cells[0] for line, quoted in found if not quoted]
    if path.suffix.lower() in (".csv", ".tsv"):
        begins_with_heading = len(lines) > 1 and lines[0].cells[0].isalpha()
        tabular = begins_with_heading or any(re.search("[,;\t]", cell) for cell in bare)
    else:
        tabular = 2 * sum(bool(_COLUMN_BREAK.search(cell)) for cell in bare) > len(lines)
    if tabular:
        raise HandrailError(
            f"No column is headed “task”: line {lines[0].number} reads “{excerpt(lines[0].cells[0])}”. "
            "Give that heading to the column that says what to do. If each whole line is a task, "
            "add a first line that reads: task"
        )
    return Table(Line(0, ["task"]), lines, [])


def read_table(text: str, path: Path) -> Table:
    separators = ",;\t|"
    if declared := _SEPARATOR_LINE.match(text):
        text, separators = text[declared.end() :], declared[1]
    if not (found := _header(text, separators)):
        return _one_a_line(text, path)
    header, separator = found
    single = len(header.cells) == 1
    lines = [line for line, _ in _whole_lines(text)] if single else list(_split(text, separator))
    return Table(
        header,
        [line for line in lines if line.number > header.number and line.cells != header.cells],
        [line for line in lines if line.number < header.number],
    )
