"""The whole of something that the window has room only to shorten: its text, and its frames."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QWidget

from handrail.domain.desk import Desk
from handrail.domain.screen import Frame
from handrail.ui.approval.marks import Mark
from handrail.ui.approval.screen_view import ScreenView
from handrail.ui.approval.text import prose
from handrail.ui.text_box import Passage
from handrail.ui.widgets import Label, answer_of, button, column, row, spawn


class StoredFrame(QWidget):
    """A frame from the record, under a caption. It zooms as the dialog's does."""

    def __init__(
        self, desk: Desk, session: str, frame: Frame, caption: str, marks: Sequence[Mark] = ()
    ) -> None:
        super().__init__()
        self._caption = Label(caption, tone="muted", wrap=True)
        self._view = ScreenView()
        self._view.set_marks(marks)
        self._view.setAccessibleName(caption)
        layout = column(self._caption, spacing=4)
        layout.addWidget(self._view, 1)
        self.setLayout(layout)
        loading = spawn(self._load(desk, session, frame), self._caption.setText)
        self.destroyed.connect(lambda: loading.cancel())

    async def _load(self, desk: Desk, session: str, frame: Frame) -> None:
        self._view.set_png(await desk.png(session, frame.hash))


def show_details(parent: QWidget, title: str, text: str, *frames: StoredFrame) -> None:
    dialog = QDialog(parent.window())
    dialog.setObjectName("details")
    dialog.setWindowTitle(title)
    passage = Passage("wholeText", title, lines=6 if frames else 22)
    close = button("Close", dialog.reject, name="close")
    layout = column(Label(title, kind="title"), passage, spacing=12, margin=16)
    layout.addLayout(row(*frames) if frames else column(None), 1)
    hint = Label("Click a screen to zoom." if frames else "", tone="muted")
    layout.addLayout(row(hint, None, close))
    dialog.setLayout(layout)
    passage.show_text(prose(text))
    close.setDefault(True)
    close.setFocus()
    dialog.resize(parent.window().size() * 0.92 if frames else QSize(640, 200))
    spawn(answer_of(dialog))
