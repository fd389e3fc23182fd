"""Chooses the pool for a new session: from Graph's list, or by a typed id."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from handrail.domain.errors import HandrailError
from handrail.domain.pools import NoPoolAccess, Pool
from handrail.domain.wording import excerpt
from handrail.ui.admin.protocol import Admin
from handrail.ui.widgets import Label, column, set_tooltip
from handrail.ui.work import Work


class PoolPicker(QWidget):
    """It asks Graph only when it is shown, and can be used before the answer comes."""

    def __init__(self, admin: Admin) -> None:
        super().__init__()
        self._admin = admin
        self._pools: dict[str, Pool] = {}  # by label
        self._box = QComboBox()
        self._box.setObjectName("pool")
        self._box.setAccessibleName("Pool")
        self._box.setEditable(True)
        self._box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._box.activated.connect(lambda: self._advise())
        self._session_api = ""
        self._note = Label(tone="muted", wrap=True, name="pool_note")
        self._work = Work()
        self.setLayout(column(self._box, self._work, self._note, spacing=0))
        self.setFocusProxy(self._box)
        self._say("")

    def pool_id(self) -> str:
        """Empty stands for the pool in the settings."""
        typed = self._box.currentText().strip()
        named = (pool.id for label, pool in self._pools.items() if typed in (label, pool.plan.name))
        return next(named, typed)

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        store = self._admin.settings
        try:
            tenant, fixed = store.load().w365, store.fixed("w365", "pool")
        except HandrailError as error:
            self._say(str(error))
            return
        self._session_api = tenant.url
        gateway = tenant.transport == "gateway"
        self._box.setEnabled(not (fixed or gateway))
        if fixed or gateway or not self.pool_id():
            self._box.setEditText("" if gateway else tenant.pool)
        if gateway:
            self._say("The gateway uses the pool that the agent user is assigned to.")
        elif fixed:
            self._say("Set by your administrator.")
        else:
            self._work.run(self._load(), lambda problem: self._say(f"{problem} You can type a pool's id."))

    async def _load(self) -> None:
        try:
            pools = await self._admin.list_pools()
        except NoPoolAccess as error:
            self._say("You have no access to the list of pools. Type a pool's id.", str(error))
            return
        chosen = self.pool_id() or (pools[0].id if len(pools) == 1 else "")
        self._pools = {}
        for pool in pools:
            label = f"{excerpt(pool.plan.name)} ({pool.usage})"
            self._pools[f"{label} {pool.id}" if label in self._pools else label] = pool
        self._box.clear()
        self._box.addItems(list(self._pools))
        ids = [pool.id for pool in pools]
        self._box.setCurrentIndex(ids.index(chosen) if chosen in ids else -1)
        if chosen not in ids:
            self._box.setEditText(chosen)
        if pools:
            self._advise()
        else:
            self._say("There are no pools yet. Create one on the Pools page.")

    def _advise(self) -> None:
        chosen = self.pool_id()
        pool = next((pool for pool in self._pools.values() if pool.id == chosen), None)
        if pool and pool.is_elsewhere(self._session_api):
            self._say("This pool has another address. On the Pools page, choose “Use for new sessions”.")
        elif pool and pool.free == 0:
            self._say("No Cloud PC is free, so the session may have to wait for one.")
        else:
            self._say("")

    def _say(self, note: str, detail: str = "") -> None:
        self._note.setText(note)
        self._note.setVisible(bool(note))
        set_tooltip(self._note, detail)
