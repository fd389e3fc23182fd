"""Editors for single values. Each has a widget, and reads and shows a plain value."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from handrail.ui.widgets import button, row


class Field(NamedTuple):
    widget: QWidget
    read: Callable[[], Any]
    show: Callable[[Any], object]


class _WheelGuard(QObject):
    """Scrolling a page must not change whichever setting passes under the pointer."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        event.ignore()
        return True


def _line(example: str) -> QLineEdit:
    edit = QLineEdit()
    edit.setPlaceholderText(example)
    return edit


def text(example: str = "", on_change: Callable[[], object] = lambda: None) -> Field:
    edit = _line(example)
    edit.textEdited.connect(lambda: on_change())

    def show(value: str) -> None:
        edit.setText(value)
        edit.setCursorPosition(0)

    return Field(edit, lambda: edit.text().strip(), show)


def words(example: str = "") -> Field:
    """A tuple of words, typed with commas or spaces between them."""
    edit = _line(example)
    return Field(
        edit,
        lambda: tuple(edit.text().replace(",", " ").split()),
        lambda values: edit.setText(", ".join(map(str, values))),
    )


def paragraph(example: str = "") -> Field:
    edit = QPlainTextEdit()
    edit.setPlaceholderText(example)
    edit.setTabChangesFocus(True)
    edit.setFixedHeight(edit.fontMetrics().lineSpacing() * 5)
    return Field(edit, edit.toPlainText, edit.setPlainText)


def file(example: str, kinds: str) -> Field:
    path = text(example)

    def browse() -> None:
        picker = QFileDialog(holder, filter=f"{kinds};;All files (*)")
        picker.setFileMode(QFileDialog.FileMode.ExistingFile)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.fileSelected.connect(path.show)
        picker.open()

    holder = QWidget()
    holder.setLayout(row(path.widget, button("Browse…", browse)))
    holder.setFocusProxy(path.widget)
    return Field(holder, path.read, path.show)


def choice(options: Mapping[str, str], on_change: Callable[[], object] = lambda: None) -> Field:
    """`options` maps each value to its label. `on_change` is for the user's changes only."""
    box = QComboBox()
    _WheelGuard(box)
    for value, label in options.items():
        box.addItem(label, value)
    box.activated.connect(lambda: on_change())

    def show(value: str) -> None:
        if box.findData(value) < 0:  # a service's newer value is kept, not replaced
            box.addItem(value, value)
        box.setCurrentIndex(box.findData(value))

    return Field(box, box.currentData, show)


def number(least: int, most: int = 2**31 - 1, unit: str = "", least_means: str = "") -> Field:
    spin = QSpinBox()
    spin.setSpecialValueText(least_means)
    _WheelGuard(spin)
    spin.setRange(least, most)
    spin.setSuffix(unit and f" {unit}")
    spin.setGroupSeparatorShown(True)
    spin.setFixedWidth(spin.fontMetrics().averageCharWidth() * 28)
    return Field(spin, spin.value, lambda value: spin.setValue(min(value, most)))


def switch(label: str) -> Field:
    box = QCheckBox(label)
    return Field(box, box.isChecked, box.setChecked)


def ticks(options: Mapping[str, str]) -> Field:
    holder = QWidget()
    grid = QGridLayout(holder)
    grid.setContentsMargins(0, 4, 0, 0)
    boxes = {value: QCheckBox(label) for value, label in options.items()}
    for index, box in enumerate(boxes.values()):
        grid.addWidget(box, *divmod(index, 3))

    def show(values: tuple[str, ...]) -> None:
        for value, box in boxes.items():
            box.setChecked(value in values)

    return Field(holder, lambda: tuple(value for value, box in boxes.items() if box.isChecked()), show)
