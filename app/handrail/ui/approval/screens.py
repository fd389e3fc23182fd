"""Fetches a proposal's screen into the large view and, if it has changed, the earlier one to compare."""

import asyncio

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from PySide6.QtGui import QImage

from handrail.domain.desk import Desk
from handrail.domain.pixels import in_memory
from handrail.domain.proposal import Proposal
from handrail.domain.screen import Frame
from handrail.ui.approval.comparison import Comparison
from handrail.ui.approval.frame_view import FrameView
from handrail.ui.approval.obstacles import Screen
from handrail.ui.approval.screen_view import ScreenView
from handrail.ui.frame_images import drawable
from handrail.ui.widgets import button, spawn


class Screens(QObject):
    loaded = Signal()
    failed = Signal()
    flipped = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self._shown: tuple[str, Proposal] | None = None
        self._loading: list[asyncio.Task[object]] = []
        self.state: Screen = "loading"
        self.now = QImage()  # the frame that an approval holds for
        self.view, self.comparison = ScreenView(), Comparison()
        self.retry = button("Load the screen again", self._load, name="retry", icon_name="refresh")
        self.view.loaded.connect(self._loaded)
        self.view.failed.connect(lambda: self._failed("The screenshot is broken."))
        self.comparison.flip_requested.connect(self.flip)
        self.comparison.zoomed.connect(self._zoom)

    def show_proposal(self, session: str, proposal: Proposal) -> None:
        self._shown = session, proposal
        self.comparison.setHidden(not proposal.change)
        self.comparison.show_changes(proposal.change.boxes if proposal.change else ())
        self.view.set_region(None)
        self.view.single_out(None)
        self._load()

    def flip(self) -> None:
        """A difference shows best when one picture takes the other's place."""
        before = self.comparison.before.image
        if self.state in ("shown", "earlier") and not before.isNull():
            self._set_state("earlier" if self.state == "shown" else "shown")
            self.view.set_image(before if self.state == "earlier" else self.now)
            self.flipped.emit()

    def _set_state(self, state: Screen) -> None:
        self.state = state
        self.view.tag = "Before, as approved" if state == "earlier" else ""
        self.comparison.show_flipped(state == "earlier")
        self.retry.setVisible(state == "broken")

    def _zoom(self, change: QRect | None) -> None:
        self.view.set_region(change.adjusted(-200, -120, 200, 120) if change else None)

    def _load(self) -> None:
        assert self._shown
        session, proposal = self._shown

        async def fetch(frame: Frame, view: FrameView) -> None:
            view.set_png(await self._desk.png(session, frame.hash))

        for task in self._loading:
            task.cancel()
        self.now = QImage()
        self._set_state("loading")
        self.view.clear("Loading the screen…")
        if picture := in_memory(proposal.frame):
            self._loading = []
            self.view.set_image(drawable(picture))
            QTimer.singleShot(0, self, self._announce)
        else:
            self._loading = [spawn(fetch(proposal.frame, self.view), self._failed)]
        if proposal.change:
            before = self.comparison.before
            self._loading.append(spawn(fetch(proposal.change.before, before), before.clear))

    def _announce(self) -> None:
        """Once the dialog has taken in the rest of the proposal, unless another has replaced it."""
        if self.state == "loading" and not self.view.image.isNull():
            self._loaded()

    def _loaded(self) -> None:
        self.now = self.view.image
        self.comparison.now.set_image(self.now)
        self._set_state("shown")
        self.loaded.emit()

    def _failed(self, problem: str) -> None:
        self._set_state("broken")
        self.view.clear(f"The screen cannot be shown. {problem}")
        self.failed.emit()
