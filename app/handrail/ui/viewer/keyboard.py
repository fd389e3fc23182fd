"""While a person types into the live screen, the window keeps only Ctrl+. for itself."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent

MODIFIER_KEYS = frozenset(
    (Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)
)


def _is_ctrl(event: QKeyEvent, key: Qt.Key) -> bool:
    # Some layouts need Shift for a full stop.
    held = event.modifiers() & ~(Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.KeypadModifier)
    return event.key() == key and held == Qt.KeyboardModifier.ControlModifier


class KeyboardClaim(QObject):
    """An event filter for whichever widget takes the person's keys."""

    pause_all = Signal()
    toggle_control = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active = False
        # Taking control moves the focus here, so until the first click or key Ctrl+T still undoes it.
        self.begun = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.active:
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.type() == QEvent.Type.MouseButtonPress:
            self.begun = True
        if not isinstance(event, QKeyEvent) or event.key() in MODIFIER_KEYS:
            return False
        if _is_ctrl(event, Qt.Key.Key_Period):
            ours = self.pause_all
        elif _is_ctrl(event, Qt.Key.Key_T) and not self.begun:
            ours = self.toggle_control
        else:
            self.begun |= event.type() == QEvent.Type.KeyPress
            return False
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            ours.emit()
        return True
