"""Lists as spreadsheets and editors save them."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from handrail.domain.errors import HandrailError
from handrail.domain.rows import LIKENESS
from handrail.lists.attachments import content_of
from handrail.lists.reading import read_list
from tests.support.lists import invoice, saved, sheet_of

ROWS = [
    ["Task", "URL", "Vendor", "Amount"],
    ["Pay “1042”, then file it", "billing.contoso.example", "Müller; Söhne", "€1,240.00"],
    ['Write:\n"paid"', "", "Fabrikam", "7"],
]
READ = [
    (
        "Pay “1042”, then file it",
        "https://billing.contoso.example",
        (("Vendor", "Müller; Söhne"), ("Amount", "€1,240.00")),
    ),
    ('Write:\n"paid"', "", (("Vendor", "Fabrikam"), ("Amount", "7"))),
]
REUSES_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)


def written(rows, separator=",", end="\r\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().replace("\r\n", end)


def keys(folder, content):
    return [entry.key for entry in sheet_of(folder, content).entries]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("above", ["", "sep={}\r\n", "Tasks{0}{0}\r\n\r\nExported{0}Monday\r\n"])
def test_every_way_of_saving_reads_the_same(tmp_path, encoding, separator, above):
    text = above.format(separator) + written([*ROWS[:2], [""] * 4, [], ROWS[2]], separator)
    sheet = sheet_of(tmp_path, text.encode(encoding))
    assert [(each.task, each.url, each.details) for each in sheet.entries] == READ
    assert sheet.entries[0].line == above.count("\n") + 2
    assert ("left out" in sheet.note, "not Unicode" in sheet.note) == (
        above.startswith("Tasks"),
        encoding == "cp1252",
    )
    assert [entry.key for entry in sheet.entries] == keys(tmp_path, written(ROWS, end="\r"))


@pytest.mark.parametrize(
    ("encoding", "vendor", "unnamed"),
    [
        ("cp1250", "Dvořák", "Dvoøák"),
        ("cp1251", "Ромашка", "Ðîìàøêà"),
        ("cp932", "東京商事", ""),
        ("cp850", "Müller", ""),
    ],
)
def test_another_code_page_is_read_when_named_and_otherwise_refused_or_pointed_out(
    tmp_path, encoding, vendor, unnamed
):
    path = saved(tmp_path, f"task,vendor\r\nPay,Contoso\r\nPay,{vendor}\r\n".encode(encoding))
    assert read_list(path, encoding).entries[1].details == (("vendor", vendor),)
    if unnamed:
        assert f"read as windows-1252. If “{unnamed}” is misspelt" in read_list(path).note
    else:
        with pytest.raises(HandrailError, match=r"not text in Unicode or windows-1252.*CSV UTF-8"):
            read_list(path)
    with pytest.raises(HandrailError, match="no encoding “western”"):
        read_list(path, "western")


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_under_a_lone_heading_a_line_is_a_task(tmp_path, name):
    sheet = sheet_of(tmp_path, 'TASK\nPay 1,240; file it\n\n"Two\nlines"\n"Contoso" is due\n', name)
    assert [(each.line, each.task) for each in sheet.entries] == [
        (2, "Pay 1,240; file it"),
        (4, "Two\nlines"),
        (6, '"Contoso" is due'),
    ]


def test_notepad_needs_no_heading(tmp_path):
    tasks = ["Pay €1,240.00", "Open the CRM, task, and close it", "Call ×2; then stop"]
    sheet = sheet_of(tmp_path, "\r\n".join(tasks), "list.txt")
    assert [each.task for each in sheet.entries] == tasks


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no tasks"),
        ("task,amount\n", "holds no tasks"),
        (b"PK\x03\x04\x14\x00", "Save it as “CSV UTF-8”"),
        (invoice("PNG"), "not text"),
        ("job,amount\nPay,1\n", "No column is headed “task”: line 1"),
        ("Job\nPay it\n", "No column is headed “task”"),
        ("task,amount\nPay,1\n,2\nPay,1,240\n", "Line 3: The task is empty.*\nLine 4: “240” stands under no"),
        ('task,note\nPay,"open\nPay,x\n', "Line 2: a cell begins with a quotation mark"),
        ("task,url\nPay,ftp://files.example\n", "Line 2: The start URL must be"),
        ("task,Amount,amount\nPay,1,2\n", "Line 1: 2 columns are headed “amount”"),
        ("task,account\nPay,1.23457E+15\n", "Line 2: “account” reads 1.23457E"),
        ("task,attachment\nPay,gone.pdf\n", "Line 2: There is no file “gone.pdf”"),
        ("task,attachment\nPay,list.csv\n", "Line 2: “list.csv” is not a PDF"),
        ("task,attachment\nPay,..\\other.pdf\n", "Line 2: .* is outside the list's folder"),
        ("task,attachment\nPay,C:\\other.pdf\n", "Line 2: .* is outside the list's folder"),
        ("task,a\nPay,1\nTotal,1\n", "Line 3: This is a total"),
        ("task,a\n" + ",1\n" * 25, "And 15 more"),
        ("Pay it\n" * 2_001, "the limit is 2,000"),
        ("task\n" + "x" * 100_001, "Line 2: The row is longer"),
        ("x" * (5 * 2**20 + 1), "larger than 5 MB"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(HandrailError, match=message):
        sheet_of(tmp_path, content)


def test_a_line_of_marks_is_not_run_as_a_task(tmp_path):
    with pytest.raises(HandrailError, match="Line 3: “```” is not a task"):
        sheet_of(tmp_path, "task,id\nPay,1\n```\n")


def test_attachments_are_found_beside_the_list_and_must_not_change(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "a.pdf").write_bytes(pdf := invoice())
    (tmp_path / "b.png").write_bytes(invoice("JPEG"))
    (entry,) = sheet_of(tmp_path, "task,Attachment,attachment 2\nPay,scans\\a.pdf,b.png\n").entries
    assert [each.media_type for each in entry.attachments] == ["application/pdf", "image/jpeg"]
    assert content_of(tmp_path, entry.attachments[0]) == pdf
    (tmp_path / "scans" / "a.pdf").write_bytes(invoice(text="Another"))
    with pytest.raises(HandrailError, match="has changed"):
        content_of(tmp_path, entry.attachments[0])


def test_a_key_depends_on_its_own_row_alone(tmp_path):
    first, twin, other = keys(tmp_path, "task,amount,id\nPay,1240.50,007\nPay,1240.50,007\nPay,3,8\n")
    assert len({first, twin, other}) == 3
    resaved = keys(tmp_path, "ID;New;AMOUNT;Task\n9;;4;Pay\n8;;3;Pay\n7;;1240,5;Pay\n7;;1240,5;Pay\n")
    assert resaved[1:] == [other, first, twin] and resaved[0] not in (first, twin, other)


def test_a_date_keeps_its_likeness_however_it_is_written(tmp_path):
    dates = ["2027-01-05", "05/01/2027", "1/5/27", "05.01.2027", "5-Jan-27", "January 5, 2027", "2027-02-05"]
    found = keys(tmp_path, written([("task", "due"), *(("Pay", date) for date in dates)]))
    assert [key[:LIKENESS] == found[0][:LIKENESS] for key in found] == [True] * 6 + [False]
    assert len(set(found)) == 7


CELLS = st.text('ab é€"\n,;\t|', max_size=8).map(lambda text: f"x{text}y")


@REUSES_FOLDER
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1), st.sampled_from(",;\t"))
def test_cells_come_back_as_they_were_written(tmp_path, rows, separator):
    sheet = sheet_of(tmp_path, written([("note", "task"), *rows], separator))
    assert [(each.details[0][1], each.task) for each in sheet.entries] == rows


@REUSES_FOLDER
@given(
    st.lists(
        st.sampled_from(
            [b"task", b"sep=", b"url", b"attachment", *(bytes([c]) for c in b'",;\n\r\xff\xfe x')]
        )
    )
)
def test_any_file_is_read_or_refused(tmp_path, pieces):
    try:
        assert all(each.task for each in sheet_of(tmp_path, b"".join(pieces)).entries)
    except HandrailError as error:
        assert str(error)
