"""A row's columns and attachment, beside its proposals."""

import pytest

from handrail.domain.actions import Screenshot, Type
from handrail.domain.assessment import Assessment
from handrail.domain.rows import Attachment, Row, TaskList
from tests.support.dialog import until
from tests.support.lists import invoice

DETAILS = (("Vendor", "<b>Contoso</b>"), ("Amount", "$1240"), ("PIN", "tulip-42"))


def row(*attachments):
    return Row(TaskList("1", "invoices.csv"), 4, "key", DETAILS, attachments)


async def test_a_typed_value_that_is_in_the_row_says_so_until_it_is_edited(review):
    await review.show(Type("1,240.00"), Type("1,420.00"), row=row())
    assert "Vendor: <b>Contoso</b>" in review.text("rowDetails")
    assert review.text("match1") == "✓ Matches “Amount” ($1240) in the list"
    assert not review.shows("match2")
    review.press("Ctrl+E")
    review["editor1"].insertPlainText("9")
    assert not review.shows("match1")


async def test_a_secret_is_masked_in_the_row_too(review):
    await review.show((Type("tulip-42"), Assessment(secret=True)), row=row())
    assert "tulip" not in review.all_text() and not review.shows("match1")


async def test_the_grant_to_look_names_the_list(review):
    await review.show(Screenshot(), row=row())
    assert "in this task list" in review.text("offer_looking")
    await review.show(Screenshot(), session="s2")
    assert "in this session" in review.text("offer_looking") and not review.shows("rowPane")


@pytest.mark.parametrize(("kind", "media_type"), [("PDF", "application/pdf"), ("JPEG", "image/jpeg")])
async def test_an_attachment_is_shown_zoomed_and_enlarged(review, kind, media_type):
    review.desk.files["k"] = invoice(kind)
    await review.show(row=row(Attachment("1042", media_type, "k")))
    await until(lambda: review.shows("pages"))
    await review.settle()
    across, height = review["pages"].horizontalScrollBar(), review["pages"].height()
    assert across.maximum() == 0
    review.click("zoomIn")
    await until(lambda: across.maximum() > 0)
    review.press("Ctrl+I")
    await until(lambda: review["pages"].height() > height)


async def test_the_dialog_fits_a_small_screen_with_its_buttons_whole(review):
    review.desk.files["k"] = invoice()
    await review.show(Type("1"), Type("2"), row=row(Attachment("1042.pdf", "application/pdf", "k")))
    review.dialog.resize(640, 360)
    await review.settle()
    assert review.dialog.size().toTuple() == (640, 360)
    for name in ("deny", "edit", "takeControl", "step", "approve"):
        assert review[name].width() >= review[name].sizeHint().width()


async def test_a_damaged_attachment_says_so(review):
    review.desk.files["k"] = b"%PDF-1.7 and no more"
    await review.show(row=row(Attachment("1042.pdf", "application/pdf", "k")))
    await until(lambda: "cannot be shown. It is damaged." in review.all_text())
