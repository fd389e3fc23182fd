"""Shows the device code whenever a sign-in needs one."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from handrail.ui.admin.protocol import Admin
from handrail.ui.widgets import Label, button, column, row


class _Prompt(QDialog):
    """It has no parent, so that no open dialog blocks it or takes it along on closing."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sign_in")
        self.setWindowTitle("Sign in to Microsoft")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setMinimumWidth(460)
        self._text = Label(wrap=True, selectable=True, name="text")
        self._copy = button("Copy the code", self._copy_code, icon_name="content-copy", name="copy")
        after = Label("This closes by itself once you have signed in.", tone="muted", wrap=True)
        buttons = row(None, self._copy, button("Close", self.accept))
        title = Label("Sign in to Microsoft", kind="title")
        self.setLayout(column(title, self._text, after, buttons, spacing=14, margin=20))

    def ask(self, sentence: str) -> None:
        self._text.setText(sentence)
        self.setVisible(bool(sentence))
        self.raise_()

    def _copy_code(self) -> None:
        QApplication.clipboard().setText(re.sub(r"^.* |\.$", "", self._text.text()))


def show_sign_in_prompts(admin: Admin, window: QWidget) -> None:
    """Call once on the window's loop, before any session is restored."""
    prompt = _Prompt()
    window.destroyed.connect(prompt.deleteLater)
    admin.watch_sign_in(prompt.ask)
