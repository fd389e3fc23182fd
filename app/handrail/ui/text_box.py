"""A few lines to type in, and a few lines to read."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy

from handrail.domain.errors import HandrailError
from handrail.domain.limits import TEXT_CHARACTERS
from handrail.ui.widgets import Label, set_tooltip


class TextBox(QPlainTextEdit):
    """Enter submits, and Shift+Enter starts a new line."""

    submitted = Signal()

    def __init__(self, name: str, label: str, *, lines: int) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(label)
        self.setTabChangesFocus(True)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * lines + 22)

    def prompt(self, text: str) -> None:
        if text != self.placeholderText():
            self.setPlaceholderText(text)
            self.viewport().update()  # Qt repaints when a placeholder comes or goes, not when it changes

    def text(self) -> str:
        text = self.toPlainText().strip()
        if len(text) > TEXT_CHARACTERS:
            raise HandrailError(f"That is {len(text):,} characters long. The limit is {TEXT_CHARACTERS:,}.")
        return text

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not enter or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.submitted.emit()


class Passage(QPlainTextEdit):
    """Read-only text that is as tall as it needs, up to `lines`, and then scrolls."""

    def __init__(self, name: str, label: str, *, lines: int) -> None:
        super().__init__()
        self._lines = lines
        self.setObjectName(name)
        self.setAccessibleName(label)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.verticalScrollBar().rangeChanged.connect(self.updateGeometry)  # a paragraph has wrapped

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            self.setPlainText(text)
        self.setVisible(bool(text))

    def sizeHint(self) -> QSize:
        lines = min(self._lines, int(self.document().size().height()))  # this layout counts in lines
        return QSize(200, (self.fontMetrics().height() + 1) * lines + 22)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class OneLine(Label):
    """Ends in "…" when it does not fit, and then has the rest in its tooltip."""

    _whole = ""

    def show_text(self, text: str) -> None:
        if text != self._whole:
            self._whole = text
            self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.setText(self.fontMetrics().elidedText(self._whole, Qt.TextElideMode.ElideRight, self.width()))
        set_tooltip(self, "" if self.text() == self._whole else self._whole)
