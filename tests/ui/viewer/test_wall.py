import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from handrail.domain.desk import Snapshot
from handrail.ui.viewer import wall as wall_module
from tests.support.dialog import until
from tests.ui.viewer.watching import let_pass, ready


@pytest.fixture
async def wall(qtbot, desk, monkeypatch):
    monkeypatch.setattr(wall_module, "REFRESH_SECONDS", 0.1)
    made = wall_module.Wall(desk)
    qtbot.addWidget(made)
    made.resize(1000, 500)
    made.show()
    yield made
    made.hide()


def fill(wall, count):
    for number in range(count):
        wall.update_session(Snapshot(ready(f"s{number}", f"Task {number}")))
    return wall.findChild(QWidget, "tiles")


async def test_only_the_tiles_in_view_are_refreshed(wall, desk):
    tiles = fill(wall, 100)
    await until(lambda: desk.screenshots.count("s0") > 1)
    assert {"s0", "s1", "s2"} <= set(desk.screenshots) <= {f"s{number}" for number in range(9)}
    first = tiles.visualItemRect(tiles.item(0))
    shown = tiles.viewport().grab().toImage()
    assert QColor("orange") in (shown.pixelColor(first.width() // 3, y) for y in range(first.height()))

    tiles.scrollToBottom()
    await until(lambda: "s99" in desk.screenshots)
    wall.hide()
    desk.screenshots.clear()
    await let_pass(0.6)
    assert desk.screenshots == []


async def test_a_tile_is_chosen_by_keyboard_or_mouse(wall):
    tiles, chosen = fill(wall, 3), []
    wall.chosen.connect(chosen.append)
    tiles.setCurrentRow(0)
    QTest.keyClick(tiles, Qt.Key.Key_Right)
    QTest.keyClick(tiles, Qt.Key.Key_Return)
    QTest.mouseClick(
        tiles.viewport(), Qt.MouseButton.LeftButton, pos=tiles.visualItemRect(tiles.item(2)).center()
    )
    assert chosen == ["s1", "s2"]


async def test_tiles_follow_their_sessions_down_to_the_empty_state(wall):
    tiles, empty = fill(wall, 1), wall.findChild(QWidget, "emptyWall")
    wall.update_session(Snapshot(ready("s0", "Task 0", proposal_state="pending")))
    assert tiles.item(0).data(Qt.ItemDataRole.AccessibleTextRole).startswith("Task 0. Waiting")
    assert not empty.isVisible()
    wall.update_session(Snapshot(ready("s0", lease_state="released", outcome="stopped")))
    assert tiles.count() == 0 and empty.isVisible()
