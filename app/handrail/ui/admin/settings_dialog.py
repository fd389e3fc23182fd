"""The settings dialog. Nothing is kept until Save, and then it applies to new sessions."""

import asyncio

from msgspec.structs import asdict, replace
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from handrail.domain.errors import HandrailError
from handrail.settings.model import Settings
from handrail.settings.validation import (
    LONGEST_GIVE_BACK_MINUTES,
    LONGEST_RETENTION_DAYS,
    check_profile,
    check_settings,
    check_tenant,
)
from handrail.ui.admin import fields
from handrail.ui.admin.agents_tab import AgentsTab
from handrail.ui.admin.findings import Findings
from handrail.ui.admin.form import Banner, Form
from handrail.ui.admin.protocol import Admin
from handrail.ui.admin.tenant_tab import TenantTab
from handrail.ui.widgets import button, column, confirm, counted, row
from handrail.ui.work import Work


class SettingsDialog(QDialog):
    """Accepted once the settings are saved."""

    def __init__(self, admin: Admin, parent: QWidget | None = None, *, tenant_first: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self._admin = admin
        self._store = admin.settings
        self._banner = Banner()
        try:
            settings = self._store.load()
        except HandrailError as error:
            self._explain_broken_file(str(error))
            return
        self._agents = AgentsTab(self._store, settings)
        self._tenant = TenantTab(self._store, settings.w365)
        self._general = self._general_tab(settings)
        self._tabs = QTabWidget()
        self._tabs.addTab(self._agents, "&Agents")
        self._tabs.addTab(self._tenant, "&Windows 365")
        self._tabs.addTab(self._general, "&General")
        self._tabs.setCurrentIndex(int(tenant_first))
        self._tabs.currentChanged.connect(self._turn_page)
        self._findings, self._work = Findings(), Work()
        self._test_button = button(
            "&Test connection",
            lambda: self._work.run(self._test(), self._banner.say),
            icon_name="lan-connect",
            name="test",
            tooltip="Tries what is on this page, without saving it and without taking a Cloud PC",
        )
        save = button(
            "&Save", lambda: self._work.run(self._save(), self._banner.say), kind="primary", name="save"
        )
        save.setDefault(True)
        buttons = row(self._test_button, None, button("Cancel", self.reject, name="cancel"), save)
        self.setLayout(column(self._tabs, self._findings, self._banner, self._work, buttons, margin=16))
        self.finished.connect(self._work.cancel)
        self.resize(780, 620)

    def _explain_broken_file(self, problem: str) -> None:
        """Saving over a file that cannot be read would lose whatever else is in it."""
        self._banner.say(problem)
        folder = QUrl.fromLocalFile(self._store.home)
        show = button("Show the folder", lambda: QDesktopServices.openUrl(folder))
        self.setLayout(column(self._banner, row(None, show, button("Close", self.reject)), margin=16))
        self.setMinimumWidth(520)

    def _general_tab(self, settings: Settings) -> Form:
        form = Form()
        form.add(
            "give_back_minutes", "Give back after", fields.number(1, LONGEST_GIVE_BACK_MINUTES, "minutes"),
            "When a session has waited this long for a person, its computer is given back and wiped. "
            "You are warned first.",
        )  # fmt: skip
        form.add(
            "retention_days", "Erase content after",
            fields.number(0, LONGEST_RETENTION_DAYS, "days", "Never"),
            "The screenshots, attachments and text of sessions that ended this long ago are erased for good, "
            "including those already here. Who decided, how and when is kept.",
        )  # fmt: skip
        form.add(
            "rules", "Rules file", fields.file("rules.toml in Handrail's folder", "Rules (*.toml)"),
            "Your organisation's rules for which actions pass, are asked about or are denied.",
        )  # fmt: skip
        form.add(
            "local_ports", "Local ports", fields.words("None"),
            "Ports of this machine that pages on the local computer may reach, such as 3000, 8080. "
            "A change applies when Handrail next starts.",
        )  # fmt: skip
        form.fill(asdict(settings))
        form.apply_locks(self._store.locks())
        return form

    def _turn_page(self) -> None:
        self._work.cancel()
        self._clear()
        self._test_button.setVisible(self._tabs.currentWidget() is not self._general)

    def _clear(self) -> None:
        self._banner.say("")
        self._findings.hide()

    async def _test(self) -> None:
        self._clear()
        tenant, secret = self._tenant.tenant(), self._tenant.secret()
        check_tenant(tenant)
        if self._tabs.currentWidget() is self._tenant:
            self._findings.present(await self._admin.test_tenant(tenant, secret))
        else:
            agent = self._agents.shown()
            check_profile(agent.name, agent.profile)
            self._findings.present(await self._admin.test_model(agent.profile, agent.key, tenant, secret))

    async def _save(self) -> None:
        self._clear()
        general = self._general.values()
        general["local_ports"] = tuple(map(_port, general["local_ports"]))
        profiles = self._agents.profiles()
        settings = replace(
            self._store.load(),
            profiles=profiles,
            default_profile=self._agents.default_name(),
            w365=self._tenant.tenant(),
            **general,
        )
        check_settings(settings)
        if not await self._may_erase(settings.retention_days):
            return
        if not self._store.fixed("rules"):
            self._store.find_rules(settings.rules)
        for place, secret in (self._agents.secrets() | self._tenant.secrets()).items():
            await asyncio.to_thread(place.save, secret)
        self._store.save(settings)
        self.accept()

    async def _may_erase(self, days: int) -> bool:
        before = self._store.load().retention_days
        if not days or 0 < before <= days:
            return True
        return await confirm(
            self,
            "Erase old sessions?",
            f"The screenshots and text of every session that ended more than {counted(days, 'day')} ago "
            "will be erased, starting within minutes. This cannot be undone.",
            "Erase old sessions",
        )


def _port(typed: str) -> int:
    try:
        return int(typed)
    except ValueError:
        raise HandrailError(f"“{typed[:20]}” is not a port number.") from None
