import pytest


@pytest.mark.parametrize("leave", [lambda review: review.press("Esc"), lambda review: review.dialog.close()])
async def test_leaving_a_step_that_could_be_approved_decides_nothing(review, leave):
    await review.show()
    assert review["approve"].isEnabled()
    leave(review)
    assert not review.dialog.isVisible()
    assert await review.sent() == []
