"""Draws the latest screenshot, and turns the mouse and keys on it into actions."""

from typing import Literal

from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QInputMethodEvent, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from handrail.domain.actions import Click, ComputerAction, DoubleClick, Drag, Move, Scroll, Type
from handrail.domain.screen import Point
from handrail.ui.theme import colours
from handrail.ui.viewer.keys import key_action

_Button = Qt.MouseButton
_BUTTONS: dict[_Button, Literal["left", "right", "wheel", "back", "forward"]] = {
    _Button.LeftButton: "left",
    _Button.RightButton: "right",
    _Button.MiddleButton: "wheel",
    _Button.BackButton: "back",
    _Button.ForwardButton: "forward",
}
_NOTCH_ANGLE, _NOTCH_PIXELS = 120, 100
_HOVER_MS = 150
_SECOND_CLICK_MS = 250


class Canvas(QWidget):
    """It has the computer's screen's shape, and lies over the webview."""

    acted = Signal(object, bool)  # an action, and whether a held key repeated it
    refused = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("screen")
        self.setAccessibleName("The computer's screen")
        self.screen_size = QSize(16, 9)
        self._image: QImage | None = None
        self._scaled: QImage | None = None
        self._see_through = False
        self._taking_input = False
        self._pressed_at: QPointF | None = None
        self._wheel = QPoint()
        # A click waits to see if it is half of a double click, and a move until the pointer rests.
        self._held: Click | Move | None = None
        self._hold = QTimer(self, singleShot=True)
        self._hold.timeout.connect(self._send_held)

    def show_image(self, image: QImage | None) -> None:
        self._image, self._scaled = image, None
        self.update()

    def set_see_through(self, on: bool) -> None:
        if on != self._see_through:
            self._see_through = on
            self.update()

    def take_input(self, on: bool) -> None:
        if on == self._taking_input:
            return
        self._taking_input = on
        self._held = self._pressed_at = None
        self.setMouseTracking(on)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, on)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if on else Qt.FocusPolicy.NoFocus)

    def flush(self) -> None:
        """Send a click that is being held back. A move is of no use once something else follows it."""
        if isinstance(self._held, Click):
            self._send_held()
        self._held = None

    def paintEvent(self, _: object) -> None:
        if self._see_through:
            return
        with QPainter(self) as painter:
            if self._image is None:
                painter.fillRect(self.rect(), QColor(colours().hover))
                painter.setPen(QColor(colours().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Waiting for the first picture…")
                return
            pixels = self.size() * self.devicePixelRatioF()
            if self._scaled is None or self._scaled.size() != pixels:
                self._scaled = self._image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
            painter.drawImage(self.rect(), self._scaled, QRect(QPoint(), pixels))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return not self._taking_input and super().focusNextPrevChild(forward)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._taking_input:
            event.ignore()
        elif action := key_action(event):
            self._act(action, repeat=event.isAutoRepeat())

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if event.commitString():
            self._act(Type(event.commitString()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position() if self._taking_input else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if isinstance(self._held, Click) and event.button() == _Button.LeftButton:
            first, self._held = self._held, None
            self._act(DoubleClick(first.x, first.y))
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._taking_input and not event.buttons() and not isinstance(self._held, Click):
            at = self._on_screen(event.position())
            self._held = Move(at.x, at.y)
            self._hold.start(_HOVER_MS)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed_at, self._pressed_at = self._pressed_at, None
        button = _BUTTONS.get(event.button())
        if pressed_at is None or button is None or self._refuses(event):
            return
        start = self._on_screen(pressed_at)
        if button != "left":
            self._act(Click(start.x, start.y, button))
        elif (event.position() - pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._act(Drag((start, self._on_screen(event.position()))))
        else:
            self.flush()
            self._held = Click(start.x, start.y)
            self._hold.start(_SECOND_CLICK_MS)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._taking_input or self._refuses(event):
            return
        # A touchpad sends slivers of a notch, and the computer turns only whole ones.
        self._wheel += event.angleDelta()
        across, up = int(self._wheel.x() / _NOTCH_ANGLE), int(self._wheel.y() / _NOTCH_ANGLE)
        self._wheel -= QPoint(across, up) * _NOTCH_ANGLE
        if across or up:
            at = self._on_screen(event.position())
            self._act(Scroll(at.x, at.y, -across * _NOTCH_PIXELS, -up * _NOTCH_PIXELS))

    def _refuses(self, event: QMouseEvent | QWheelEvent) -> bool:
        """The mouse alone might do something other than what was meant."""
        if self._image is None and not self._see_through:
            self.refused.emit("That was not sent: there is no picture to aim at yet.")
        elif event.modifiers():
            self.refused.emit("That was not sent: without video, keys cannot be held while using the mouse.")
        else:
            return False
        return True

    def _send_held(self) -> None:
        held, self._held = self._held, None
        if held:
            self.acted.emit(held, False)

    def _act(self, action: ComputerAction, *, repeat: bool = False) -> None:
        if self._taking_input:
            self.flush()
            self.acted.emit(action, repeat)

    def _on_screen(self, at: QPointF) -> Point:
        width, height = self.screen_size.width(), self.screen_size.height()
        return Point(
            min(max(int(at.x() * width / self.width()), 0), width - 1),
            min(max(int(at.y() * height / self.height()), 0), height - 1),
        )
