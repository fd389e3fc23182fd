"""The Pools page: every pool with its use, and the chosen one in full."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from handrail.domain.pools import NoPoolAccess, Pool
from handrail.domain.wording import excerpt
from handrail.ui.admin.form import Banner
from handrail.ui.admin.pool_details import PoolDetails
from handrail.ui.admin.pool_dialogs import create_dialog
from handrail.ui.admin.protocol import Admin
from handrail.ui.admin.settings_dialog import SettingsDialog
from handrail.ui.widgets import Label, answer_of, button, column, row, shortcut, spawn
from handrail.ui.work import Work

_COLUMNS = ("Pool", "State", "In use", "Free", "Cloud PCs")


class PoolsPage(QWidget):
    """It asks Graph each time it is shown, and not before."""

    def __init__(self, admin: Admin) -> None:
        super().__init__()
        self._admin = admin
        self._pools: list[Pool] = []
        self._chosen = ""
        self._work, self._banner = Work(), Banner()
        self._table = self._build_table()
        self._details = PoolDetails(admin)
        self._details.changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self._new = button(
            "New pool…", lambda: spawn(self._create()), kind="primary", icon_name="plus", name="new_pool"
        )
        self._new.setEnabled(False)
        refresh = button("Refresh", self._refresh, icon_name="refresh", name="refresh", tooltip="F5")
        shortcut(self, "F5", self._refresh)
        self._listing = QWidget()
        halves = row(self._table, self._details, spacing=16)
        halves.setStretch(0, 4)
        halves.setStretch(1, 5)
        self._listing.setLayout(halves)
        self._empty = self._build_empty()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self._listing)
        bar = row(Label("Pools", kind="title"), None, refresh, self._new)
        layout = column(bar, self._work, self._banner, self._pages, spacing=6, margin=14)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._refresh()

    def _build_table(self) -> QTreeWidget:
        table = QTreeWidget()
        table.setObjectName("pools")
        table.setAccessibleName("Pools")
        table.setHeaderLabels(_COLUMNS)
        table.setProperty("kind", "table")
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setAllColumnsShowFocus(True)
        header = table.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(self.fontMetrics().averageCharWidth() * 11)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.currentItemChanged.connect(self._choose)
        return table

    def _build_empty(self) -> QWidget:
        self._headline = Label(kind="title", name="headline")
        self._advice = Label(tone="muted", wrap=True, selectable=True, name="advice")
        self._advice.setFixedWidth(520)
        for label in (self._headline, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._set_up = button("Open Settings", lambda: spawn(self._open_settings()), name="set_up")
        empty = QWidget()
        lines = (self._headline, row(None, self._advice, None), row(None, self._set_up, None))
        empty.setLayout(column(None, *lines, None, spacing=12))
        return empty

    def _show_empty(self, headline: str, advice: str, *, set_up: bool = False) -> None:
        self._pools = []
        self._headline.setText(headline)
        self._advice.setText(advice)
        self._set_up.setVisible(set_up)
        self._pages.setCurrentWidget(self._empty)

    def _refresh(self, done: str = "") -> None:
        self._banner.say(done, "success")
        if not self._pools:
            self._show_empty("", "Asking Microsoft Graph for the pools…")
        self._work.run(self._load(), self._failed)

    def _failed(self, problem: str) -> None:
        if self._pools:
            self._banner.say(f"{problem} The list below may be out of date.")
        else:
            self._show_empty("The pools could not be listed", problem, set_up=True)

    async def _load(self) -> None:
        try:
            pools = await self._admin.list_pools()
        except NoPoolAccess as error:
            self._new.setEnabled(False)
            self._show_empty("No access to pools yet", str(error), set_up=True)
            return
        self._new.setEnabled(True)
        if not pools:
            self._show_empty(
                "No pools yet", "A pool holds the Cloud PCs that agents work on. Choose New pool."
            )
            return
        self._table.blockSignals(True)
        self._table.clear()
        self._table.blockSignals(False)
        self._pools = pools
        items = [self._item(pool) for pool in pools]
        self._table.addTopLevelItems(items)
        chosen = (item for item, pool in zip(items, pools, strict=True) if pool.id == self._chosen)
        self._table.setCurrentItem(next(chosen, items[0]))
        if self._pages.currentWidget() is not self._listing:
            self._pages.setCurrentWidget(self._listing)
            self._table.setFocus()

    def _item(self, pool: Pool) -> QTreeWidgetItem:
        counts = ("–" if count is None else str(count) for count in (pool.in_use, pool.free))
        size = f"{pool.plan.minimum} to {pool.plan.maximum}"
        return QTreeWidgetItem([excerpt(pool.plan.name), excerpt(pool.state), *counts, size])

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            pool = self._pools[self._table.indexOfTopLevelItem(item)]
            self._chosen = pool.id
            self._details.present(pool)

    async def _create(self) -> None:
        def created(pool: Pool) -> None:
            self._chosen = pool.id

        made = await answer_of(create_dialog(self._admin, self, created))
        self._refresh("The pool was created. It takes 20 to 30 minutes to be ready." if made else "")

    async def _open_settings(self) -> None:
        if await answer_of(SettingsDialog(self._admin, self, tenant_first=True)):
            self._refresh()
