"""Everything that the reviewer reads, and can edit, before deciding."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QSpinBox, QWidget

from handrail.domain.actions import Action, points
from handrail.domain.desk import Desk
from handrail.domain.session import Session
from handrail.ui.approval.action_list import ActionList
from handrail.ui.approval.checks import Checks
from handrail.ui.approval.draft import Draft
from handrail.ui.approval.heading import Heading
from handrail.ui.approval.keys import Keys
from handrail.ui.approval.marks import mark_of
from handrail.ui.approval.obstacles import Screen
from handrail.ui.approval.parts import Quoted, Wrapped, banner
from handrail.ui.approval.row_pane import AttachmentPane, RowDetails
from handrail.ui.approval.screens import Screens
from handrail.ui.approval.text import numbers, prose
from handrail.ui.team_words import about_colleagues
from handrail.ui.widgets import Label, button, column, row

_HINTS_FROM = 900  # in a narrower window they would take the screen's room


class Evidence(QWidget):
    changed = Signal()  # what would run is different now
    progressed = Signal()  # a tick, or more has loaded
    frame_shown = Signal()

    def __init__(self, desk: Desk, keys: Keys, offers: QLayout) -> None:
        super().__init__()
        self._shown: tuple[Session, Draft] | None = None
        self.editing = False

        self.heading = Heading(keys)
        self.screens = Screens(desk, self)
        self.screen_view = self.screens.view
        self._why = Wrapped(bold=True, tone="warning", name="whyAgain")
        self._why_banner = banner("warning", self._why, name="again")
        self._colleagues = Wrapped(bold=True, name="colleagues")
        self._colleagues_banner = banner("accent", self._colleagues, name="team")
        self._hint = Wrapped(tone="muted", name="hint")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._says_title = Label("The agent says", kind="heading", name="saysTitle")
        self._says = Quoted("says", "The agent says", keys, lines=3)
        self._says.setMinimumWidth(80)
        self._risks = Wrapped(tone="danger", bold=True, name="risks")
        self._list = ActionList(keys)
        self._unseen = Wrapped(tone="muted", name="unseen")
        self._count = QSpinBox(minimum=1)
        self._count.setObjectName("count")
        self._count.setAccessibleName("How many of the actions to run")
        self._total = Label(name="total")
        self._undo = button("Undo edits", self._undo_edits, name="undo", icon_name="undo")
        self._limit = QWidget()
        self._limit.setLayout(row(Label("Run the first"), self._count, self._total))
        self._row, self._attachment = RowDetails(keys), AttachmentPane(desk)
        self._enlarged = False
        self.checks = Checks(keys)
        self._count.installEventFilter(keys)
        self._lay_out(offers)
        self._connect()

    def _lay_out(self, offers: QLayout) -> None:
        captions = row(self._says_title, self._hint, self.screens.retry)
        captions.setStretch(1, 1)
        said = column(captions, self._says, spacing=4)
        said.setAlignment(Qt.AlignmentFlag.AlignTop)
        below = row(self._row, said, spacing=12)
        below.setAlignment(self._row, Qt.AlignmentFlag.AlignTop)
        below.setStretch(0, 1)
        below.setStretch(1, 1)
        self._left = left = column(self.screen_view, below, spacing=4)
        left.setStretch(0, 1)
        limit = row(self._limit, None, self._undo)
        self._right = right = column(
            self._colleagues_banner,
            self._why_banner,
            self.screens.comparison,
            self._risks,
            self._list,
            spacing=6,
        )
        right.addWidget(self._attachment, 1)
        right.addLayout(column(self._unseen, limit, self.checks, spacing=6))
        right.addLayout(offers)
        sides = row(left, right, spacing=12)
        sides.setStretch(0, 62)
        sides.setStretch(1, 38)
        whole = column(self.heading, sides)
        whole.setStretch(1, 1)
        self.setLayout(whole)

    def _connect(self) -> None:
        self.heading.reveal_toggled.connect(self.toggle_reveal)
        self.screens.loaded.connect(self._frame_loaded)
        self.screens.failed.connect(self.progressed)
        self.screens.flipped.connect(self._flipped)
        self.screen_view.moved.connect(self._edit)
        self.screen_view.picked.connect(self._list.scroll_to)
        self._attachment.enlarge_toggled.connect(self.toggle_enlarged)
        self._list.edited.connect(self._edit)
        self._list.drop_toggled.connect(self._toggle_drop)
        self._list.reveal_toggled.connect(self.toggle_reveal)
        self._list.pointed_at.connect(self.screen_view.single_out)
        self._list.completed.connect(self.progressed)
        self._count.valueChanged.connect(self._set_count)
        self.checks.changed.connect(self.progressed)

    @property
    def screen_state(self) -> Screen:
        """It is not shown until every action is listed beside it."""
        state = self.screens.state
        return "loading" if state == "shown" and not self._list.complete else state

    @property
    def _draft(self) -> Draft:
        assert self._shown
        return self._shown[1]

    def show_colleagues(self, session: Session) -> None:
        words = about_colleagues(session)
        self._colleagues.say(prose(words))
        self._colleagues_banner.setHidden(not words)

    def show_draft(self, session: Session, draft: Draft) -> None:
        self._shown, proposal = (session, draft), draft.proposal
        self.heading.show_session(session)
        self._why.say(f"Asked again: {prose(draft.always_masked(proposal.why_again))}")
        self._why_banner.setHidden(not proposal.why_again)
        self._count.blockSignals(True)
        self._count.setMaximum(len(draft.actions))
        self._count.setValue(draft.count)
        self._count.blockSignals(False)
        self._total.setText(f"of {len(draft.actions)} actions")
        self._limit.setHidden(len(draft.actions) < 2)
        self._list.show_draft(draft)
        self._attachment.show_session(session)
        self._arrange(enlarged=False)  # each step is first seen on its screen
        self.checks.show_draft(draft)
        self.screens.show_proposal(session.id, proposal)
        self.set_editing(False)

    def set_editing(self, editing: bool) -> None:
        if editing and self.screens.state == "earlier":
            self.screens.flip()
        self.editing = editing
        self.screen_view.set_editing(editing)
        self._refresh()
        if editing and not any(map(points, self._draft.actions)):
            self._list.focus_editor()

    def set_locked(self, locked: bool) -> None:
        for control in (self.checks, self._count, self._undo):
            control.setEnabled(not locked)
        if locked and self.editing:
            self.set_editing(False)

    def toggle_enlarged(self) -> None:
        if not self._attachment.isHidden():
            self._arrange(enlarged=not self._enlarged)
            self.changed.emit()

    def _arrange(self, *, enlarged: bool) -> None:
        """An attachment gets the room that the actions leave. Enlarged, it changes places with the screen."""
        if enlarged != self._enlarged:
            self._enlarged, parts = enlarged, (self.screen_view, self._attachment)
            large, small = parts[::-1] if enlarged else parts
            self._left.removeWidget(small)
            self._right.removeWidget(large)
            self._left.insertWidget(0, large, 1)
            self._right.insertWidget(self._right.indexOf(self._list) + 1, small, 1)
            self._attachment.set_enlarged(enlarged)
        self._right.setStretchFactor(self._list, int(self._attachment.isHidden()))

    def toggle_reveal(self) -> None:
        self._draft.revealed = not self._draft.revealed
        self._refresh()

    def _refresh(self) -> None:
        assert self._shown
        session, draft = self._shown
        change, running = draft.proposal.change, draft.running
        self.heading.refresh(session, draft)
        self._row.show_draft(draft)
        said = session.step.text if session.step else ""
        self._says.show_text(prose(draft.masked(said)))
        self._says_title.setHidden(not said.strip())
        self.screen_view.set_marks(
            [mark_of(draft, index) for index in running], change.boxes if change else ()
        )
        self._hint.setText(self.screen_view.hint)
        self._list.refresh(self.screens.now, self.editing)
        risks = draft.high_risks(draft.approval())
        self._risks.say(f"⚠ High risk in {numbers(risks)}" if risks and len(draft.actions) > 2 else "")
        unseen = draft.first_unseen
        self._unseen.say(
            "" if unseen is None else f"From action {unseen + 1} on, the screen may no longer look like this."
        )
        self._undo.setHidden(not draft.changed)

    def _changed(self) -> None:
        self._refresh()
        self.changed.emit()

    def _edit(self, index: int, action: Action) -> None:
        if action != self._draft.actions[index]:
            self._draft.edit(index, action)
            self._changed()

    def _toggle_drop(self, index: int) -> None:
        self._draft.dropped ^= {index}
        self._changed()

    def _set_count(self, count: int) -> None:
        self._draft.count = count
        self._changed()

    def _undo_edits(self) -> None:
        self._draft.undo_edits()
        self._count.setValue(self._draft.count)
        self.screen_view.setFocus()
        self.set_editing(False)
        self.changed.emit()

    def _frame_loaded(self) -> None:
        self._list.refresh(self.screens.now, self.editing)
        self.frame_shown.emit()

    def _flipped(self) -> None:
        self.set_editing(False)
        self.changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.checks.setMaximumHeight(self.height() // 2)
        self._hint.setVisible(self.width() >= _HINTS_FROM)
