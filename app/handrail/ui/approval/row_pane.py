"""What the task list says about this row, to compare the proposal with."""

import asyncio

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from handrail.domain.desk import Desk
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.approval.document import Document
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.keys import Keys, keyed
from handrail.ui.approval.parts import Quoted
from handrail.ui.approval.text import prose
from handrail.ui.text_box import OneLine
from handrail.ui.widgets import button, column, named, row, spawn

_ZOOM_STEP = 1.4


class RowDetails(QWidget):
    def __init__(self, keys: Keys) -> None:
        super().__init__()
        self.setObjectName("rowPane")
        self._title = OneLine(kind="heading", name="rowTitle")
        self._details = Quoted("rowDetails", "The row's other columns", keys, lines=5)
        self._details.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self._details.setMinimumSize(80, self.fontMetrics().height() + 22)  # on a small screen
        self.setLayout(column(self._title, self._details, spacing=4))

    def show_draft(self, draft: Draft) -> None:
        its = draft.row
        self.setVisible(bool(its and its.details))
        if its:
            self._title.show_text(f"Line {its.line} of {excerpt(its.task_list.name)}")
            lines = (prose(draft.masked(f"{heading}: {value}")) for heading, value in its.details)
            # A value's further lines are indented, so that none can pose as a column.
            self._details.show_text("\n".join(line.replace("\n", "\n    ") for line in lines))


class AttachmentPane(QWidget):
    enlarge_toggled = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setObjectName("attachmentPane")
        self._desk = desk
        self._session: Session | None = None
        self._loading: asyncio.Task[object] | None = None
        self._name = OneLine(tone="muted", name="attachmentName")
        self._choice = named(QComboBox(), "attachments", "Which attachment")
        self._choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._choice.activated.connect(self._load)
        self._document = Document()
        self._enlarge = button(
            keyed("Enlarge", "Ctrl+I"), self.enlarge_toggled.emit, kind="flat", name="enlarge"
        )
        smaller, larger = (
            button("", act, kind="flat", icon_name=f"magnify-{sign}-outline", name=f"zoom{way}", tooltip=tip)
            for act, sign, way, tip in (
                (lambda: self._document.zoom(1 / _ZOOM_STEP), "minus", "Out", "Zoom out"),
                (lambda: self._document.zoom(_ZOOM_STEP), "plus", "In", "Zoom in"),
            )
        )
        tools = row(self._name, self._choice, smaller, larger, self._enlarge, spacing=0)
        tools.setStretch(0, 1)
        tools.setStretch(1, 1)
        self.setLayout(column(tools, self._document, spacing=2))
        self.hide()

    def set_enlarged(self, enlarged: bool) -> None:
        self._enlarge.setText(keyed("Shrink" if enlarged else "Enlarge", "Ctrl+I"))

    def show_session(self, session: Session) -> None:
        """The attachment keeps its place and zoom from one step of a session to the next."""
        before, self._session = self._session, session
        if before and before.id == session.id:
            return
        attachments = session.spec.row.attachments if session.spec.row else ()
        self.setVisible(bool(attachments))
        self._choice.clear()
        self._choice.addItems([excerpt(each.name) for each in attachments])
        self._name.show_text(self._choice.currentText())
        self._choice.setVisible(len(attachments) > 1)
        self._name.setVisible(len(attachments) == 1)
        if attachments:
            self._load(0)

    def _load(self, index: int) -> None:
        assert self._session and self._session.spec.row
        session, attachment = self._session.id, self._session.spec.row.attachments[index]

        async def fetch() -> None:
            await self._document.show_file(
                await self._desk.file(session, attachment.key), attachment.media_type
            )

        if self._loading:
            self._loading.cancel()
        self._document.say("Loading…")
        self._loading = spawn(
            fetch(), lambda why: self._document.say(f"The attachment cannot be shown. {why}")
        )
