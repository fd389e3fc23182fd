"""A story as one document, which is redrawn far quicker than a widget for each line could be."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QKeyEvent,
    QPainter,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
)
from PySide6.QtWidgets import QTextEdit

from handrail.ui.approval.marks import BADGE, Mark, paint_badge
from handrail.ui.history.story import Line
from handrail.ui.theme import colours

_INDENT = BADGE + 8


class StoryView(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self._lines: Sequence[Line] = ()
        self.setObjectName("story")
        self.setAccessibleName("What happened in this step")
        self.document().setDocumentMargin(10)

    def show_lines(self, lines: Sequence[Line]) -> None:
        self._lines, c = lines, colours()
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for number, line in enumerate(lines):
            block, letters = QTextBlockFormat(), QTextCharFormat()
            block.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            block.setTopMargin(12 if line.heading and number else 2)
            block.setLeftMargin(0 if line.heading and not line.mark else _INDENT)
            block.setTextIndent(-_INDENT if line.mark else 0)
            if line.quoted:
                block.setBackground(QColor(c.hover))
            letters.setForeground(QColor(getattr(c, line.role)))
            if line.heading and line.role != "muted":
                letters.setFontWeight(QFont.Weight.DemiBold)
            (cursor.insertBlock if number else cursor.setBlockFormat)(block)
            if line.mark:
                cursor.insertImage(self._badge(line.mark))
            cursor.insertText(line.text.replace("\n", "\u2028"), letters)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _badge(self, mark: Mark) -> QTextImageFormat:
        ratio, name = self.devicePixelRatioF(), f"badge:{mark.position}/{mark.high}"
        image = QImage(round(_INDENT * ratio), round((BADGE + 2) * ratio), QImage.Format.Format_ARGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_badge(painter, QPointF(1, 1), mark)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        badge = QTextImageFormat()
        badge.setName(name)
        badge.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        return badge

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self.show_lines(self._lines)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()  # they step through the replay
        else:
            super().keyPressEvent(event)
