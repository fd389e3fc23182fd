"""A page of labelled fields, and the banner that says what went wrong."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit, QScrollArea, QVBoxLayout, QWidget

from handrail.settings.layers import Key
from handrail.ui.admin.fields import Field
from handrail.ui.widgets import Glyph, Label, Tone, column, restyle, row


class _Row(NamedTuple):
    field: Field
    cell: QVBoxLayout
    lock: QWidget
    reason: Label


class Form(QScrollArea):
    """Each field's widget has the name of its value as its object name."""

    def __init__(self, margin: int = 16) -> None:
        super().__init__()
        self._rows: dict[str, _Row] = {}
        page = QWidget()
        self._layout = QFormLayout(page)
        self._layout.setContentsMargins(margin, margin, max(margin, 8), margin)
        self._layout.setHorizontalSpacing(16)
        self._layout.setVerticalSpacing(10)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def heading(self, text: str) -> None:
        label = Label(text, kind="heading")
        label.setContentsMargins(0, 10 if self._rows else 0, 0, 0)
        self._layout.addRow(label)

    def add(self, name: str, title: str, field: Field, hint: str = "") -> None:
        field.widget.setObjectName(name)
        named = field.widget.focusProxy() or field.widget
        named.setAccessibleName(title)
        named.setAccessibleDescription(hint)
        padlock, lock = Glyph("lock-outline", "muted", 14), QWidget()
        reason = Label(tone="muted", name=f"{name} lock")
        lock.setLayout(row(padlock, reason, None, spacing=4))
        lock.hide()
        cell = column(field.widget, lock, spacing=3)
        if hint:
            cell.addWidget(Label(hint, tone="muted", wrap=True))
        label = Label(title)
        label.setBuddy(field.widget)
        label.setMinimumWidth(label.fontMetrics().averageCharWidth() * 20)
        label.setFixedHeight(min(field.widget.sizeHint().height(), label.fontMetrics().height() + 13))
        self._layout.addRow(label, cell)
        self._rows[name] = _Row(field, cell, lock, reason)

    def __getitem__(self, name: str) -> Any:
        return self._rows[name].field.read()

    def values(self) -> dict[str, Any]:
        return {name: self[name] for name in self._rows}

    def fill(self, values: Mapping[str, Any]) -> None:
        for name in self._rows.keys() & values.keys():
            self._rows[name].field.show(values[name])

    def lock(self, name: str, reason: str) -> None:
        """An empty reason unlocks it."""
        found = self._rows[name]
        found.field.widget.setEnabled(not reason)
        found.reason.setText(reason)
        found.lock.setVisible(bool(reason))

    def apply_locks(self, locks: Mapping[Key, str], *above: str) -> None:
        for name in self._rows:
            self.lock(name, locks.get((*above, *name.split(".")), ""))

    def reveal(self, **wanted: object) -> None:
        for name, shown in wanted.items():
            found = self._rows[name]
            self._layout.setRowVisible(found.cell, bool(shown))
            found.lock.setVisible(bool(shown and found.reason.text()))

    def set_example(self, name: str, example: str) -> None:
        widget = self._rows[name].field.widget
        assert isinstance(widget, QLineEdit)
        widget.setPlaceholderText(example)


class Banner(QFrame):
    """Hidden while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self._text = Label(wrap=True, selectable=True, name="message")
        self.setLayout(row(self._text, margin=10))
        self.hide()

    def say(self, text: str, tone: Tone = "danger") -> None:
        restyle(self, kind="banner", tone=tone)
        self._text.setText(text)
        self.setVisible(bool(text))
