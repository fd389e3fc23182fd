"""History, the replay and Oversight, worked through the driver of `tests.support.window`."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QWidget


def cells(w, table, column):
    model = w.main.findChild(QWidget, table).model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


async def lists(w, *tasks):
    await w.until(lambda: cells(w, "history", 1) == list(tasks))


async def choose(w, name, text):
    box = await w.shown(name)
    assert isinstance(box, QComboBox)
    await w.until(lambda: box.findText(text) >= 0)
    box.setCurrentText(text)


async def from_menu(w, name, words):
    menu = (await w.shown(name)).menu()
    next(action for action in menu.actions() if words in action.text()).trigger()


async def pick_file(w, path):
    picker = await w.shown("picker")
    assert isinstance(picker, QFileDialog)
    picker.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    picker.accept()
    await w.until(lambda: not w.find("picker"))


def click_row(table, row):
    spot = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def key(w, name):
    """Goes to whatever has the focus."""
    chord = QKeySequence(name)[0]
    QTest.keyClick(w.main.windowHandle(), chord.key(), chord.keyboardModifiers())


async def open_replay(w, session):
    await w.click("tabHistory")
    field = await w.shown("searchText")
    field.setText(session)
    await w.until(lambda: w.find("found") and w.find("found").text() == "1 session")
    await w.activate(w.main)
    await w.click("openReplay")
    await w.shown("scrubber")


def told(w):
    """All that the replay says of the scene on show."""
    return f"{w.words()}\n{w.find('story').toPlainText()}"


async def picture(w, name="shownScreen"):
    view = await w.shown(name)
    await w.until(lambda: not view.image.isNull())
    return view
