"""One action: its sentence, its target close up, Handrail's warnings, and all that it would type."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QEnterEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from handrail.domain import actions as a
from handrail.domain import limits, wording
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys
from handrail.ui.approval.marks import BADGE, Mark, MarkedView, mark_of, paint_badge, surroundings
from handrail.ui.approval.parts import Quoted, Wrapped
from handrail.ui.approval.payload import Payload
from handrail.ui.approval.text import exact
from handrail.ui.widgets import column, named, restyle, row

_TOP = Qt.AlignmentFlag.AlignTop


class _Badge(QWidget):
    def __init__(self, mark: Mark) -> None:
        super().__init__()
        self._mark = mark
        self.setFixedSize(BADGE + (10 if mark.position >= 99 else 2), BADGE + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_badge(painter, QPointF(1, 1), self._mark)


class ActionRow(QFrame):
    edited = Signal(int, object)
    drop_toggled = Signal(int)
    reveal_toggled = Signal()
    pointed_at = Signal(object)  # its position, or None

    def __init__(self, draft: Draft, index: int, keys: Keys) -> None:
        super().__init__()
        self._draft, self._index = draft, index
        self._shown: object = None
        number, mark, found = index + 1, mark_of(draft, index), draft.proposal.assessments[index]
        self.setObjectName(f"action{number}")
        restyle(self, kind="card", tone="danger" if mark.high else "")
        self._sentence = Wrapped(bold=True, name=f"sentence{number}")
        self._detail = Wrapped(tone="muted", name=f"place{number}")
        self._match = Wrapped(tone="success", name=f"match{number}")
        words = column(self._sentence, self._detail, self._match, spacing=2)
        if found.risk != "safe" or found.reasons:
            level = {"high": "⚠ High risk", "low": "Low risk", "safe": "Note"}[found.risk]
            reasons = " ".join(
                wording.visible(draft.always_masked(each)).rstrip(".") + "." for each in found.reasons
            )
            warning = Wrapped(
                f"{level}: {reasons}" if reasons else level,
                tone="danger" if mark.high else "warning",
                name=f"warning{number}",
            )
            words.addWidget(warning)
        self._keep = named(QCheckBox(f"Run action {number}"), f"keep{number}")
        self._keep.clicked.connect(lambda: self.drop_toggled.emit(index))
        words.addWidget(self._keep)
        badge = _Badge(mark)
        head = row(badge, words)
        head.setAlignment(badge, _TOP)
        head.setAlignment(words, _TOP)
        head.setStretch(1, 1)
        body = column(head, spacing=6, margin=8)

        self._close_up = MarkedView(numbered=False)
        self._close_up.setObjectName(f"crop{number}")
        self._close_up.setAccessibleName(f"Close-up of action {number}")
        crowded = draft.proposal.checks or draft.proposal.change or (draft.row and draft.row.attachments)
        self._large = len(draft.actions) <= 2 and not crowded
        if self._large:
            self._close_up.setFixedHeight(
                130 if len(draft.actions) == 1 and not isinstance(mark.action, a.Type) else 76
            )
            body.addWidget(self._close_up)
            restyle(self._sentence, kind="title" if len(draft.actions) == 1 else "heading")
        else:
            self._close_up.setFixedSize(140, 48)
            head.addWidget(self._close_up, 0, _TOP)

        self._payload = None
        if isinstance(mark.action, a.Type | a.CallFunction):
            self._payload = Payload(draft, index, keys)
            self._payload.edited.connect(lambda action: self.edited.emit(index, action))
            self._payload.reveal_toggled.connect(self.reveal_toggled)
            body.addWidget(self._payload)
        self.setLayout(body)

    @property
    def editor(self) -> Quoted | None:
        return self._payload.editor if self._payload else None

    def refresh(self, image: QImage, editing: bool) -> None:
        draft, index = self._draft, self._index
        mark = mark_of(draft, index)
        state = (mark, draft.runs(index), index < draft.count, draft.revealed, editing)
        self._close_up.set_image(image)
        if state == self._shown:
            return
        self._shown = state
        action = mark.action
        typed = action.text if isinstance(action, a.Type) and not draft.hidden(index) else ""
        self._match.say(draft.columns_with(typed) if draft.runs(index) else "")
        if isinstance(action, a.Type):
            action = a.Type(draft.masked(action.text))
        self._sentence.say(wording.sentence(action, draft.target(index), secret=draft.hidden(index)))
        self._sentence.setEnabled(draft.runs(index))
        self._detail.say(self._details())
        self.setAccessibleName(f"Action {index + 1}: {self._sentence.text()}. {self._detail.text()}")
        self._keep.setChecked(draft.runs(index))
        self._keep.setEnabled(index < draft.count)
        self._keep.setHidden(not editing or len(draft.actions) == 1)
        self._close_up.setHidden(not mark.placed)
        self._close_up.set_marks([mark])
        scale = max(1, draft.proposal.frame.size.width / 1280)  # larger screens draw larger controls
        self._close_up.set_region(
            surroundings(mark, round((300 if self._large else 150) * scale), round(52 * scale))
        )
        if self._payload:
            self._payload.refresh(editing)
            # A batch stays short enough to take in if text that its sentence shows whole is not repeated.
            self._payload.setHidden(self._said_in_full() and len(draft.actions) > 2 and not editing)

    def _said_in_full(self) -> bool:
        draft, action = self._draft, self._draft.actions[self._index]
        if not isinstance(action, a.Type) or draft.proposal.assessments[self._index].secret:
            return False
        text = action.text
        return text.isascii() and text == wording.excerpt(text) == exact(text) == draft.always_masked(text)

    def _details(self) -> str:
        draft, index = self._draft, self._index
        action, notes = draft.actions[index], []
        if not draft.runs(index):
            return "Dropped: it will not run"
        if draft.edited(index):
            notes.append("Edited by you")
        if isinstance(action, a.Type) and len(action.text) > limits.TEXT_CHARACTERS:
            notes.append("too long to type")
        if isinstance(action, a.Look | a.CallFunction | a.Ask):
            return " · ".join(notes)
        if draft.target(index) is None and not isinstance(action, a.Scroll):
            notes.append("target unknown" if notes else "Target unknown")
        notes.append(f"in {wording.place_name(draft.proposal.place) or 'an unknown app'}")
        return " · ".join(notes)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.pointed_at.emit(self._index)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed_at.emit(None)
