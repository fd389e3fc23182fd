"""The window in which a reviewer decides one proposal."""

import math
import time
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QDialog

from handrail.domain.assessment import GrantScope
from handrail.domain.commands import Decide, Resume
from handrail.domain.desk import Desk
from handrail.domain.proposal import Decision, Denial
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.evidence import Evidence
from handrail.ui.approval.footer import APPROVE, GRANTS, STEP, Choice, Footer
from handrail.ui.approval.guard import InputGuard
from handrail.ui.approval.keys import Keys, move_focus, native
from handrail.ui.approval.obstacles import obstacle
from handrail.ui.approval.text import numbers
from handrail.ui.widgets import column, spawn

_DRAFTS_KEPT = 200  # each session's last, for its ticks and edits and the secrets that it has met


class ApprovalDialog(QDialog):
    put_aside = Signal(str)
    take_control_requested = Signal(str)
    pause_all_requested = Signal()
    quit_requested = Signal()
    not_taken = Signal(object, str)  # the session as it was shown, and why its decision was refused

    def __init__(self, desk: Desk) -> None:
        self._shown: tuple[Session, Draft] | None = None
        super().__init__()
        self._desk = desk
        self._drafts: dict[str, Draft] = {}
        self._guard = InputGuard()
        self._armed: Choice | None = None
        self._refusal = ""
        self._shown_at = 0.0
        self._was_focused = False
        self._wake = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._wake.timeout.connect(self._refresh)
        # Painting waits this long for a step's screen, so that "Loading" does not flash up at every step.
        self._unpainted = QTimer(self, singleShot=True, interval=60)
        self._unpainted.timeout.connect(lambda: self.setUpdatesEnabled(True))

        keys = Keys(
            self,
            {
                **{choice.keys: partial(self._press, choice) for choice in (APPROVE, STEP, *GRANTS)},
                **{f"Alt+{n}": partial(self._tick, n - 1) for n in range(1, 10)},
                "Ctrl+D": lambda: self._footer.ask_reason(),
                "Ctrl+E": self._toggle_editing,
                "Ctrl+S": lambda: self._evidence.toggle_reveal(),
                "Ctrl+I": lambda: self._evidence.toggle_enlarged(),
                "Ctrl+B": lambda: self._evidence.screens.flip(),
                "Ctrl+P": self._resume,
                "Ctrl+T": self._take_control,
                "Ctrl+.": self.pause_all_requested.emit,
                "Ctrl+Q": self.quit_requested.emit,
                "Esc": self._escape,
            },
        )
        self._footer: Footer = Footer(
            self._guard,
            keys,
            edit=self._toggle_editing,
            take_control=self._take_control,
            resume=self._resume,
            put_aside=self.reject,
        )
        self._evidence: Evidence = Evidence(desk, keys, self._footer.offers)
        layout = column(self._evidence, self._footer, spacing=6, margin=12)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("approval")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        room = self.screen().availableSize()
        self.resize(min(1400, room.width() - 60), min(820, room.height() - 60))

        self._evidence.changed.connect(self._restart_guard)
        self._evidence.progressed.connect(self._refresh)
        self._evidence.frame_shown.connect(self._frame_shown)
        self._evidence.heading.pause_all_requested.connect(self.pause_all_requested)
        self._footer.chosen.connect(self._choose)
        self._footer.denied.connect(lambda reason: self._decide(Denial(reason)))
        self._footer.denying_changed.connect(self._denying_changed)

    @property
    def session_id(self) -> str | None:
        return self._shown[0].id if self._shown else None

    def present(self, session: Session, *, activate: bool) -> None:
        """Show the session's pending proposal, or refresh it. It takes the keyboard only if told to."""
        proposal = session.proposal
        if proposal is None or session.proposal_state != "pending":
            self.dismiss()
            return
        before = self._shown
        draft = self._drafts.pop(session.id, None)
        if draft is None or draft.proposal.id != proposal.id:
            draft = Draft(proposal, draft.secrets if draft else frozenset(), session.spec.row)
        self._drafts = {**dict(list(self._drafts.items())[-_DRAFTS_KEPT:]), session.id: draft}
        self._shown = session, draft
        self._evidence.show_colleagues(session)
        if before is None or before[1] is not draft:
            self._show_afresh(session, draft, activate)
        elif (before[0].may_act, before[0].endorsed_by) != (session.may_act, session.endorsed_by):
            self._refusal = ""
            self._restart_guard()
        else:
            self._refresh()
        if activate:
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
            self.raise_()
            self.activateWindow()

    def show_others(self, count: int) -> None:
        """How many other sessions wait. On a small screen the dialog covers the window that says so."""
        self._evidence.heading.show_others(count)

    def dismiss(self) -> None:
        self._shown = None
        self._wake.stop()
        if self.isVisible():
            self.move(self.pos())  # or it is placed anew each time, and Approve is never where it was
        self.hide()

    def _show_afresh(self, session: Session, draft: Draft, activate: bool) -> None:
        if self.isVisible():
            self.setUpdatesEnabled(False)
            self._unpainted.start()
        draft.revealed, self._refusal = False, ""
        task = excerpt(" ".join(draft.masked(session.spec.task).split()), 200)
        # Qt reads "[*]" in a title as a placeholder, unless it is doubled.
        self.setWindowTitle(f"Review step {draft.proposal.step} · {task}".replace("[*]", "[*][*]"))
        self._evidence.screen_view.setFocus()
        self._evidence.show_draft(session, draft)
        self._footer.show_draft(draft)
        self._restart_guard()  # so that Approve is off from the first paint
        if not self.isVisible():
            self._was_focused = False
            self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not activate)
            self.show()
            self._guard.opened(time.monotonic())
        self._shown_at = time.monotonic()
        self._restart_guard()

    def _restart_guard(self) -> None:
        self._guard.restart(time.monotonic())
        self._refresh()

    def _frame_shown(self) -> None:
        self.setUpdatesEnabled(True)
        self._guard.frame_shown(time.monotonic())
        self._refresh()

    def _denying_changed(self) -> None:
        if not self._footer.denying:
            self._evidence.screen_view.setFocus()
        self._restart_guard()

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if self._shown and kind == QEvent.Type.WindowActivate:
            self._guard.focused(time.monotonic(), again=self._was_focused)
            self._was_focused = True
            self._refresh()
        elif self._shown and kind in (QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.WindowStateChange):
            self._guard.moved(time.monotonic())
            self._refresh()
        return super().event(event)

    def _refresh(self) -> None:
        if not self._shown:
            return
        session, draft = self._shown
        in_the_way = obstacle(session, draft, self._evidence.screen_state, denying=self._footer.denying)
        wait = self._guard.remaining(time.monotonic())
        if wait:
            self._wake.start(math.ceil(wait * 1000))
        ready = not in_the_way and not wait
        if not ready:
            self._armed = None
        locked = draft.sent or not session.may_act
        if not session.may_act:
            self._footer.close_reason()
        self._evidence.set_locked(locked)
        self._footer.refresh(
            draft,
            paused=session.control == "paused",
            locked=locked,
            ready=ready,
            editing=self._evidence.editing,
            armed=self._armed,
        )
        if self._armed:
            risks = numbers(draft.high_risks(draft.approval(step=self._armed.step)))
            again = f"Press {native(self._armed.keys)} again, or click Confirm, to run it."
            self._footer.say(f"⚠ High risk in {risks}. {again}", "danger")
        elif self._refusal:
            self._footer.say(self._refusal, "danger")
        else:
            self._footer.say(*(in_the_way or ("", "")))

    def _press(self, choice: Choice) -> None:
        if self._footer.denying and choice == APPROVE:
            self._footer.send_denial()  # many people send what they have written with this chord
        else:
            self._choose(choice)

    def _choose(self, choice: Choice) -> None:
        self._refresh()
        if not self._shown or not self._footer.allows(choice):
            return
        draft = self._shown[1]
        approval = draft.approval(step=choice.step)
        if draft.high_risks(approval) and self._armed != choice:
            self._armed = choice
            self._refresh()
        else:
            self._decide(approval, choice.grant)

    def _decide(self, decision: Decision, grant: GrantScope | None = None) -> None:
        if not self._shown or self._shown[1].sent:
            return
        session, draft = self._shown

        def refused(reason: str) -> None:
            draft.sent = False
            self._refuse(draft, f"Your decision was not taken. {reason}")
            self.not_taken.emit(session, reason)

        draft.sent, self._refusal = True, ""
        shown_ms = round((time.monotonic() - self._shown_at) * 1000)
        spawn(self._desk.send(Decide(session.id, draft.proposal.id, decision, shown_ms, grant)), refused)
        self._refresh()

    def _refuse(self, draft: Draft, reason: str) -> None:
        if self._shown and self._shown[1] is draft:
            self._refusal = reason
            self._restart_guard()

    def _resume(self) -> None:
        if self._shown and self._shown[0].control == "paused":
            spawn(self._desk.send(Resume(self._shown[0].id)), partial(self._refuse, self._shown[1]))

    def _tick(self, index: int) -> None:
        self._evidence.checks.toggle(index)

    def _toggle_editing(self) -> None:
        if self._shown and self._shown[0].may_act and self._shown[1].editable and not self._shown[1].sent:
            self._footer.close_reason()
            self._evidence.screen_view.setFocus()
            self._evidence.set_editing(not self._evidence.editing)
            self._armed = None
            self._refresh()

    def _take_control(self) -> None:
        if self.session_id:
            self.take_control_requested.emit(self.session_id)

    def _escape(self) -> None:
        if self._footer.denying:
            self._footer.close_reason()
        else:
            self.reject()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def reject(self) -> None:
        session_id = self.session_id
        self.dismiss()
        if session_id:
            self.put_aside.emit(session_id)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.reject()
        event.accept()
