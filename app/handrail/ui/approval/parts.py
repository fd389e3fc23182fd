"""Small widgets that the dialog's sections share."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QColor, QFontDatabase, QResizeEvent, QSyntaxHighlighter, QTextCharFormat
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from handrail.ui.approval.keys import Keys
from handrail.ui.approval.text import MARKERS, breakable
from handrail.ui.text_box import Passage
from handrail.ui.theme import colours
from handrail.ui.widgets import Label, Tone, column, frame


class Wrapped(Label):
    """Wraps, and never widens the window for one long word."""

    def __init__(self, text: str = "", *, tone: Tone = "", bold: bool = False, name: str = "") -> None:
        super().__init__(breakable(text), kind="heading" if bold else "", tone=tone, wrap=True, name=name)
        self.setMinimumWidth(1)
        self.setAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter
        )

    def say(self, text: str) -> None:
        """With nothing to say it takes no room."""
        self.setText(breakable(text))
        self.setHidden(not text)


def banner(tone: Tone, *parts: QWidget, name: str) -> QFrame:
    made = frame("banner", tone, name=name)
    made.setLayout(column(*parts, spacing=4, margin=8))
    return made


class _Markers(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        style = QTextCharFormat()
        style.setForeground(QColor(colours().warning))
        style.setBackground(QColor(colours().warning_soft))
        position = done = 0  # Qt counts in UTF-16 units
        for marker in MARKERS.finditer(text):
            position += len(text[done : marker.start()].encode("utf-16-le")) // 2
            self.setFormat(position, len(marker[0]), style)
            done = marker.start()


class Quoted(Passage):
    """Untrusted text. Every line runs left to right, and spelt-out characters stand out."""

    def __init__(self, name: str, label: str, keys: Keys, *, lines: int, monospaced: bool = False) -> None:
        super().__init__(name, label, lines=lines)
        option = self.document().defaultTextOption()
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        self.document().setDefaultTextOption(option)
        if monospaced:
            font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
            font.setPointSizeF(self.font().pointSizeF())
            self.setFont(font)
        _Markers(self.document())
        self.installEventFilter(keys)


class Scroller(QScrollArea):
    """Scrolls up and down only, and asks for the height that its content needs."""

    def __init__(self, title: str, *, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(title)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fill(self, layout: QLayout) -> None:
        content = QWidget()
        content.setLayout(layout)
        self.setWidget(content)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        content = self.widget()
        return QSize(200, max(0, content.heightForWidth(self.width())) if content else 0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # a scroll area watches its own content
            self.updateGeometry()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()
