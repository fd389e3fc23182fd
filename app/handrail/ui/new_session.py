"""The form that starts a session with a real agent."""

import asyncio

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QLayout, QLineEdit, QWidget

from handrail.domain.errors import HandrailError
from handrail.domain.spec import SessionSpec
from handrail.domain.urls import start_url
from handrail.ui.admin.pool_picker import PoolPicker
from handrail.ui.lists.picker import ListPicker
from handrail.ui.services import Services
from handrail.ui.text_box import TextBox
from handrail.ui.widgets import Label, button, column, frame, named, row, spawn

_ABOUT = {
    "local": "A browser on this machine, wiped afterwards. With no start URL it opens on the practice sites, "
    "a safe place to try a real agent.",
    "w365": "A Cloud PC from your pool, billed while it is held and wiped afterwards.",
}
_NO_MODEL = "No model is set up for this agent yet. Add one in Settings, or try Practice, which needs none."
_NO_TENANT = "Windows 365 is not set up yet. Add your tenant in Settings, or use the local computer."
_SENT = "Screenshots of the computer, and what you tell the agent, go to the model's provider"
_STORAGE = {
    True: f"{_SENT} and are stored there. Storage can be turned off for an agent in Settings.",
    False: f"{_SENT}. This agent asks the provider not to store the conversation.",
}


class NewSessionDialog(QDialog):
    """It is kept between uses, so that closing it loses nothing that was typed."""

    started = Signal(str)
    list_chosen = Signal(object)
    settings_requested = Signal()

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self._window = parent
        self._on_worker = services.team is not None
        self.setObjectName("newSessionDialog")
        self.setWindowTitle("New session")
        self._desk, self._admin, self._store = services.desk, services.admin, services.admin.settings
        self._had_tenant: bool | None = None
        self._pool: PoolPicker | None = None  # made when wanted, since listing pools may mean signing in

        self._task = TextBox("taskText", "Task", lines=4)
        self._task.setPlaceholderText("What should the agent do? Say what “done” looks like.")
        self._task.setMinimumWidth(480)
        self._list = ListPicker(services.archive)
        self._computer = named(QComboBox(), "computer")
        self._computer.addItem("Local computer", "local")
        self._computer.addItem("Windows 365 Cloud PC", "w365")
        self._about = Label(tone="muted", wrap=True)
        self._url = named(QLineEdit(placeholderText="Optional"), "startUrl")
        self._profile = named(QComboBox(), "profile")
        self._look = named(QCheckBox("Let the agent &look and wait without asking"), "lookFreely")
        self._form = QFormLayout(verticalSpacing=10, horizontalSpacing=12)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, field in (
            ("Task", self._task),
            ("Task list", self._list),
            ("Computer", self._computer),
            ("", self._about),
            ("Start URL", self._url),
            ("Agent", self._profile),
            ("", self._look),
        ):
            self._form.addRow(_label(title, field), field)

        self._storage_text = Label(wrap=True)
        self._storage = frame("banner", name="storageNotice")
        self._storage.setLayout(row(self._storage_text, margin=10))
        self._problem_text = Label(wrap=True, selectable=True, name="problem")
        self._problem = frame("banner", "warning")
        self._problem.setLayout(row(self._problem_text, margin=10))
        settings = button("Settings…", self.settings_requested.emit, kind="flat", name="openSettings")
        self._start = button("Start", self._submit, kind="primary", name="start", tooltip="Enter")
        browse = button(
            "&Task list…", self._browse, kind="flat", name="chooseList", tooltip="Run each row of a file"
        )
        buttons = row(settings, browse, None, button("Cancel", self.reject, name="cancel"), self._start)
        layout = column(Label("New session", kind="title"), spacing=14, margin=20)
        layout.addLayout(self._form)
        layout.addLayout(column(self._storage, self._problem, buttons, spacing=10))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

        self._form.setRowVisible(self._list, False)
        self._list.changed.connect(self._list_changed)
        self._task.submitted.connect(self._submit)
        self._url.returnPressed.connect(self._submit)
        self._computer.activated.connect(self._changed)
        self._profile.activated.connect(self._changed)

    def present(self) -> None:
        self.read_settings()
        if not self.isVisible():
            # Left to the desktop, it can jump to a corner if a notice resizes it just as it opens.
            self.adjustSize()
            self.move(self._window.geometry().center() - self.rect().center() - QPoint(0, 30))
        self.open()
        self._task.setFocus(Qt.FocusReason.OtherFocusReason)

    def read_settings(self) -> None:
        try:
            settings = self._store.load()
        except HandrailError as error:
            self._storage.hide()
            self._complain(str(error))
            return
        chosen = self._profile.currentData()
        self._profile.clear()
        for name, profile in settings.profiles.items():
            self._profile.addItem(f"{name} ({profile.model})", name)
        self._profile.setCurrentIndex(
            self._profile.findData(chosen if chosen in settings.profiles else settings.default_profile)
        )
        if self._had_tenant != settings.w365.is_set_up:
            self._had_tenant = settings.w365.is_set_up
            self._computer.setCurrentIndex(int(self._had_tenant))
        self._storage.setVisible(not settings.storage_notice_seen)
        self._changed()

    def _browse(self) -> None:
        spawn(self._list.browse(), self._complain)

    def _list_changed(self) -> None:
        listed = self._list.sheet is not None
        self._form.setRowVisible(self._task, not listed)
        self._form.setRowVisible(self._list, listed)
        self._url.setPlaceholderText("Optional, for rows that have none" if listed else "Optional")
        (self._url if listed else self._task).setFocus()
        if listed:
            self._changed()

    def _changed(self) -> None:
        computer = self._computer.currentData()
        self._about.setText(_ABOUT[computer].replace("this machine", "a worker", self._on_worker))
        wants_pool = computer == "w365" and bool(self._had_tenant)
        if wants_pool and self._pool is None:
            self._pool = PoolPicker(self._admin)
            self._form.insertRow(4, _label("Pool", self._pool), self._pool)
            self.setTabOrder(self._computer, self._pool)
        if self._pool:
            self._form.setRowVisible(self._pool, wants_pool)
        self._complain("")
        spawn(self._check_set_up(), self._complain)

    async def _check_set_up(self) -> None:
        name = self._profile.currentData() or ""
        self._storage_text.setText(_STORAGE[self._store.profile(name).store])
        if self._on_worker:
            return  # it has the keys, and says what is missing
        if not await asyncio.to_thread(self._store.has_model, name):  # the keyring can be slow
            raise HandrailError(_NO_MODEL)
        if self._computer.currentData() == "w365" and not self._store.has_tenant():
            raise HandrailError(_NO_TENANT)

    def _complain(self, message: str) -> None:
        self._problem_text.setText(message)
        self._problem.setVisible(bool(message))

    def _submit(self) -> None:
        if self._start.isEnabled():
            self._start.setEnabled(False)
            spawn(self._begin(), self._complain).add_done_callback(lambda _: self._start.setEnabled(True))

    async def _begin(self) -> None:
        if not (task := self._task.text()) and not self._list.sheet:
            self._task.setFocus()
            raise HandrailError("Say what the agent should do.")
        computer, profile = self._computer.currentData(), self._profile.currentData()
        settings = self._store.load()
        spec = SessionSpec(
            task,
            computer,
            start_url(self._url.text()),
            pool=self._pool.pool_id() if self._pool and computer == "w365" else "",
            profile="" if profile in (None, settings.default_profile) else profile,
            look_freely=self._look.isChecked(),
        )
        await self._check_set_up()
        if not settings.storage_notice_seen:
            self._store.save(replace(settings, storage_notice_seen=True))
        if self._list.sheet:
            self.list_chosen.emit(self._list.order(spec))
            self._list.clear()
        else:
            self.started.emit(await self._desk.start(spec))
            self._task.clear()
        self._url.clear()
        self._look.setChecked(False)
        self.accept()


def _label(title: str, field: QWidget) -> Label:
    label = Label(title)
    if title:
        label.setBuddy(field)
        label.setFixedHeight(label.fontMetrics().height() + 12)  # level with the field's first line
        field.setAccessibleName(title)
    return label
