"""Draws one of a session's cards."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from handrail.domain.desk import Desk
from handrail.ui.approval.text import prose
from handrail.ui.details import StoredFrame, show_details
from handrail.ui.sessions.card_content import Content, Wish
from handrail.ui.text_box import Passage
from handrail.ui.widgets import Glyph, Label, button, column, frame, row

# A click that was meant for what stood here a moment ago must not land on the new card.
_GUARD_MS = 500
_FRAME_HEIGHT = 170


class Card(QWidget):
    wished = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._content: Content | None = None
        self._body: QWidget | None = None
        self._buttons: list[QPushButton] = []
        self._layout = column()
        self.setLayout(self._layout)
        self._guard = QTimer(self, singleShot=True, interval=_GUARD_MS)
        self._guard.timeout.connect(self._arm)
        self.hide()

    def show_content(self, content: Content | None) -> None:
        if content == self._content:
            return
        self._content, self._buttons = content, []
        if self._body:
            if self._body.isAncestorOf(self._body.focusWidget()):
                self.setFocus()  # or Qt would pass it to whatever button is next
            self._body.hide()
            self._body.deleteLater()
        self._body = self._build(content) if content else None
        if content and self._body:
            self._layout.addWidget(self._body)
            self.setAccessibleName(content.title)
            self.setAccessibleDescription(content.advice)
            self._guard.start()
        self.setVisible(content is not None)

    def _build(self, content: Content) -> QWidget:
        heading = row(
            Glyph(content.icon, content.tone or "muted"), Label(content.title, kind="heading"), None
        )
        quoted = Passage("quoted", content.title, lines=3 if content.frames or content.score else 6)
        layout = column(heading, quoted, margin=12)
        for good, text in content.score:
            mark = row()
            glyph = Glyph("check-bold", "success") if good else Glyph("close-thick", "danger")
            mark.addWidget(glyph, 0, Qt.AlignmentFlag.AlignTop)
            mark.addWidget(Label(prose(text), wrap=True, name="mark"), 1)
            layout.addLayout(mark)
        frames = self._frames(content)
        for each in frames:
            each.setFixedHeight(_FRAME_HEIGHT)
        if frames:
            layout.addLayout(row(*frames))
        foot = row()
        foot.addWidget(Label(content.advice, tone="muted", wrap=True), 1)
        for choice in content.choices:
            made = button(choice.text, partial(self._choose, choice.wish), kind=choice.kind, name=choice.name)
            made.setEnabled(False)
            foot.addWidget(made)
            self._buttons.append(made)
        if content.advice or content.choices:
            layout.addLayout(foot)
        body = frame("banner" if content.tone else "card", content.tone, name=f"{content.name}Card")
        body.setLayout(layout)
        quoted.show_text(prose(content.quoted))
        return body

    def _frames(self, content: Content) -> list[StoredFrame]:
        return [StoredFrame(self._desk, content.session, *each) for each in content.frames]

    def _arm(self) -> None:
        for each in self._buttons:
            each.setEnabled(True)

    def _choose(self, wish: Wish) -> None:
        content = self._content
        if self._guard.isActive() or content is None:
            return
        self._guard.start()  # a double click is one wish
        if wish == "compare":
            show_details(self, content.title, content.quoted, *self._frames(content))
        else:
            self.wished.emit(wish)
