"""The results of a connection test."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from handrail.ui.admin.protocol import Finding, Outcome
from handrail.ui.theme import Role, icon
from handrail.ui.widgets import Label

_MARKS: dict[Outcome, tuple[str, Role, str]] = {
    "ok": ("check-circle", "success", "Works"),
    "warning": ("alert", "warning", "Needs attention"),
    "failed": ("close-circle", "danger", "Failed"),
    "skipped": ("minus-circle-outline", "muted", "Not checked"),
}
_TALLEST = 190


class Findings(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("findings")
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.hide()

    def present(self, findings: list[Finding]) -> None:
        page = QWidget()
        grid = QGridLayout(page)
        grid.setContentsMargins(4, 0, 4, 0)
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(2, 1)
        for line, finding in enumerate(findings):
            name, role, meaning = _MARKS[finding.outcome]
            mark = Label()
            mark.setPixmap(icon(name, role).pixmap(16))
            mark.setAccessibleName(meaning)
            grid.addWidget(mark, line, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Label(finding.link, kind="heading"), line, 1, Qt.AlignmentFlag.AlignTop)
            text = Label(finding.text, wrap=True, selectable=True, name=finding.link)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            grid.addWidget(text, line, 2)
        self.setWidget(page)
        self.setFixedHeight(min(_TALLEST, page.heightForWidth(self.window().width() - 48) + 4))
        self.setVisible(bool(findings))
