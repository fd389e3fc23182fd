"""The pages under the top bar. All but the first two are imported and built only when first shown."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from handrail.ui.services import Services

if TYPE_CHECKING:
    from handrail.ui.history.tab import HistoryTab

TITLES = ("Sessions", "Wall", "Pools", "History", "Oversight")
SESSIONS, _WALL, _POOLS, _HISTORY, _OVERSIGHT = range(len(TITLES))


class Tabs(QStackedWidget):
    erased = Signal(object)  # a session that was erased in History, as it now reads

    def __init__(self, services: Services, buttons: QButtonGroup, sessions: QWidget, wall: QWidget) -> None:
        super().__init__()
        self._services, self._buttons = services, buttons
        self._pages = {SESSIONS: sessions, _WALL: wall}
        self.addWidget(sessions)
        self.addWidget(wall)
        buttons.idClicked.connect(self.show_tab)

    def show_tab(self, index: int) -> None:
        if index not in self._pages:
            self._pages[index] = self._build(index)
            self.addWidget(self._pages[index])
        self._buttons.button(index).setChecked(True)
        self.setCurrentWidget(self._pages[index])
        if index in (_WALL, _HISTORY, _OVERSIGHT):
            self._pages[index].setFocus()

    def replay(self, session_id: str, step: int = 0) -> None:
        self._history.open_replay(session_id, step, partial(self.show_tab, self._buttons.checkedId()))
        self.show_tab(_HISTORY)

    def _build(self, index: int) -> QWidget:
        if index == _HISTORY:
            return self._history
        if index == _POOLS:
            from handrail.ui.admin.pools_page import PoolsPage

            return PoolsPage(self._services.admin)
        from handrail.ui.history.oversight_page import OversightPage

        oversight = OversightPage(self._services.archive)
        oversight.replay_requested.connect(self.replay)
        return oversight

    @cached_property
    def _history(self) -> "HistoryTab":
        from handrail.ui.history.tab import HistoryTab

        history = HistoryTab(self._services.desk, self._services.archive)
        history.erased.connect(self.erased)
        return history
