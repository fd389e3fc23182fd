"""The named agents in the settings dialog."""

from dataclasses import dataclass
from itertools import count

from msgspec.structs import asdict
from PySide6.QtWidgets import QComboBox, QWidget

from handrail.domain.errors import HandrailError
from handrail.domain.spec import Budget
from handrail.settings.model import OPENAI_ENDPOINT, Profile, Settings
from handrail.settings.secrets import Secret
from handrail.settings.store import PROFILES, SettingsStore
from handrail.settings.validation import check_profile
from handrail.ui.admin import fields
from handrail.ui.admin.form import Form
from handrail.ui.admin.secret_box import SecretBox
from handrail.ui.widgets import button, column, row

_PROVIDERS = {
    "openai": "OpenAI",
    "azure": "Azure OpenAI",
    "foundry": "Microsoft Foundry",
    "foundry-preview": "Microsoft Foundry, with the preview computer tool",
}
_ENDPOINTS = {"openai": OPENAI_ENDPOINT, "azure": "https://RESOURCE.openai.azure.com"}
_FOUNDRY_ENDPOINT = "https://RESOURCE.services.ai.azure.com/api/projects/PROJECT"
_SCREENSHOTS = {
    "inline": "Inside each request",
    "file": "As files, deleted when the session ends",
    "uri": "By an address that your own function gives",
}
_TOOLS = {
    "shell": "Shell commands",
    "python": "Python code",
    "browser": "Browser",
    "windows": "Windows",
    "accessibility": "Accessibility",
}


@dataclass(eq=False)
class Draft:
    name: str
    profile: Profile
    key: str | None = None  # as in SecretBox
    saved_name: str = ""

    def __repr__(self) -> str:
        return f"Draft({self.name!r})"


class AgentsTab(QWidget):
    def __init__(self, store: SettingsStore, settings: Settings) -> None:
        super().__init__()
        self._store = store
        self._locks = store.locks()
        self.setAutoFillBackground(True)  # like the form below the list
        self._drafts = [Draft(name, profile, saved_name=name) for name, profile in settings.profiles.items()]
        self._shown = self._default = self._drafts[list(settings.profiles).index(settings.default_profile)]
        self._list = QComboBox()
        self._list.setObjectName("agents")
        self._list.setAccessibleName("Agent")
        self._list.activated.connect(lambda index: self._switch(self._drafts[index]))
        self._make_default = button("Make default", self._choose_default, name="make_default")
        self._remove = button("Remove", self._remove_shown, name="remove_agent")
        add = button("Add", self._add, icon_name="plus", name="add_agent")
        add.setEnabled(PROFILES not in self._locks)
        self._key = SecretBox()
        self._form = self._build_form()
        bar = row(self._list, add, self._make_default, self._remove)
        bar.setStretch(0, 1)
        bar.setContentsMargins(16, 12, 16, 0)
        self.setLayout(column(bar, self._form, spacing=4))
        self._show(self._shown)

    def shown(self) -> Draft:
        """The agent on the page, as it has been edited."""
        values = self._form.values()
        draft = self._shown
        draft.name, draft.key = values.pop("name"), values.pop("key")
        budget = Budget(**{name: values.pop(f"budget.{name}") for name in Budget.__struct_fields__})
        draft.profile = Profile(**values, budget=budget)
        return draft

    def profiles(self) -> dict[str, Profile]:
        self.shown()
        profiles: dict[str, Profile] = {}
        for draft in self._drafts:
            if draft.name in profiles:
                raise HandrailError(f"Two agents are called “{draft.name}”. Rename one.")
            check_profile(draft.name, draft.profile)
            profiles[draft.name] = draft.profile
        return profiles

    def default_name(self) -> str:
        return self._default.name

    def secrets(self) -> dict[Secret, str]:
        """The keys that were typed or forgotten."""
        return {
            self._store.model_secret(draft.profile): draft.key
            for draft in self._drafts
            if draft.key is not None and draft.profile.takes_key
        }

    def _build_form(self) -> Form:
        form = Form()
        form.add("name", "Name", fields.text(on_change=self._relist))
        form.add("provider", "Provider", fields.choice(_PROVIDERS, self._provider_changed))
        form.add("endpoint", "Endpoint", fields.text(on_change=self._adapt))
        form.add(
            "key", "API key", self._key.field,
            "Kept in the system's keyring. Without a key, Azure OpenAI uses the Windows 365 tab's sign-in.",
        )  # fmt: skip
        form.add("model", "Model", fields.text("The model's name, or its deployment's"))
        form.add(
            "instructions", "Instructions", fields.paragraph("What the agent should know for every task")
        )
        form.heading("Screenshots")
        form.add("screenshots", "Send them", fields.choice(_SCREENSHOTS, self._adapt))
        form.add("publisher", "Publishing function", fields.text("module:attribute"))
        form.add(
            "store", "Storage", fields.switch("Let the provider store the conversation and its screenshots"),
            "When this is off, the agent sees only the latest screenshots.",
        )  # fmt: skip
        form.heading("Tools beside mouse and keyboard")
        form.add(
            "tool_groups", "On the computer", fields.ticks(_TOOLS), "Their use is reviewed like a click."
        )
        form.add("functions", "Your own functions", fields.words("module:attribute, module:attribute"))
        form.heading("Pause and ask whether to go on after")
        for name in Budget.__struct_fields__:
            form.add(f"budget.{name}", name.capitalize(), fields.number(1))
        return form

    def _switch(self, draft: Draft) -> None:
        self.shown()
        self._show(draft)

    def _show(self, draft: Draft) -> None:
        self._shown = draft
        budget = {f"budget.{name}": value for name, value in asdict(draft.profile.budget).items()}
        self._form.fill(asdict(draft.profile) | budget | {"name": draft.name, "key": draft.key})
        self._form.apply_locks(self._locks, *PROFILES, draft.saved_name)
        # Under another name, locked values would be saved as the user's own.
        reasons = (why for key, why in self._locks.items() if key[:2] == (*PROFILES, draft.saved_name))
        kept = self._locks.get(PROFILES) or next(reasons, "")
        self._form.lock("name", kept and "An agent with locked settings keeps its name")
        self._remove.setEnabled(not kept and draft is not self._default)
        self._make_default.setEnabled(draft is not self._default and ("default_profile",) not in self._locks)
        self._adapt()
        self._relist()

    def _relist(self) -> None:
        self._shown.name = self._form["name"]
        self._list.clear()
        for draft in self._drafts:
            self._list.addItem(draft.name + (" (for new sessions)" if draft is self._default else ""))
        self._list.setCurrentIndex(self._drafts.index(self._shown))

    def _provider_changed(self) -> None:
        if self._form["provider"].split("-")[0] != self._shown.profile.provider.split("-")[0]:
            self._form.fill({"endpoint": "", "key": None})  # they were the other provider's
        self._adapt()

    def _adapt(self) -> None:
        form, profile = self._form, self.shown().profile
        form.set_example("endpoint", _ENDPOINTS.get(profile.provider, _FOUNDRY_ENDPOINT))
        try:
            place = self._store.model_secret(profile)
        except HandrailError:  # an address that is half typed
            place = None
        form.lock("key", self._key.point_at(place))
        form.reveal(key=profile.takes_key, publisher=profile.screenshots == "uri" or profile.publisher)

    def _add(self) -> None:
        self.shown()
        taken = {draft.name for draft in self._drafts}
        name = next(name for number in count(2) if (name := f"Agent {number}") not in taken)
        self._drafts.append(Draft(name, Profile()))
        self._show(self._drafts[-1])

    def _choose_default(self) -> None:
        self._default = self.shown()
        self._show(self._default)

    def _remove_shown(self) -> None:
        self._drafts.remove(self._shown)
        self._show(self._default)
