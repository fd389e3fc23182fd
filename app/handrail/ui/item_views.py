"""What the models and delegates of every list share."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from handrail.ui.theme import colours

Index = QModelIndex | QPersistentModelIndex
TOP = QModelIndex()


def paint_selection(painter: QPainter, option: QStyleOptionViewItem) -> None:
    """A row's rounded background, outlined while it has the keyboard."""
    c, state = colours(), QStyle.StateFlag
    selected = option.state & state.State_Selected
    if selected or option.state & state.State_MouseOver:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(c.accent_soft if selected else c.hover))
        painter.setPen(QColor(c.accent if option.state & state.State_HasFocus else "transparent"))
        painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 1.5, -0.5, -1.5), 6, 6)
