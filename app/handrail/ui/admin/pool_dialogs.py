"""The dialogs that change a pool. Each stays open, with what was typed, until Graph has agreed."""

from collections.abc import Awaitable, Callable

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QDialog, QWidget

from handrail.domain.pools import MOST_CLOUD_PCS, Pool, PoolPlan
from handrail.domain.wording import visible
from handrail.ui.admin import fields
from handrail.ui.admin.form import Banner, Form
from handrail.ui.admin.protocol import Admin
from handrail.ui.widgets import ButtonKind, Label, button, column, counted, row
from handrail.ui.work import Work


class ChangeDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        form: Form,
        action: tuple[str, ButtonKind],
        change: Callable[[], Awaitable[object]],
    ) -> None:
        super().__init__(parent)
        self.setObjectName("pool_change")
        self.setWindowTitle(title)
        self._form, self._change = form, change
        self._banner, self._work = Banner(), Work()
        self.submit = button(action[0], self._start, kind=action[1], name="submit")
        self.submit.setDefault(action[1] != "danger")
        buttons = row(None, button("Cancel", self.reject, name="cancel"), self.submit)
        heading, body = Label(title, kind="title"), Label(text, wrap=True, selectable=True, name="text")
        layout = column(heading, body, form, self._banner, self._work, buttons, spacing=10, margin=20)
        layout.setStretchFactor(form, 1)
        self.setLayout(layout)
        page = form.widget()
        assert page
        self.resize(640, min(640, page.sizeHint().height() + 220))

    def _start(self) -> None:
        if not self._work.busy:
            self._banner.say("")
            self._work.run(self._apply(), self._banner.say)

    async def _apply(self) -> None:
        await self._change()
        self.accept()


def _add_counts(form: Form) -> None:
    form.add("minimum", "Fewest Cloud PCs", fields.number(0, MOST_CLOUD_PCS))
    form.add("maximum", "Most Cloud PCs", fields.number(1, MOST_CLOUD_PCS))


def _plan_form(plan: PoolPlan) -> Form:
    form = Form(margin=0)
    form.add("name", "Name", fields.text())
    form.add("description", "Description", fields.text("Optional"))
    form.add("billing_plan", "Billing plan id", fields.text("The id of a pay-as-you-go billing plan"))
    form.add("geography", "Geography", fields.text("Such as usWest"))
    form.add("region_group", "Region group", fields.text("Empty for the same as the geography"))
    form.add("regions", "Regions", fields.words("Such as westus2"))
    _add_counts(form)
    form.add("image_type", "Image source", fields.choice({"gallery": "Gallery", "custom": "Your own"}))
    form.add("image", "Image id", fields.text())
    form.add("locale", "Language", fields.text("Such as en-US"))
    form.add("single_sign_on", "Sign-on", fields.switch("Use single sign-on"))
    form.fill(asdict(plan))
    return form


def create_dialog(admin: Admin, parent: QWidget, created: Callable[[Pool], object]) -> ChangeDialog:
    form = _plan_form(PoolPlan())

    async def create() -> None:
        created(await admin.create_pool(PoolPlan(**form.values())))

    text = "Its Cloud PCs are billed to the plan. They take 20 to 30 minutes to be ready."
    return ChangeDialog(parent, "New pool", text, form, ("Create pool", "primary"), create)


def edit_dialog(admin: Admin, parent: QWidget, pool: Pool) -> ChangeDialog:
    form = _plan_form(pool.plan)
    form.reveal(geography=False, region_group=False, regions=False)
    before = form.values()

    async def update() -> None:
        edited = {name: value for name, value in form.values().items() if value != before[name]}
        await admin.update_pool(pool, replace(pool.plan, **edited))

    text = "A new name, image or language reaches existing Cloud PCs only when they are reprovisioned."
    return ChangeDialog(parent, "Edit pool", text, form, ("Save", "primary"), update)


def scale_dialog(admin: Admin, parent: QWidget, pool: Pool) -> ChangeDialog:
    form = Form(margin=0)
    _add_counts(form)
    form.fill(asdict(pool.plan))
    return ChangeDialog(
        parent,
        "Scale pool",
        f"“{visible(pool.plan.name)}”: {pool.usage}. New Cloud PCs take 20 to 30 minutes to be ready.",
        form,
        ("Scale", "primary"),
        lambda: admin.update_pool(pool, replace(pool.plan, **form.values())),
    )


def assign_dialog(admin: Admin, parent: QWidget, pool: Pool) -> ChangeDialog:
    form = Form(margin=0)
    form.add("principal", "Object id", fields.text("From the Microsoft Entra admin center, under Users"))
    return ChangeDialog(
        parent,
        "Assign an agent user",
        f"The agent user will be able to take Cloud PCs from “{visible(pool.plan.name)}”.",
        form,
        ("Assign", "primary"),
        lambda: admin.assign(pool.id, form["principal"]),
    )


def delete_dialog(admin: Admin, parent: QWidget, pool: Pool) -> ChangeDialog:
    def judge() -> None:
        dialog.submit.setEnabled(pool.is_named(form["name"]))

    form = Form(margin=0)
    form.add("name", "Type its name", fields.text(on_change=judge))
    running = f" That ends {counted(pool.in_use, 'session')} in progress." if pool.in_use else ""
    text = f"This destroys “{visible(pool.plan.name)}” and all its Cloud PCs, and cannot be undone.{running}"
    dialog = ChangeDialog(
        parent, "Delete pool", text, form, ("Delete pool", "danger"), lambda: admin.delete_pool(pool.id)
    )
    dialog.submit.setEnabled(False)
    return dialog
