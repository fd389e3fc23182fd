"""One pool on the Pools page: its facts, its agent users, and what can be done to it."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QFrame, QScrollArea, QWidget

from handrail.domain.pools import Assignment, Pool
from handrail.domain.wording import excerpt, visible
from handrail.ui.admin import pool_dialogs
from handrail.ui.admin.protocol import Admin
from handrail.ui.widgets import Label, answer_of, button, column, confirm, row, spawn
from handrail.ui.work import Work

_Dialog = Callable[[Admin, QWidget, Pool], QDialog]


class PoolDetails(QScrollArea):
    changed = Signal(str)  # a sentence that says what was done, if anything surely was

    def __init__(self, admin: Admin) -> None:
        super().__init__()
        self._admin = admin
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def present(self, pool: Pool) -> None:
        def opens(dialog: _Dialog, done: str) -> Callable[[], object]:
            return lambda: spawn(self._change(dialog(self._admin, self, pool), done))

        actions = row(
            button("Edit…", opens(pool_dialogs.edit_dialog, "The pool was changed."), name="edit"),
            button("Scale…", opens(pool_dialogs.scale_dialog, "The pool is being scaled."), name="scale"),
            self._use_button(pool),
            None,
            button(
                "Delete…",
                opens(pool_dialogs.delete_dialog, "The pool is being deleted."),
                kind="danger",
                name="delete",
            ),
        )
        fact_sheet = QWidget()
        facts = QFormLayout(fact_sheet)
        facts.setContentsMargins(0, 0, 0, 0)
        facts.setHorizontalSpacing(20)
        for label, text in pool.facts():
            facts.addRow(
                Label(label, tone="muted"), Label(visible(text), wrap=True, selectable=True, name=label)
            )
        assign = opens(pool_dialogs.assign_dialog, "The agent user was assigned.")
        users_bar = row(
            Label("Agent users", kind="heading"),
            None,
            button("Assign…", assign, icon_name="plus", name="assign"),
        )
        self._users, work = column(spacing=2), Work()
        title = Label(excerpt(pool.plan.name), kind="title", wrap=True, name="title")
        page = QWidget()
        users = column(users_bar, work, self._users, spacing=2)
        page.setLayout(column(title, actions, fact_sheet, users, None, spacing=14))
        page.setContentsMargins(8, 0, 8, 0)
        self.setWidget(page)
        work.run(self._list_users(pool), self._note)

    def _use_button(self, pool: Pool) -> QWidget:
        store = self._admin.settings
        tenant = store.load().w365
        if tenant.pool == pool.id and tenant.is_set_up:
            return Label("New sessions use this pool", tone="muted", name="in_use")
        lock = store.locks().get(("w365", "pool"), "")
        use = button("Use for new sessions", lambda: spawn(self._use(pool)), name="use", tooltip=lock)
        use.setEnabled(not lock)
        if tenant.transport == "gateway":  # it picks the pool by the agent user's assignment
            use.hide()
        return use

    async def _use(self, pool: Pool) -> None:
        settings = self._admin.settings.load()
        tenant = replace(settings.w365, pool=pool.id, url=pool.session_api or settings.w365.url)
        self._admin.settings.save(replace(settings, w365=tenant))
        later = "" if tenant.url else " It has no address until it is active, so choose it again then."
        self.changed.emit(f"New sessions use “{excerpt(pool.plan.name)}”.{later}")

    async def _change(self, dialog: QDialog, done: str) -> None:
        # Cancel may come after the request has left, so the list is read again either way.
        self.changed.emit(done if await answer_of(dialog) else "")

    async def _list_users(self, pool: Pool) -> None:
        users = self._users
        assignments = await self._admin.assignments(pool.id)
        for assignment in assignments:
            remove = button("Remove", kind="flat", name="unassign")
            remove.setAccessibleName(f"Remove {assignment.principal}")
            remove.clicked.connect(lambda _=False, chosen=assignment: spawn(self._unassign(pool, chosen)))
            users.addLayout(
                row(Label(excerpt(assignment.principal), selectable=True, name="user"), remove, None)
            )
        if not assignments:
            users.addWidget(
                Label(
                    "None yet. One is needed only to connect through the gateway.",
                    tone="muted",
                    name="users_note",
                )
            )

    def _note(self, problem: str) -> None:
        self._users.addWidget(Label(problem, tone="danger", wrap=True, name="users_note"))

    async def _unassign(self, pool: Pool, assignment: Assignment) -> None:
        text = (
            f"{excerpt(assignment.principal)} will no longer get Cloud PCs from “{excerpt(pool.plan.name)}”."
        )
        if await confirm(self, "Remove this agent user?", text, "Remove"):
            await self._admin.unassign(pool.id, assignment.id)
            self.changed.emit("The agent user was removed.")
