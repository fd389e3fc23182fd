"""One action: its sentence, its target close up, Handrail's warnings, and all that it would type."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QEnterEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from handrail.domain import actions as a
from handrail.domain import limits, wording
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys, keyed
from handrail.ui.approval.marks import BADGE, Mark, MarkedView, mark_of, paint_badge, surroundings
from handrail.ui.approval.parts import Quoted, Wrapped, tick_box
from handrail.ui.approval.text import argument_lines, exact
from handrail.ui.widgets import button, column, counted, restyle, row

# Laying out more than this at once would hold up the window, so the rest is a click away.
_AT_FIRST = 6_000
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


class _Payload(QWidget):
    """The text that an action would type, or a function's arguments."""

    edited = Signal(object)
    reveal_toggled = Signal()

    def __init__(self, draft: Draft, index: int, keys: Keys) -> None:
        super().__init__()
        self._draft, self._index, self._keys = draft, index, keys
        self._whole = self._editing = False
        self._editor: Quoted | None = None
        title = "Text to type" if isinstance(draft.actions[index], a.Type) else "Arguments"
        lines = 12 if len(draft.actions) == 1 else 5
        self._box = Quoted(
            f"text{index + 1}", f"{title}, action {index + 1}", keys, lines=lines, monospaced=True
        )
        self._caption = Wrapped(tone="muted", name=f"length{index + 1}")
        self._more = button("Show all", self._show_whole, name=f"more{index + 1}")
        self._reveal = button("", self.reveal_toggled.emit, name=f"reveal{index + 1}")
        foot = row(self._caption, self._more, self._reveal)
        foot.setStretch(0, 1)
        self._column = column(self._box, foot, spacing=4)
        self.setLayout(self._column)

    def _show_whole(self) -> None:
        self._whole = True
        self.refresh(self._editing)
        self._box.setFocus()

    def refresh(self, editing: bool) -> None:
        draft, action = self._draft, self._draft.actions[self._index]
        assert isinstance(action, a.Type | a.CallFunction)
        self._editing = editing
        text = action.text if isinstance(action, a.Type) else argument_lines(action)
        shown = wording.MASK if draft.hidden(self._index) else draft.masked(text)
        cut = len(shown) > _AT_FIRST and not self._whole
        part = shown[:_AT_FIRST] + "…" if cut else shown
        if isinstance(action, a.Type):
            self._box.show_text(exact(part))
        else:
            self._box.show_text(wording.visible(part).replace("⏎\n", "\n") or "No arguments")
        covered, flagged = shown != text, draft.proposal.assessments[self._index].secret
        secret = covered or flagged or draft.always_masked(text) != text
        notes = (
            [counted(len(text), "character")]
            if isinstance(action, a.Type) and (len(text) > 40 or secret or not text)
            else []
        )
        if cut:
            notes.append(f"only the first {_AT_FIRST:,} are shown")
        if covered:
            notes.append(
                "reveal the secret to change it"
                if editing and isinstance(action, a.Type)
                else "a secret is masked"
            )
        if isinstance(action, a.Type) and "\n" in shown:
            notes.append("⏎ is a new line or Enter")
        self._caption.say(" · ".join(notes))
        self._more.setHidden(not cut)
        self._reveal.setHidden(not secret)
        self._reveal.setText(keyed("Mask" if draft.revealed else "Reveal", "Ctrl+S"))
        self._show_editor(text if editing and isinstance(action, a.Type) and not covered else None)

    def _show_editor(self, text: str | None) -> None:
        if text is None and self._editor:
            self._editor.hide()
            self._editor.deleteLater()
            self._editor = None
        elif text is not None and not self._editor:
            number = self._index + 1
            self._editor = Quoted(
                f"editor{number}", f"Change the text of action {number}", self._keys, lines=5, monospaced=True
            )
            self._editor.setReadOnly(False)
            self._editor.setPlainText(text)
            self._editor.document().contentsChange.connect(self._typed)
            self._column.insertWidget(0, self._editor)
            self._editor.show()
        # Beside the editor, the exact text is needed only if it holds something invisible.
        if text is not None and exact(text) == text:
            self._box.hide()

    def _typed(self) -> None:
        assert self._editor
        # toPlainText would turn no-break spaces into plain ones.
        self.edited.emit(a.Type(self._editor.document().toRawText().replace("\u2029", "\n")))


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
        self._keep = tick_box(f"Run action {number}", name=f"keep{number}")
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
            self._payload = _Payload(draft, index, keys)
            self._payload.edited.connect(lambda action: self.edited.emit(index, action))
            self._payload.reveal_toggled.connect(self.reveal_toggled)
            body.addWidget(self._payload)
        self.setLayout(body)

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
