"""The proposal's actions in order, with what a reviewer should know about them as a whole."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QImage, QTextCursor
from PySide6.QtWidgets import QWidget

from handrail.domain.assessment import TypedValue
from handrail.domain.wording import excerpt
from handrail.ui.approval.action_row import ActionRow
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys
from handrail.ui.approval.parts import Quoted, Scroller, Wrapped
from handrail.ui.approval.text import exact
from handrail.ui.widgets import column, frame

_ROWS_AT_FIRST = 3
_ROWS_IN_A_GROUP = 10
_FIRST_PAINT_MS = 60  # left free for the screen and its marks
_RETIRE_MS = 30
_TYPED_EXCERPT = 300


def _typed_values(draft: Draft, keys: Keys) -> QWidget:
    def line(value: TypedValue) -> str:
        text = draft.always_masked(value.text)
        shown = exact(text[:_TYPED_EXCERPT]).replace("\n", "")
        if len(text) > _TYPED_EXCERPT:
            shown += f"… ({len(text):,} characters in all)"
        if text == value.text and (match := draft.columns_with(text)):
            shown += f"   {match}"
        field = excerpt(value.field) or "Unknown field"
        return f"{field}: {shown}" if value.seen else f"⚠ Not seen · {field}: {shown}"

    title, values = "Typed since the last high-risk step", draft.proposal.typed
    box = Quoted("typed", title, keys, lines=8)
    unseen = sum(not value.seen for value in values)
    card = frame("card", "warning" if unseen else "")
    layout = column(Wrapped(title, bold=True), box, spacing=4, margin=8)
    if unseen:
        note = f"No person saw {unseen} of these: a grant or rule passed {'it' if unseen == 1 else 'them'}."
        layout.addWidget(Wrapped(note, tone="warning", name="typedUnseen"))
    card.setLayout(layout)
    box.show_text("\n".join(map(line, values)))
    return card


class ActionList(Scroller):
    edited = Signal(int, object)
    drop_toggled = Signal(int)
    reveal_toggled = Signal()
    pointed_at = Signal(object)
    completed = Signal()

    def __init__(self, keys: Keys) -> None:
        super().__init__("Proposed actions", name="actions")
        self._keys = keys
        self._draft: Draft | None = None
        self._rows: list[ActionRow] = []
        self._image, self._editing = QImage(), False
        # So that the window never stalls, a long batch is built a row at a time, and is laid out
        # and thrown away a group at a time.
        self._column, self._group = column(), column()
        self._groups: list[QWidget] = []
        self._page = QWidget()
        self._pages = column(self._page)
        self.fill(self._pages)
        self._builder = QTimer(self)
        self._builder.timeout.connect(self._build_more)
        # Qt does not say that another row has slid under a still pointer.
        self.verticalScrollBar().valueChanged.connect(lambda: self.pointed_at.emit(None))
        self.setMinimumSize(410, 70)  # a host name fits beside a close-up

    @property
    def complete(self) -> bool:
        return not self._builder.isActive()

    def show_draft(self, draft: Draft) -> None:
        self._retire()
        self._draft, self._rows, self._groups = draft, [], []
        self._image, self._editing = QImage(), False
        self._column = column(spacing=6)
        whole = column(self._column, spacing=6)
        if draft.proposal.typed:
            whole.addWidget(_typed_values(draft, self._keys))
        whole.addStretch(1)
        self._page = QWidget()
        self._page.setLayout(whole)
        self._pages.addWidget(self._page)
        self._add_rows(draft)
        self._page.show()
        self.verticalScrollBar().setValue(0)

    def refresh(self, image: QImage, editing: bool) -> None:
        self._image, self._editing = image, editing
        for each in self._rows:
            each.refresh(image, editing)

    def focus_editor(self) -> None:
        if editor := next(filter(None, (each.editor for each in self._rows)), None):
            editor.setFocus()
            editor.moveCursor(QTextCursor.MoveOperation.End)

    def scroll_to(self, index: int) -> None:
        if index < len(self._rows):
            self.ensureWidgetVisible(self._rows[index], 0, 0)

    def _retire(self) -> None:
        self._page.hide()
        self._pages.removeWidget(self._page)
        if len(self._groups) < 2:
            self._page.deleteLater()
            return
        for turn, part in enumerate((*self._groups[1:], self._page), 1):
            QTimer.singleShot(_FIRST_PAINT_MS + turn * _RETIRE_MS, part, part.deleteLater)

    def _add_rows(self, draft: Draft) -> None:
        for index in range(len(self._rows), len(draft.actions))[: 1 if self._rows else _ROWS_AT_FIRST]:
            made = ActionRow(draft, index, self._keys)
            made.edited.connect(self.edited)
            made.drop_toggled.connect(self.drop_toggled)
            made.reveal_toggled.connect(self.reveal_toggled)
            made.pointed_at.connect(self.pointed_at)
            made.refresh(self._image, self._editing)
            self._rows.append(made)
            self._place(made, last=len(self._rows) == len(draft.actions))
        if len(self._rows) < len(draft.actions):
            self._builder.start(_FIRST_PAINT_MS if len(self._rows) == _ROWS_AT_FIRST else 1)
        else:
            self._builder.stop()

    def _place(self, made: ActionRow, *, last: bool) -> None:
        """A later group shows only once it is full, since each change lays out every row again."""
        if not self._groups or self._group.count() == _ROWS_IN_A_GROUP:
            self._group, holder = column(spacing=6), QWidget()
            holder.setLayout(self._group)
            self._column.addWidget(holder)
            holder.setVisible(not self._groups)
            self._groups.append(holder)
        self._group.addWidget(made)
        if last or self._group.count() == _ROWS_IN_A_GROUP:
            self._groups[-1].show()

    def _build_more(self) -> None:
        assert self._draft
        self._add_rows(self._draft)
        if self.complete:
            self.completed.emit()
