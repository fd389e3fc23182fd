"""The provider's safety checks, each with a tick box of its own."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from handrail.domain.proposal import SafetyCheck
from handrail.domain.wording import excerpt
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys, keyed
from handrail.ui.approval.parts import Quoted, Scroller, Wrapped, banner
from handrail.ui.approval.text import prose
from handrail.ui.widgets import column, named

_MEANINGS = {
    "malicious_instructions": "The screen may hold instructions meant to mislead the agent",
    "irrelevant_domain": "This site may have nothing to do with the task",
    "sensitive_domain": "This site is sensitive, so watch what the agent does",
}


def meaning_of(check: SafetyCheck) -> str:
    if not check.code:
        return "The model's provider warns about this step"
    return _MEANINGS.get(check.code) or f"The model's provider warns of “{excerpt(check.code)}”"


class Checks(Scroller):
    changed = Signal()

    def __init__(self, keys: Keys) -> None:
        super().__init__("Safety checks", name="checks")
        self._keys = keys
        self._boxes: list[QCheckBox] = []
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_draft(self, draft: Draft) -> None:
        self._boxes = []
        layout = column(spacing=6)
        for index, check in enumerate(draft.proposal.checks):
            number = index + 1
            meaning = meaning_of(check)
            box = named(QCheckBox(f"I have read safety check {number}"), f"check{number}")
            if number <= 9:
                box.setText(keyed(box.text(), f"Alt+{number}"))
            box.setChecked(index in draft.ticked)
            box.toggled.connect(lambda on, index=index: self._ticked(draft, index, on))
            message = prose(draft.always_masked(check.message or ""))
            box.setAccessibleDescription(f"{meaning}. {message}")
            self._boxes.append(box)
            heading = Wrapped(f"⚠ {meaning}", tone="warning", bold=True, name=f"checkMeaning{number}")
            said = Quoted(
                f"checkMessage{number}", f"The provider's words, check {number}", self._keys, lines=4
            )
            layout.addWidget(banner("warning", heading, said, box, name=f"checkCard{number}"))
            said.show_text(message and f"The provider says: {message}")
        self.fill(layout)
        self.setHidden(not self._boxes)

    def _ticked(self, draft: Draft, index: int, on: bool) -> None:
        (draft.ticked.add if on else draft.ticked.discard)(index)
        self.changed.emit()

    def toggle(self, index: int) -> None:
        if index < len(self._boxes) and self.isEnabled():
            self.ensureWidgetVisible(self._boxes[index])
            self._boxes[index].toggle()
