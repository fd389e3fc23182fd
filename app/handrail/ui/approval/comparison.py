"""The part of the screen that changed after an approval, before and now, side by side."""

from PySide6.QtCore import QRect, Signal
from PySide6.QtWidgets import QWidget

from handrail.domain.screen import Box
from handrail.ui.approval.keys import keyed
from handrail.ui.approval.marks import MarkedView, rect_of
from handrail.ui.widgets import Label, button, column, row


class Comparison(QWidget):
    flip_requested = Signal()
    zoomed = Signal(object)  # one change's region, or None for all

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("comparison")
        self.before, self.now = MarkedView(), MarkedView()
        self._regions: list[QRect | None] = [None]
        self._page = 0
        self._next = button("", self._turn, name="nextChange")
        self._flip = button("", self.flip_requested.emit, name="flip")
        sides = row()
        for view, title, name in ((self.before, "Before, as approved", "before"), (self.now, "Now", "now")):
            view.setObjectName(name)
            view.setAccessibleName(f"The changed part of the screen: {title}")
            view.setMinimumHeight(50)
            view.setMaximumHeight(120)
            sides.addLayout(column(Label(title, kind="heading"), view, spacing=3), 1)
        self.setLayout(column(sides, row(self._flip, None, self._next), spacing=4))

    def show_changes(self, boxes: tuple[Box, ...]) -> None:
        """First all the changes together, then, if there are several, each by itself."""
        each = [rect_of(box).adjusted(-90, -24, 90, 24) for box in boxes]
        together = QRect()
        for region in each:
            together |= region
        self._regions = [together if each else None, *(each if len(each) > 1 else ())]
        for view in (self.before, self.now):
            view.clear("Loading…")
            view.set_marks((), boxes)
        self._next.setHidden(len(self._regions) == 1)
        self._page = -1
        self._turn()

    def show_flipped(self, earlier: bool) -> None:
        self._flip.setText(keyed("Back to now" if earlier else "Show before", "Ctrl+B"))

    def _turn(self) -> None:
        self._page = (self._page + 1) % len(self._regions)
        for view in (self.before, self.now):
            view.set_region(self._regions[self._page])
        self.zoomed.emit(self._regions[self._page] if self._page else None)
        last = len(self._regions) - 1
        self._next.setText(
            "Show all changes" if self._page == last else f"Zoom to change {self._page + 1} of {last}"
        )
