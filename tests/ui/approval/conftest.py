import pytest
from PySide6.QtCore import QEvent

from handrail.ui.approval import dialog as dialog_module
from handrail.ui.approval import footer
from handrail.ui.approval.guard import DELAY
from handrail.ui.theme import apply_theme
from tests.support.dialog import DialogDriver, until
from tests.support.proposals import NotingDesk, pending


class Review(DialogDriver):
    """The dialog on a clock that moves only when the test moves it."""

    def __init__(self):
        self.now = 1000.0
        self.desk = NotingDesk()
        super().__init__(dialog_module.ApprovalDialog(self.desk))

    def monotonic(self):
        return self.now

    def present(self, session, activate=True):
        self.session = session
        self.dialog.present(session, activate=activate)

    def wait(self, seconds=DELAY):
        self.now += seconds
        self.dialog.present(self.session, activate=False)

    async def appear(self, *steps, **fields):
        """Up to the moment that everything is on the screen."""
        self.present(pending(*steps, **fields))
        last = f"action{len(self.session.proposal.actions)}"
        await self.settle()
        await until(lambda: self.shows(last) and not self["frame"].image.isNull())
        await self.settle()

    async def show(self, *steps, **fields):
        await self.appear(*steps, **fields)
        self.wait()

    async def settle(self):
        turns = iter(range(3, -1, -1))
        await until(lambda: not next(turns))

    async def sent(self):
        await self.settle()
        return self.desk.sent

    async def decision(self):
        (command,) = await self.sent()
        return command.decision


@pytest.fixture
async def review(qapp, monkeypatch):
    if not qapp.styleSheet():
        apply_theme(qapp)
    review = Review()
    review.dialog.resize(1220, 660)
    monkeypatch.setattr(dialog_module, "time", review)
    monkeypatch.setattr(footer, "time", review)
    yield review
    await review.settle()
    review.dialog.dismiss()
    review.dialog.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
