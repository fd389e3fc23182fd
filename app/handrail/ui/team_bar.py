"""The strip that a team's window has under its top bar: who is here, what is wrong, and handing over."""

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLayout, QWidget

from handrail.domain.commands import HandOver
from handrail.domain.desk import Desk
from handrail.domain.errors import HandrailError
from handrail.domain.session import Session
from handrail.domain.team import Shift, Team
from handrail.domain.wording import excerpt, visible
from handrail.ui.board import Board
from handrail.ui.text_box import OneLine, TextBox
from handrail.ui.widgets import Label, answer_of, button, column, frame, notice, row, spawn


class TeamBar(QWidget):
    def __init__(self, team: Team, desk: Desk, board: Board) -> None:
        super().__init__()
        self._team, self._desk, self._board = team, desk, board
        self._shift = Shift()
        self._session: Session | None = None
        self._who = OneLine(tone="muted", name="onShift")
        self._hand_over = button(
            "&Hand over…",
            lambda: spawn(self._ask_whom()),
            kind="flat",
            icon_name="account-arrow-right",
            name="handOver",
            tooltip="Give the selected session to a colleague, with a note",
        )
        self._hand_over.setEnabled(False)
        self._hand_over.setVisible(team.may_decide)
        strip, line = frame("bar"), row()
        line.setContentsMargins(14, 2, 8, 2)
        line.addWidget(self._who, 1)
        line.addWidget(self._hand_over)
        strip.setLayout(line)
        self._problem = Label(wrap=True, name="teamProblem")
        self._banner = frame("banner", "danger")
        self._banner.setLayout(row(self._problem, margin=10))
        self.setLayout(column(strip, self._banner, spacing=0))
        self.show_shift(self._shift)

    def show_shift(self, shift: Shift) -> None:
        self._shift = shift
        me = self._team.me if self._team.may_decide else f"{self._team.me} (watching only)"
        others = f"On shift: {', '.join(shift.present)}" if shift.present else "No other reviewer is on shift"
        self._who.show_text(visible(f"Signed in as {me} · {others}"))
        self._problem.setText(shift.problem)
        self._banner.setVisible(bool(shift.problem))

    def show_session(self, session: Session) -> None:
        self._session = session
        self._hand_over.setEnabled(session.outcome is None)

    def tell_if_overtaken(self, asked: Session, reason: str) -> None:
        """The dialog shows a refusal only while its step is waiting."""
        self._board.flush()
        now = self._board.snapshots[asked.id].session
        if now.need != "proposal" or now.proposal != asked.proposal:
            text = f"{excerpt(asked.spec.title, 200)}\n\n{reason}"
            spawn(notice(self.window(), "Your decision was not taken", text))

    async def _ask_whom(self) -> None:
        session, colleagues = self._session, await self._team.colleagues()
        assert session
        if not colleagues:
            raise HandrailError("The team has no other reviewer yet.")
        await answer_of(_HandOverDialog(self._desk, session, colleagues, self._shift, self.window()))


class _HandOverDialog(QDialog):
    def __init__(
        self, desk: Desk, session: Session, colleagues: list[str], shift: Shift, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setObjectName("handOverDialog")
        self.setWindowTitle("Hand over")
        self._desk, self._session = desk, session.id
        self._to = QComboBox()
        self._to.setObjectName("colleague")
        self._to.setAccessibleName("To")
        for name in sorted(colleagues, key=lambda name: name not in shift.present):
            self._to.addItem(visible(name) + ("" if name in shift.present else " (not on shift)"), name)
        self._note = TextBox("handOverNote", "Note", lines=3)
        self._note.setPlaceholderText("What should they know? It goes into the record, not to the agent.")
        self._note.setMinimumWidth(440)
        self._note.submitted.connect(self._submit)
        self._problem = Label(tone="danger", wrap=True, name="problem")
        self._send = button("Hand over", self._submit, kind="primary", name="confirmHandOver")
        form = QFormLayout(verticalSpacing=10, horizontalSpacing=12)
        form.addRow(Label("To"), self._to)
        form.addRow(Label("Note"), self._note)
        task = Label(excerpt(session.spec.title, 200), wrap=True)
        layout = column(Label("Hand over", kind="title"), task, spacing=12, margin=20)
        layout.addLayout(form)
        layout.addLayout(column(self._problem, row(None, button("Cancel", self.reject), self._send)))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)

    def _submit(self) -> None:
        async def send() -> None:
            await self._desk.send(HandOver(self._session, self._to.currentData(), self._note.text()))
            self.accept()

        def refused(reason: str) -> None:
            self._problem.setText(reason)
            self._send.setEnabled(True)

        if self._send.isEnabled():
            self._send.setEnabled(False)
            spawn(send(), refused)
