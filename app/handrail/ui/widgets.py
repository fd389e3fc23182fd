"""Small parts that every window shares. Text given to them stays text."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, Literal, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from handrail.domain.errors import HandrailError
from handrail.ui.theme import Role, icon

ButtonKind = Literal["", "primary", "confirm", "danger", "flat", "tab"]
Tone = Literal["", "muted", "accent", "warning", "danger", "success"]
_Box = TypeVar("_Box", bound=QBoxLayout)
_Widget = TypeVar("_Widget", bound=QWidget)
_Part = QWidget | QBoxLayout | None

_ICON_ROLES: dict[ButtonKind, Role] = {"primary": "on_accent", "danger": "danger"}
_log = logging.getLogger(__name__)
_tasks: set[asyncio.Task[Any]] = set()


class Label(QLabel):
    """Never reads its text as HTML."""

    def __init__(
        self,
        text: str = "",
        *,
        kind: Literal["", "title", "heading"] = "",
        tone: Tone = "",
        wrap: bool = False,
        selectable: bool = False,
        name: str = "",
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        self.setObjectName(name)
        self.setProperty("kind", kind)
        self.setProperty("tone", tone)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


class Glyph(QWidget):
    """An icon beside text."""

    def __init__(self, name: str, role: Role = "text", size: int = 18) -> None:
        super().__init__()
        self._icon = icon(name, role)
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def application() -> QApplication:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return app


def named(widget: _Widget, name: str, label: str = "") -> _Widget:
    """`label` is what a screen reader calls it, if it has no text of its own."""
    widget.setObjectName(name)
    widget.setAccessibleName(label)
    return widget


def restyle(widget: QWidget, **properties: str) -> None:
    """Change `kind` or `tone` on a widget that may already be showing."""
    changed = {name: value for name, value in properties.items() if widget.property(name) != value}
    for name, value in changed.items():
        widget.setProperty(name, value)
    if changed:
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def plain_tooltip(text: str) -> str:
    """Tooltips have no plain-text mode, so the text is escaped."""
    return text and GuiQt.convertFromPlainText(text, Qt.WhiteSpaceMode.WhiteSpaceNormal)


def set_tooltip(widget: QWidget, text: str) -> None:
    widget.setToolTip(plain_tooltip(text))


def button(
    text: str,
    on_click: Callable[[], object] | None = None,
    *,
    kind: ButtonKind = "",
    icon_name: str = "",
    name: str = "",
    tooltip: str = "",
) -> QPushButton:
    """Enter elsewhere in a dialog never presses it. `text` is ours: "&" marks its Alt key."""
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.setObjectName(name)
    made.setProperty("kind", kind)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_tooltip(made, tooltip)
    if not text:
        made.setAccessibleName(tooltip)
    if icon_name:
        made.setIcon(icon(icon_name, _ICON_ROLES.get(kind, "text")))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def frame(kind: Literal["card", "banner", "bar"], tone: Tone = "", *, name: str = "") -> QFrame:
    made = QFrame()
    made.setObjectName(name)
    restyle(made, kind=kind, tone=tone)
    return made


def _fill(box: _Box, parts: tuple[_Part, ...], spacing: int, margin: int) -> _Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QWidget):
            box.addWidget(part)
        else:
            box.addLayout(part)
    return box


def row(*parts: _Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    """None is a stretch."""
    return _fill(QHBoxLayout(), parts, spacing, margin)


def column(*parts: _Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    """None is a stretch."""
    return _fill(QVBoxLayout(), parts, spacing, margin)


def shortcut(parent: QWidget, keys: str | tuple[str, ...], on_press: Callable[[], object]) -> QShortcut:
    """Fires once for each press, however long the key is held."""
    made = QShortcut(parent)
    made.setKeys([QKeySequence(each) for each in ((keys,) if isinstance(keys, str) else keys)])
    made.setAutoRepeat(False)
    made.activated.connect(lambda: on_press())
    return made


async def answer_of(dialog: QDialog) -> int:
    """Show a dialog and wait for its result. `exec()` would re-enter the event loop."""
    result: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda code: None if result.done() else result.set_result(code))
    dialog.open()
    try:
        return await result
    finally:
        dialog.hide()
        dialog.deleteLater()


async def choose(
    parent: QWidget | None, title: str, text: str, *choices: tuple[str, ButtonKind], cancel: str = "Cancel"
) -> int | None:
    """The index of the choice, or None. Cancel has the focus, and Enter and Esc press it."""
    dialog = QDialog(parent)
    dialog.setObjectName("question")
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(460)
    way_out = button(cancel, dialog.reject, name="cancel")
    buttons = row(None, way_out)
    for index, (label, kind) in enumerate(choices):
        choice = button(label, kind=kind, name=f"choice{index}")
        choice.clicked.connect(lambda _=False, code=index + 1: dialog.done(code))
        choice.setAutoDefault(True)  # Enter presses it only once the reviewer has tabbed to it
        buttons.addWidget(choice)
    heading = Label(title, kind="title", wrap=True)
    body = Label(text, wrap=True, selectable=True, name="text")
    dialog.setLayout(column(heading, body, None, buttons, spacing=14, margin=20))
    dialog.setAccessibleDescription(text)
    way_out.setDefault(True)
    way_out.setFocus()
    code = await answer_of(dialog)
    return code - 1 if code else None


async def confirm(parent: QWidget | None, title: str, text: str, action: str, *, danger: bool = True) -> bool:
    return await choose(parent, title, text, (action, "danger" if danger else "primary")) is not None


async def notice(parent: QWidget | None, title: str, text: str) -> None:
    await choose(parent, title, text, cancel="Close")


def spawn(
    work: Coroutine[Any, Any, object], on_error: Callable[[str], object] | None = None
) -> asyncio.Task[Any]:
    """Run `work` in the background. A failure's sentence goes to `on_error`, or else into a notice."""

    def finished(task: asyncio.Task[Any]) -> None:
        _tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error is None:
            return
        message = str(error)
        if not isinstance(error, HandrailError):
            _log.error("A task of the window failed", exc_info=error)
            message = f"Handrail met a fault of its own ({type(error).__name__}). The log has the details."
        if on_error:
            on_error(message)
        else:
            spawn(notice(QApplication.activeWindow(), "That did not work", message), _log.error)

    task = asyncio.ensure_future(work)
    _tasks.add(task)
    task.add_done_callback(finished)
    return task


def duration(seconds: float) -> str:
    """As a stopwatch shows it: 0:12, 14:03, 2:05:00."""
    whole_minutes, second = divmod(max(0, int(seconds)), 60)
    hours, minute = divmod(whole_minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def minutes(seconds: float) -> str:
    """For a time that is still running. Ticking seconds would draw the eye, and keep the window busy."""
    hours, minute = divmod(max(0, int(seconds)) // 60, 60)
    return f"{hours} h {minute} min" if hours else f"{minute or '<1'} min"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
