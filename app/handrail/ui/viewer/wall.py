"""Every live session as a tile. It shows screenshots, and fetches them only for the tiles in view."""

import asyncio
import math
import time
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QImage, QKeyEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from handrail.domain.desk import Desk, Snapshot
from handrail.domain.errors import HandrailError
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.board import queued
from handrail.ui.status import status_line, status_of
from handrail.ui.theme import colours, icon
from handrail.ui.viewer.frames import age_words, live_image, rest_after
from handrail.ui.widgets import Label, column, counted, plain_tooltip, spawn

REFRESH_SECONDS = 2.0
_AT_ONCE = 3
_TILE_WIDTH = 300  # the least; tiles grow to fill a row
_GAP, _PAD = 6, 10
_ID = Qt.ItemDataRole.UserRole


@dataclass
class _Tile:
    session: Session
    item: QListWidgetItem
    image: QImage | None = None
    taken_at: float = 0
    due_at: float = 0
    failed: bool = False


class _TilePainter(QStyledItemDelegate):
    def __init__(self, grid: QListWidget, tiles: dict[str, _Tile]) -> None:
        super().__init__(grid)
        self._grid, self._tiles = grid, tiles

    def sizeHint(self, *_: object) -> QSize:
        return self._grid.gridSize()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        tile, colour, line = self._tiles[index.data(_ID)], colours(), option.fontMetrics.height()
        state = status_of(tile.session)
        tone = getattr(colour, state.role)
        focused = option.state & QStyle.StateFlag.State_HasFocus
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        card = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        edge = colour.accent if focused else colour.border if state.role == "muted" else tone
        painter.setPen(QPen(QColor(edge), 3 if focused else 1))
        painter.setBrush(QColor(colour.hover if hovered else colour.surface))
        painter.drawRoundedRect(QRectF(card).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

        inside = card.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        screen = inside.adjusted(0, 0, 0, -2 * line - _PAD)
        painter.fillRect(screen, QColor(colour.window))
        painter.setPen(QColor(colour.muted))
        status = QRect(inside.left(), inside.bottom() - line + 2, inside.width(), line)
        if tile.image:
            picture = QRect(screen)
            picture.setSize(tile.image.size().scaled(screen.size(), Qt.AspectRatioMode.KeepAspectRatio))
            picture.moveCenter(screen.center())
            painter.drawImage(picture, tile.image)
            age = time.monotonic() - tile.taken_at
            if age > 2 * REFRESH_SECONDS:
                painter.drawText(status, Qt.AlignmentFlag.AlignRight, age_words(age))
        else:
            words = "The screen cannot be fetched" if tile.failed else "No picture yet"
            painter.drawText(screen, Qt.AlignmentFlag.AlignCenter, words)
        icon(state.icon, state.role).paint(painter, QRect(status.topLeft(), QSize(line, line)))
        painter.setPen(QColor(tone))
        painter.drawText(
            status.adjusted(line + 4, 0, 0, 0), Qt.AlignmentFlag.AlignLeft, status_line(tile.session)
        )
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(colour.text))
        task = painter.fontMetrics().elidedText(tile.item.text(), Qt.TextElideMode.ElideRight, inside.width())
        painter.drawText(status.translated(0, -line - 2), Qt.AlignmentFlag.AlignLeft, task)
        painter.restore()


class _Grid(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("tiles")
        self.setAccessibleName("Live sessions")
        self.setProperty("kind", "plain")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setMouseTracking(True)

    def fit(self) -> None:
        """Tiles are as large as they can be with all of them in view."""
        room = self.width() - 2 * self.verticalScrollBar().sizeHint().width() - 8
        margins = 2 * (_GAP + _PAD)
        words = 2 * self.fontMetrics().height() + _PAD
        most = max(room // _TILE_WIDTH, 1)
        for columns in range(min(2, most), most + 1):
            width = max(room // columns, 4 * _PAD)
            tile = QSize(width, (width - margins) * 10 // 16 + words + margins)
            if math.ceil(self.count() / columns) * tile.height() <= self.height():
                break
        if tile != self.gridSize():
            self.setGridSize(tile)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()
        super().resizeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentItem():
            self.itemClicked.emit(self.currentItem())
        else:
            super().keyPressEvent(event)


class Wall(QWidget):
    chosen = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setObjectName("wall")
        self._desk = desk
        self._tiles: dict[str, _Tile] = {}
        self._fetchers: list[asyncio.Task[Any]] = []
        self._grid = _Grid()
        self._grid.setItemDelegate(_TilePainter(self._grid, self._tiles))
        self._grid.itemClicked.connect(lambda item: self.chosen.emit(item.data(_ID)))
        self._grid.hide()
        self.setFocusProxy(self._grid)
        self._empty = Label(
            "No session is running. Start one with New session (Ctrl+N), and its screen shows here.",
            tone="muted",
            wrap=True,
            name="emptyWall",
        )
        self._queued: set[str] = set()
        self._queue = Label(tone="muted", name="queuedRows")
        self._queue.setFixedHeight(self._queue.sizeHint().height())
        self._queue.hide()
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self._grid, self._empty, self._queue, margin=_PAD))

    def update_session(self, snapshot: Snapshot) -> None:
        session = snapshot.session
        tile = self._tiles.get(session.id)
        (self._queued.add if queued(session) else self._queued.discard)(session.id)
        self._queue.setText(f"Not shown: {counted(len(self._queued), 'queued row')}, with no computer yet.")
        self._queue.setVisible(bool(self._queued))
        if session.closed or queued(session):
            if tile:
                self._grid.takeItem(self._grid.row(tile.item))
                del self._tiles[session.id]
        else:
            tile = tile or self._add(session)
            tile.session = session
            # Qt repaints the tile only if this differs.
            spoken = f"{tile.item.text()}. {status_of(session).text}"
            tile.item.setData(Qt.ItemDataRole.AccessibleTextRole, spoken)
        self._grid.fit()
        self._grid.setVisible(bool(self._tiles))
        self._empty.setVisible(not self._tiles)

    def showEvent(self, _: object) -> None:
        self._fetchers = self._fetchers or [spawn(self._keep_fresh()) for _ in range(_AT_ONCE)]

    def hideEvent(self, _: object) -> None:
        while self._fetchers:
            self._fetchers.pop().cancel()

    def _add(self, session: Session) -> _Tile:
        item = QListWidgetItem(excerpt(session.spec.title, 200))
        item.setData(_ID, session.id)
        item.setToolTip(plain_tooltip(item.text()))
        tile = self._tiles[session.id] = _Tile(session, item)
        self._grid.addItem(item)
        return tile

    def _most_due(self) -> _Tile | None:
        view, now = self._grid.viewport().rect(), time.monotonic()
        due = (
            tile
            for tile in self._tiles.values()
            if tile.due_at <= now
            and tile.session.lease_state == "ready"
            and (tile.session.status != "acting" or now - tile.taken_at > 2 * REFRESH_SECONDS)
            and self._grid.visualItemRect(tile.item).intersects(view)
        )
        return min(due, key=lambda tile: tile.due_at, default=None)

    async def _keep_fresh(self) -> None:
        while True:
            if tile := self._most_due():
                await self._refresh(tile)
            else:
                self._grid.viewport().update()  # ages move on
                await asyncio.sleep(REFRESH_SECONDS / 4)

    async def _refresh(self, tile: _Tile) -> None:
        began, tile.due_at = time.monotonic(), float("inf")
        try:
            size = self._grid.gridSize() * self.devicePixelRatioF()
            tile.image = await live_image(self._desk, tile.session.id, size)
            tile.taken_at, tile.failed = began, False
        except HandrailError:
            tile.failed = True
        finally:
            now = time.monotonic()
            tile.due_at = now + max(REFRESH_SECONDS, rest_after(now - began, in_control=False))
        self._grid.viewport().update()
