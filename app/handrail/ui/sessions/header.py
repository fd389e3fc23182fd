"""The selected session's task, how it stands, and its controls."""

import time

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from handrail.domain.commands import Pause, Resume, Stop
from handrail.domain.desk import Desk, Snapshot
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.board import in_control, queued
from handrail.ui.details import show_details
from handrail.ui.status import clock_time, status_of
from handrail.ui.text_box import OneLine
from handrail.ui.theme import icon
from handrail.ui.widgets import Label, button, column, confirm, counted, minutes, restyle, row, spawn


def _facts(snapshot: Snapshot) -> str:
    session = snapshot.session
    cloud = session.spec.computer == "w365"
    facts = ["Cloud PC" if cloud else "Local computer"]
    if cloud and session.held_since:
        until = time.time() if session.holds_computer else session.ended_at or session.held_since
        facts[0] += f" held for {minutes(until - session.held_since)}"
    if snapshot.gives_back_at:
        facts[0] += f", given back at {clock_time(snapshot.gives_back_at)} if left waiting"
    if session.spec.practice:
        facts.append("Practice, with a scripted agent")
    elif session.spec.profile not in ("", "default"):
        facts.append(f"Agent “{excerpt(session.spec.profile)}”")
    if session.steps:
        facts.append(counted(session.steps, "step"))
    if session.tokens:
        facts.append(counted(session.tokens, "token"))
    return " · ".join(facts)


def _starting(session: Session) -> bool:
    return not session.opened and session.outcome is None and not queued(session)


class SessionHeader(QWidget):
    control_requested = Signal()
    replay_requested = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._session: Session | None = None
        self._task = OneLine(kind="title", name="task")
        self._status = Label(kind="heading", name="status")
        self._facts = OneLine(tone="muted", name="facts")
        self._activity = OneLine(tone="warning", name="activity")
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress.setAccessibleName("Getting the computer ready")
        whole = button(
            "",
            self._show_task,
            kind="flat",
            icon_name="text-long",
            name="wholeTask",
            tooltip="Show the whole task",
        )
        self._replay = button(
            "",
            self.replay_requested.emit,
            kind="flat",
            icon_name="history",
            name="replay",
            tooltip="Replay this session, export it or erase it",
        )
        self._control = button(
            "Take control",
            self.control_requested.emit,
            icon_name="cursor-default-outline",
            name="takeControl",
            tooltip="Hold the agent and use the computer yourself (Ctrl+T)",
        )
        self._pause = button("&Pause", self._toggle_pause, icon_name="pause", name="pause")
        self._stop = button(
            "St&op", lambda: spawn(self._confirm_stop()), kind="danger", icon_name="stop", name="stop"
        )
        top, under = row(spacing=6), row(self._status)
        top.addWidget(self._task, 1)
        top.addLayout(row(whole, self._replay, self._control, self._pause, self._stop, spacing=6))
        under.addWidget(self._facts, 1)
        self.setLayout(column(top, under, self._activity, self._progress, spacing=4))

    def show_session(self, snapshot: Snapshot) -> None:
        self._session = session = snapshot.session
        status, paused, live = status_of(session), session.control == "paused", session.outcome is None
        self._task.show_text(excerpt(session.spec.task.replace("\n", " "), 200))
        self._status.setText(status.text)
        restyle(self._status, tone=status.role)
        self._facts.show_text(_facts(snapshot))
        self._activity.show_text(excerpt(snapshot.activity, 400))
        self._activity.setVisible(bool(snapshot.activity))
        restyle(self._activity, tone="muted" if _starting(session) else "warning")
        self._progress.setVisible(_starting(session) and not session.failure)

        self._replay.setEnabled(not in_control(session))  # leaving the screen would end that
        self._control.setVisible(live)
        free = session.control in ("agent", "paused")
        self._control.setEnabled(session.lease_state == "ready" and free)
        self._pause.setVisible(live)
        self._pause.setEnabled(free)
        self._pause.setText("Resu&me" if paused else "&Pause")
        self._pause.setIcon(icon("play" if paused else "pause"))
        self._stop.setVisible(live)
        self._stop.setText("St&op" if session.lease else "Cancel")

    def tick(self, snapshot: Snapshot) -> None:
        self._facts.show_text(_facts(snapshot))

    def _show_task(self) -> None:
        if self._session:
            spec = self._session.spec
            facts = [("Start URL", spec.url)] if spec.url else []
            if spec.row:
                facts += [*spec.row.details, *(("Attachment", each.name) for each in spec.row.attachments)]
            show_details(self, "Task", "\n".join((spec.task, "", *map(": ".join, facts))))

    def _toggle_pause(self) -> None:
        if session := self._session:
            spawn(self._desk.send(Resume(session.id) if session.control == "paused" else Pause(session.id)))

    async def _confirm_stop(self) -> None:
        session = self._session
        assert session
        # Before there is a computer there is nothing to lose.
        if not session.lease or await confirm(
            self.window(),
            "Stop this session?",
            f"{excerpt(session.spec.title, 200)}\n\nThe computer is given back and wiped, with any work "
            "that is saved only on it. The record is kept.",
            "&Stop the session",
        ):
            await self._desk.send(Stop(session.id))
