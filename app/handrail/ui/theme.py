"""The look: the system's light or dark scheme, one accent, and icons that follow both.

Widgets choose a style by property. Buttons have `kind` (primary, confirm, danger, flat, tab), frames have
`kind` (card, banner, bar) and `tone` (accent, warning, danger, success), and labels have `kind`
(title, heading) and `tone` (those four, or muted).
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from handrail.resources import RESOURCES

Role = Literal["text", "muted", "accent", "on_accent", "warning", "danger", "success"]


class Colours(NamedTuple):
    """Each is "#rrggbb". A `_soft` colour is a background for text in its namesake."""

    dark: bool
    window: str
    surface: str
    hover: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_soft: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str
    success: str
    success_soft: str


LIGHT = Colours(
    dark=False, window="#f4f5f7", surface="#ffffff", hover="#e9ebef", border="#d3d7de",
    text="#1b1f27", muted="#5a6270", accent="#1f5fd1", on_accent="#ffffff", accent_soft="#e4edfd",
    warning="#8a5200", warning_soft="#fff3d9", danger="#b9251c", danger_soft="#fdeae8",
    success="#17703a", success_soft="#e2f5e8",
)  # fmt: skip
DARK = Colours(
    dark=True, window="#17191e", surface="#21242b", hover="#2e323b", border="#3c414c",
    text="#e8eaee", muted="#a0a7b4", accent="#7aabff", on_accent="#0d1526", accent_soft="#22324f",
    warning="#f2bd5c", warning_soft="#3b2f17", danger="#ff8f86", danger_soft="#44211f",
    success="#6fd394", success_soft="#1a3625",
)  # fmt: skip

_STYLE = """
QPushButton {{ background: {surface}; border: 1px solid {border}; border-radius: 6px; padding: 6px 12px; }}
QPushButton:hover, QPushButton:checked {{ background: {hover}; }}
QPushButton:pressed {{ background: {border}; }}
QPushButton[kind="primary"] {{
    background: {accent}; border-color: {accent}; color: {on_accent}; font-weight: 600; }}
QPushButton[kind="primary"]:hover {{ border-color: {text}; }}
QPushButton[kind="confirm"] {{
    background: {danger}; border-color: {danger}; color: {on_accent}; font-weight: 600; }}
QPushButton[kind="danger"] {{ color: {danger}; border-color: {danger}; }}
QPushButton[kind="danger"]:hover {{ background: {danger_soft}; }}
QPushButton:disabled, QPushButton[kind]:disabled {{
    background: {window}; border-color: {border}; color: {disabled}; }}
QPushButton[kind="flat"], QPushButton[kind="tab"], QPushButton[kind="flat"]:disabled,
QPushButton[kind="tab"]:disabled {{ background: transparent; border-color: transparent; }}
QPushButton[kind="flat"]:hover, QPushButton[kind="tab"]:hover {{ background: {hover}; }}
QPushButton[kind="tab"]:checked {{ background: {accent_soft}; color: {accent}; }}
QPushButton:focus, QPushButton[kind]:focus {{ border: 2px solid {text}; padding: 5px 11px; outline: 0; }}
QPushButton::menu-indicator {{ subcontrol-position: right center; right: 4px; }}
QLineEdit, QPlainTextEdit, QComboBox, QAbstractSpinBox {{
    background: {surface}; border: 1px solid {border}; border-radius: 6px; padding: 5px; }}
QLineEdit:focus, QPlainTextEdit:focus, QComboBox:focus, QAbstractSpinBox:focus,
QPlainTextEdit[kind="editor"] {{ border-color: {accent}; }}
QLineEdit:disabled, QPlainTextEdit:disabled, QComboBox:disabled, QAbstractSpinBox:disabled {{
    background: {window}; }}
QPlainTextEdit[kind="bare"] {{ padding-top: 7px; padding-bottom: 3px; }}
QPlainTextEdit[kind="bare"]:!focus {{ background: transparent; border-color: transparent; }}
QComboBox {{ padding-left: 7px; combobox-popup: 0; }}
QComboBox QAbstractItemView {{ background: {surface}; border: 1px solid {border}; outline: 0; }}
QComboBox QAbstractItemView::item {{ padding: 5px; }}
QComboBox QAbstractItemView::item:selected, QMenu::item:selected {{
    background: {accent_soft}; color: {text}; }}
QMenu {{ background: {surface}; border: 1px solid {border}; padding: 4px; }}
QMenu::item {{ padding: 6px 18px 6px 10px; border-radius: 4px; }}
QMenu::item:disabled {{ color: {disabled}; }}
QComboBox::drop-down, QDateEdit::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{
    border: 0; width: 22px; }}
QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{
    image: url("{icons}/down.png"); width: 14px; height: 14px; }}
QAbstractSpinBox::up-arrow {{ image: url("{icons}/up.png"); width: 14px; height: 14px; }}
QCheckBox::indicator, QListView::indicator {{
    width: 14px; height: 14px; background: {surface}; border: 1px solid {muted}; border-radius: 3px; }}
QCheckBox::indicator:checked, QListView::indicator:checked {{
    image: url("{icons}/tick-{scheme}.png"); background: {accent}; border-color: {accent}; }}
QCheckBox::indicator:focus {{ width: 12px; height: 12px; border: 2px solid {text}; }}
QCheckBox::indicator:disabled {{ border-color: {border}; }}
QCheckBox::indicator:checked:disabled {{ background: {disabled}; }}
QFrame[kind="card"] {{ background: {surface}; border: 1px solid {border}; border-radius: 8px; }}
QFrame[kind="banner"] {{ background: {accent_soft}; border: 1px solid {accent}; border-radius: 8px; }}
QFrame[kind="bar"] {{ background: {surface}; border-bottom: 1px solid {border}; }}
QLabel[kind="title"] {{ font-size: {title}pt; font-weight: 600; }}
QLabel[kind="heading"] {{ font-weight: 600; }}
QLabel[tone="muted"] {{ color: {muted}; }}
QAbstractItemView[kind="plain"] {{ background: transparent; border: 0; outline: 0; }}
QTableView[kind="plain"] {{ selection-background-color: transparent; }}
QTreeView[kind="table"]::item {{ padding: 6px 8px 6px 2px; }}
QTreeView[kind="table"]::item:selected {{ background: {accent_soft}; color: {text}; }}
QHeaderView::section {{
    background: {surface}; color: {muted}; border: 0; border-bottom: 1px solid {border}; padding: 5px; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {border}; top: -1px; }}
QTabBar {{ outline: 0; }}
QTabBar::tab {{ padding: 7px 14px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {accent}; border-color: {accent}; }}
QTabBar::tab:hover, QTabBar::tab:focus {{ background: {hover}; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {accent}; border-radius: 2px; }}
QSlider::handle:horizontal {{
    width: 12px; margin: -6px 0; background: {accent}; border: 2px solid {accent}; border-radius: 8px; }}
QSlider::handle:horizontal:focus {{ border-color: {text}; }}
QProgressBar {{ background: {hover}; border: 0; border-radius: 2px; max-height: 4px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 2px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {border}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QSplitter::handle {{ background: {border}; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {border}; padding: 4px; }}
"""
_TONE = """
QFrame[kind="banner"][tone="{tone}"] {{ background: {soft}; border-color: {strong}; }}
QFrame[kind="card"][tone="{tone}"] {{ border-color: {strong}; }}
QLabel[tone="{tone}"] {{ color: {strong}; }}
"""

_current = LIGHT
_forced: bool | None = None


def colours() -> Colours:
    """Read it when painting, since the scheme can change at any time."""
    return _current


def apply_theme(app: QApplication, dark: bool | None = None) -> None:
    """With `dark` unset, follow the system from now on."""
    global _forced
    _forced = dark
    if not app.property("themed"):
        app.setProperty("themed", True)
        app.setStyle("Fusion")
        app.styleHints().colorSchemeChanged.connect(lambda: _repaint(app))
    _repaint(app)


def _repaint(app: QApplication) -> None:
    global _current
    dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark if _forced is None else _forced
    _current = c = DARK if dark else LIGHT
    disabled = "#6b7280" if dark else "#9299a5"
    palette = QPalette(QColor(c.surface), QColor(c.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.surface, (role.Base, role.ToolTipBase)),
        (c.window, (role.AlternateBase,)),
        (c.muted, (role.PlaceholderText,)),
        (c.border, (role.Mid,)),
        (c.accent, (role.Highlight, role.Accent, role.Link)),
        (c.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(disabled))
    app.setPalette(palette)
    tones = "".join(
        _TONE.format(tone=tone, strong=getattr(c, tone), soft=getattr(c, f"{tone}_soft"))
        for tone in ("accent", "warning", "danger", "success")
    )
    title = round(app.font().pointSizeF() * 1.35)
    pictures = {"icons": (RESOURCES / "icons").as_posix(), "scheme": "dark" if dark else "light"}
    app.setStyleSheet(_STYLE.format(**c._asdict(), **pictures, disabled=disabled, title=title) + tones)


@cache
def _font() -> Any:
    """Left to itself, QtAwesome loads a dozen fonts, and on Windows installs them for the user."""
    import qtawesome  # it would hold up the first paint

    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (next(folder.glob(f"materialdesignicons6-*.{kind}")).name for kind in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font, names, str(folder)))


@cache
def _glyph(name: str, colour: str, width: int, height: int) -> QPixmap:
    pixmap: QPixmap = _font().icon(f"mdi6.{name}", color=colour).pixmap(QSize(width, height), 1.0)
    return pixmap


class _ThemedIcon(QIconEngine):
    def __init__(self, name: str, role: Role) -> None:
        super().__init__()
        self._name, self._role = name, role

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        colour = getattr(_current, "muted" if mode == QIcon.Mode.Disabled else self._role)
        return QPixmap(_glyph(self._name, colour, size.width(), size.height()))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        pixmap = self.pixmap(rect.size() * painter.device().devicePixelRatioF(), mode, state)
        painter.drawPixmap(rect, pixmap, QRect(QPoint(), pixmap.size()))


@cache
def icon(name: str, role: Role = "text") -> QIcon:
    """A Material Design icon by name, such as "pause". It takes its colour when it is drawn."""
    return QIcon(_ThemedIcon(name, role))
