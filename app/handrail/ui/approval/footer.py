"""The dialog's buttons, and the line that says why Approve is off."""

import time
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPushButton, QWidget

from handrail.domain import limits
from handrail.domain.assessment import GrantScope
from handrail.domain.wording import scope_name
from handrail.review import grants
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.guard import InputGuard
from handrail.ui.approval.keys import Keys, keyed
from handrail.ui.approval.parts import Wrapped
from handrail.ui.approval.text import span
from handrail.ui.widgets import Label, Tone, button, column, restyle, row, set_tooltip


class Choice(NamedTuple):
    """One of the ways to approve."""

    keys: str
    step: bool = False
    grant: GrantScope | None = None


_NARROWEST = 600
_KEYS_SHOWN_FROM = 150  # the window's width, in digits
APPROVE = Choice("Ctrl+Enter")
STEP = Choice("Ctrl+Shift+Enter", step=True)
GRANTS = (Choice("Ctrl+L", grant="looking"), Choice("Ctrl+G", grant="safe"))


class Footer(QWidget):
    chosen = Signal(object)
    denied = Signal(str)
    denying_changed = Signal()

    def __init__(
        self,
        guard: InputGuard,
        keys: Keys,
        *,
        edit: Callable[[], None],
        take_control: Callable[[], None],
        resume: Callable[[], None],
        put_aside: Callable[[], None],
    ) -> None:
        super().__init__()
        self._guard, self._keys = guard, keys
        self._status = Wrapped(name="status")
        self._resume = button("", resume, name="resume", icon_name="play")
        self._deny = button("", self.ask_reason, kind="danger", name="deny")
        self._edit = button("", edit, name="edit")
        self._control = button("", take_control, name="takeControl")
        self._later = button(
            "", put_aside, kind="flat", name="later", tooltip="Put this aside. It waits, and nothing runs."
        )
        self._choices = {
            STEP: self._approver(STEP, "step"),
            APPROVE: self._approver(APPROVE, "approve"),
            **{choice: self._approver(choice, f"grant_{choice.grant}") for choice in GRANTS},
        }
        set_tooltip(
            self._choices[STEP], "Run only the first action, then see the rest on the screen it leaves."
        )
        self._offers = {choice: Wrapped(tone="muted", name=f"offer_{choice.grant}") for choice in GRANTS}
        self.offers = QGridLayout()  # placed beside the frame, where there is room
        self.offers.setSpacing(6)
        self.offers.setColumnStretch(1, 1)
        for line, (choice, label) in enumerate(self._offers.items()):
            self._choices[choice].setText(keyed("Approve and allow", choice.keys))
            self.offers.addWidget(self._choices[choice], line, 0)
            self.offers.addWidget(label, line, 1)

        self._reason = QLineEdit()
        self._reason.setObjectName("reason")
        self._reason.setAccessibleName("Reason for denying, optional")
        self._reason.setPlaceholderText("Optional: what is wrong, and what should the agent do instead?")
        self._reason.setMaxLength(limits.TEXT_CHARACTERS)
        self._reason.installEventFilter(keys)
        Keys(self._reason, {"Enter": self.send_denial})
        self._denial = QWidget()
        self._denial.setLayout(
            row(
                Label("Deny, because", kind="heading"),
                self._reason,
                button(keyed("Back", "Esc"), self.close_reason, name="cancelDenial"),
                button(keyed("Deny", "Enter"), self.send_denial, kind="danger", name="sendDenial"),
            )
        )
        self._denial.hide()
        self._buttons = QWidget()
        self._buttons.setLayout(
            row(
                self._deny,
                self._edit,
                self._control,
                self._later,
                None,
                self._resume,
                self._choices[STEP],
                self._choices[APPROVE],
            )
        )
        self._buttons.setMinimumWidth(_NARROWEST)
        # The line keeps its height when it is empty, so that nothing moves when it speaks.
        self._status.setMinimumHeight(self.fontMetrics().height() + 2)
        self.setLayout(column(self._status, self._denial, self._buttons, spacing=4))

    def _approver(self, choice: Choice, name: str) -> QPushButton:
        made = button("", lambda: self.chosen.emit(choice), name=name)
        made.installEventFilter(self)
        made.installEventFilter(self._keys)
        return made

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Swallow each mouse press that follows another closely. Those on a disabled button come here too."""
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            return (
                not self._guard.clicked(time.monotonic()) or event.type() == QEvent.Type.MouseButtonDblClick
            )
        return False

    @property
    def denying(self) -> bool:
        return not self._denial.isHidden()

    def allows(self, choice: Choice) -> bool:
        return self._choices[choice].isEnabled() and self._choices[choice].isVisible()

    def ask_reason(self) -> None:
        if self._deny.isEnabled():
            self._set_denying(True)
            self._reason.setFocus()

    def close_reason(self) -> None:
        if self.denying:
            self._set_denying(False)

    def _set_denying(self, denying: bool) -> None:
        self._buttons.setHidden(denying)
        self._denial.setHidden(not denying)
        self.denying_changed.emit()

    def send_denial(self) -> None:
        if self.denying:
            self.denied.emit(self._reason.text().strip())

    def show_draft(self, draft: Draft) -> None:
        self._reason.clear()
        self.close_reason()
        proposal = draft.proposal
        offered = grants.offers(proposal)
        for choice, label in self._offers.items():
            scope = choice.grant
            assert scope
            name = scope_name(scope, proposal.place, whole_list=draft.row is not None)
            reach = f"{name} for {span(grants.GRANT_SECONDS[scope])}"
            label.say(f"{reach}, without asking" if scope in offered else "")
            self._choices[choice].setHidden(scope not in offered)
            self._choices[choice].setAccessibleName(f"Approve and allow {reach}")
        self._choices[STEP].setHidden(len(draft.actions) < 2)

    def refresh(
        self, draft: Draft, *, paused: bool, locked: bool, ready: bool, editing: bool, armed: Choice | None
    ) -> None:
        self._resume.setHidden(not paused)
        self._deny.setEnabled(not locked)
        self._edit.setEnabled(not locked and draft.editable)
        self._name(self._resume, "Resume", "Ctrl+P")
        self._name(self._deny, "Deny…", "Ctrl+D")
        self._name(self._edit, "Done editing" if editing else "Edit", "Ctrl+E")
        self._name(self._control, "Take control", "Ctrl+T")
        self._name(self._later, "Later", "Esc")
        for choice, each in self._choices.items():
            # Disabling a button also cancels a press that began earlier.
            each.setEnabled(ready and not (choice.grant and draft.changed))
        running, total = len(draft.running), len(draft.actions)
        if running < total:
            approve = f"Approve {running} of {total}"
        else:
            approve = (
                "Approve as edited" if draft.changed else f"Approve all {total}" if total > 1 else "Approve"
            )
        for choice, text in ((APPROVE, approve), (STEP, "One step")):
            each = self._choices[choice]
            restyle(each, kind="confirm" if armed == choice else "primary" if choice == APPROVE else "")
            risky = draft.high_risks(draft.approval(step=choice.step))
            # Never narrower than it was, or the second click could miss it.
            each.setMinimumWidth(each.width() if armed == choice else 0)
            self._name(each, "Confirm" if armed == choice else f"{text}…" if risky else text, choice.keys)

    def _name(self, each: QPushButton, text: str, keys: str) -> None:
        """In a narrow window there is no room to show the keys."""
        roomy = self.window().width() >= _KEYS_SHOWN_FROM * self.fontMetrics().horizontalAdvance("0")
        each.setText(keyed(text, keys) if roomy else text)

    def say(self, text: str, tone: Tone) -> None:
        if text != self._status.text():
            self._status.setText(text)
            if tone == "danger":
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self._status, text))
        restyle(self._status, tone=tone, kind="heading" if tone == "danger" else "")
