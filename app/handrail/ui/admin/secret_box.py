"""The editor for a key or secret. A saved one is never shown, or even loaded into it."""

import asyncio

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from handrail.settings.secrets import Secret
from handrail.ui.admin.fields import Field
from handrail.ui.widgets import button, row, spawn


class SecretBox(QWidget):
    """Its value is None to keep what is saved, "" to forget that, or the new secret."""

    def __init__(self) -> None:
        super().__init__()
        self._place: Secret | None = None
        self._forgotten = False
        self._edit = QLineEdit()
        self._edit.setEchoMode(QLineEdit.EchoMode.Password)
        self._forget = button("Forget", lambda: self._show(""), name="forget")
        self._forget.hide()
        self.setLayout(row(self._edit, self._forget))
        self.setFocusProxy(self._edit)
        self.field = Field(self, self._read, self._show)

    def point_at(self, place: Secret | None) -> str:
        """Returns why the secret cannot be edited, if it cannot."""
        if place != self._place:
            self._place = place
            self._describe()
        return f"Set by the environment variable {place.variable}" if place and place.variable else ""

    def showEvent(self, event: QShowEvent) -> None:
        self._describe()

    def _read(self) -> str | None:
        if self._place and self._place.variable:
            return None
        return self._edit.text().strip() or ("" if self._forgotten else None)

    def _show(self, value: str | None) -> None:
        self._forgotten = value == ""
        self._edit.setText(value or "")
        self._describe()

    def _describe(self) -> None:
        self._forget.hide()
        self._edit.setPlaceholderText("Will be forgotten when you save" if self._forgotten else "")
        if self.isVisible() and self._place and not self._place.variable and not self._forgotten:
            spawn(self._look(self._place), self._edit.setPlaceholderText)

    async def _look(self, place: Secret) -> None:
        saved = bool(await asyncio.to_thread(place.read))
        if isValid(self) and place == self._place and not self._forgotten:
            self._edit.setPlaceholderText("Saved. Type here to replace it" if saved else "None saved")
            self._forget.setVisible(saved)
