"""The text that an action would type, or a function's arguments, exactly and in full."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from handrail.domain import actions as a
from handrail.domain import wording
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys, keyed
from handrail.ui.approval.parts import Quoted, Wrapped
from handrail.ui.approval.text import argument_lines, exact
from handrail.ui.widgets import button, column, counted, row

# Laying out more than this at once would hold up the window, so the rest is a click away.
_AT_FIRST = 6_000


class Payload(QWidget):
    edited = Signal(object)
    reveal_toggled = Signal()

    def __init__(self, draft: Draft, index: int, keys: Keys) -> None:
        super().__init__()
        self._draft, self._index, self._keys = draft, index, keys
        self._whole = self._editing = False
        self.editor: Quoted | None = None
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
        if text is None and self.editor:
            self.editor.hide()
            self.editor.deleteLater()
            self.editor = None
        elif text is not None and not self.editor:
            number = self._index + 1
            self.editor = Quoted(
                f"editor{number}", f"Change the text of action {number}", self._keys, lines=5, monospaced=True
            )
            self.editor.setReadOnly(False)
            self.editor.setProperty("kind", "editor")
            self.editor.setPlainText(text)
            self.editor.document().contentsChange.connect(self._typed)
            self._column.insertWidget(0, self.editor)
            self.editor.show()
        # Beside the editor, the exact text is needed only if it holds something invisible.
        if text is not None and exact(text) == text:
            self._box.hide()

    def _typed(self) -> None:
        assert self.editor
        # toPlainText would turn no-break spaces into plain ones.
        self.edited.emit(a.Type(self.editor.document().toRawText().replace("\u2029", "\n")))
