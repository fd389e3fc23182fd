"""Works a form by its widgets' names, with keys and clicks."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QWidget

from tests.support.dialog import until


class Hands:
    def __init__(self, widget):
        self.widget = widget

    @classmethod
    async def on_dialog(cls, name):
        def showing():
            dialogs = (each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog))
            return next((each for each in dialogs if each.isVisible() and each.objectName() == name), None)

        await until(showing, name)
        return cls(showing())

    def find(self, name):
        return next((each for each in self.widget.findChildren(QWidget, name) if each.isVisible()), None)

    def __getitem__(self, name):
        QApplication.processEvents()
        found = self.find(name)
        assert found, f"{name} is not showing"
        return found

    def click(self, name):
        QTest.mouseClick(self[name], Qt.MouseButton.LeftButton)

    def type(self, **texts):
        for name, text in texts.items():
            editor = self[name].focusProxy() or self[name]
            QTest.keyClick(editor, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
            QTest.keyClick(editor, Qt.Key.Key_Delete)
            QTest.keyClicks(editor, text)

    def pick(self, name, value):
        box = self[name]
        index = value if isinstance(value, int) else box.findData(value)
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def text(self):
        return "\n".join(label.text() for label in self.widget.findChildren(QLabel) if label.isVisible())

    async def sees(self, text):
        await until(lambda: text in self.text(), text)
