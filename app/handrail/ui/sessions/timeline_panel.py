"""The right-hand column: the timeline, what the agent is writing now, and the box to tell it something."""

import asyncio
from collections.abc import AsyncIterator

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from handrail.domain import events as e
from handrail.domain.commands import Tell
from handrail.domain.desk import Desk, Snapshot
from handrail.domain.errors import HandrailError
from handrail.domain.fold import apply, fold
from handrail.domain.screen import Frame
from handrail.domain.session import Session
from handrail.domain.timeline import Timeline
from handrail.domain.wording import visible
from handrail.ui.sessions.grants import Grants
from handrail.ui.sessions.timeline_view import WIDTH, TimelineView
from handrail.ui.text_box import TextBox
from handrail.ui.widgets import Glyph, Label, button, column, row, spawn

_RECORDS_AT_ONCE = 250  # then the window gets a turn
_STREAM_TAIL = 160
_PROMPTS: dict[str | None, str] = {
    "question": "Answer the agent…",
    "takeover": "Or tell the agent why not…",
    "answer": "Reply, or give a follow-up task…",
}


def _frame_in(event: e.Event) -> Frame | None:
    if isinstance(event, e.Proposed):
        return event.proposal.frame
    return event.frame if isinstance(event, e.Observed | e.DoubtShown) else None


async def _in_turns(records: list[e.Record]) -> AsyncIterator[e.Record]:
    """A thread would do worse: painting waits for Python's lock at every call that it makes."""
    for count, record in enumerate(records, 1):
        yield record
        if count % _RECORDS_AT_ONCE == 0:
            await asyncio.sleep(0.001)


async def _folded(session_id: str, records: list[e.Record]) -> Session:
    session = fold(session_id, records[:1])
    async for record in _in_turns(records[1:]):
        session = apply(session, record)
    return session


class _Streaming(QWidget):
    """The end of what the agent is writing now."""

    def __init__(self) -> None:
        super().__init__()
        self._text = Label(tone="muted", wrap=True, name="streaming")
        self._text.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self._text.setMaximumHeight(self.fontMetrics().lineSpacing() * 5)
        title = row(Glyph("robot-outline", "muted", 16), Label("The agent is writing…"), None, spacing=7)
        self._text.setContentsMargins(23, 0, 0, 0)
        self.setLayout(column(title, self._text, spacing=0, margin=7))

    def show_text(self, text: str) -> None:
        tail = visible(text[-_STREAM_TAIL:].replace("\n", " "))
        self._text.setText(f"…{tail}" if len(text) > _STREAM_TAIL else tail)
        self.setVisible(bool(text))


class TimelinePanel(QWidget):
    review_requested = Signal()
    told = Signal()
    # A closed session in full, and its last frame or None.
    closed_session_read = Signal(object, object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._session: Session | None = None
        self._drafts: dict[str, str] = {}
        self._reading: asyncio.Task[None] | None = None
        self._behind = asyncio.Event()

        self._view = TimelineView(desk)
        self._streaming = _Streaming()
        self._review = button("", self.review_requested.emit, icon_name="hand-back-right", name="reviewStep")
        self.grants = Grants(desk)
        self._problem = Label(tone="danger", wrap=True, name="tellProblem")
        self.box = TextBox("tell", "Tell the agent", lines=2)
        self.box.submitted.connect(self._send)
        self._send_button = button("", self._send, icon_name="send", name="send", tooltip="Send (Enter)")
        telling = row(self.box, spacing=6)
        telling.addWidget(self._send_button, 0, Qt.AlignmentFlag.AlignBottom)
        heading = Label("Timeline", kind="heading")
        heading.setIndent(7)
        layout = column(heading)
        layout.addWidget(self._view, 1)
        layout.addLayout(column(self._streaming, self._review, self.grants, self._problem, telling))
        self.setLayout(layout)
        self.setFixedWidth(WIDTH)

    def show_session(self, snapshot: Snapshot) -> None:
        session, before = snapshot.session, self._session
        self._session = session
        if before is None or before.id != session.id:
            if before:
                self._drafts[before.id] = self.box.toPlainText()
            self.box.setPlainText(self._drafts.pop(session.id, ""))
            self._complain("")
            self.stop()
            self._view.start_over(session.id)
            self._behind = asyncio.Event()
            self._reading = spawn(self._read(session.id, self._behind), self._complain)
        elif before.seq != session.seq:
            self._behind.set()

        self._streaming.show_text(snapshot.streaming)
        if session.proposal:
            waits = "is left to others · Open" if session.left_to_others else "waits for you · Review"
            self._review.setText(f"Step {session.proposal.step} {waits}")
        self._review.setVisible(session.need == "proposal")
        self.grants.show_session(session)
        self.box.prompt(_PROMPTS.get(session.need, "Tell the agent…"))
        self.box.setVisible(session.outcome is None or bool(self.box.toPlainText()))
        self._send_button.setVisible(session.outcome is None)

    def forget(self, session_id: str) -> None:
        self._view.forget_pictures()
        if self._session and self._session.id == session_id:
            self._session = None

    def stop(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _read(self, session_id: str, behind: asyncio.Event) -> None:
        timeline, seq, last_frame = Timeline(), 0, None
        while True:
            behind.clear()
            session = self._session
            assert session
            records = await self._desk.records(session_id, seq)
            if seq and any(isinstance(record.event, e.Redacted) for record in records):
                # Lines that are showing hold a secret which the record has now masked.
                records, timeline = await self._desk.records(session_id), Timeline()
                self._view.start_over(session_id)
            last_frame = next(filter(None, (_frame_in(each.event) for each in reversed(records))), last_frame)
            self._view.extend(
                [entry async for record in _in_turns(records) for entry in timeline.add(record)]
            )
            if session.closed:
                # One that was closed when first looked at may have come in outline.
                # One that could not be restored is closed in its outline alone.
                whole = session if seq else await _folded(session_id, records)
                self.closed_session_read.emit(whole if whole.closed else session, last_frame)
                return
            seq = records[-1].seq if records else seq
            await behind.wait()

    def _complain(self, message: str) -> None:
        self._problem.setText(message)
        self._problem.setVisible(bool(message))

    def _send(self) -> None:
        if self._session and not self.box.isReadOnly():
            self.box.setReadOnly(True)
            sending = spawn(self._tell(self._session.id), self._complain)
            sending.add_done_callback(lambda _: self.box.setReadOnly(False))

    async def _tell(self, session_id: str) -> None:
        """The text stays where it is until the engine has it."""
        if not (text := self.box.text()):
            raise HandrailError("Type a message first.")
        await self._desk.send(Tell(session_id, text))
        self._drafts.pop(session_id, None)
        if self._session and self._session.id == session_id:
            self.box.clear()
            self._complain("")
            self.told.emit()
