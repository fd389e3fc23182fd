"""One session, step by step."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from handrail.domain.archive import Archive
from handrail.domain.desk import Desk
from handrail.domain.errors import JournalError
from handrail.domain.events import Record
from handrail.domain.replay import Replay, replay
from handrail.domain.wording import excerpt
from handrail.engine.secrets import Secrets
from handrail.ui.approval.parts import Wrapped, banner
from handrail.ui.approval.text import mask
from handrail.ui.details import show_details
from handrail.ui.history.jobs import Jobs
from handrail.ui.history.parts import dated, menu_button
from handrail.ui.history.pictures import Pictures
from handrail.ui.history.screens import Screens, frames_of
from handrail.ui.history.scrubber import SIGNS, Scrubber
from handrail.ui.history.story import Story, draft_of, verdict
from handrail.ui.history.story_view import StoryView
from handrail.ui.status import status_of
from handrail.ui.text_box import OneLine
from handrail.ui.widgets import Glyph, Label, button, column, confirm, counted, restyle, row, shortcut, spawn
from handrail.ui.work import Work

_NEARBY = (0, 1, 2, -1, 3, 4, -2, 5, 6, 7, 8)  # scenes to have ready, in the direction of travel
_SIDE = 380
_ERASE = "Erase this session's content…"


def _read(session: str, records: Sequence[Record]) -> tuple[Replay, frozenset[str]]:
    """The record masks a secret only once its step is over, so any still in it is masked here."""
    if not records:
        raise JournalError(f"The journal has no record of session {excerpt(session)}.")
    found, secrets = replay(session, records), Secrets()
    for record in () if found.erased else records:
        secrets.learn(record.event)
    return found, frozenset(secrets.known)


class ReplayPage(QWidget):
    left = Signal()
    erased = Signal(object)  # the session as it now reads

    def __init__(self, desk: Desk, archive: Archive, jobs: Jobs) -> None:
        super().__init__()
        self._desk, self._archive = desk, archive
        self._id, self._at = "", 0
        self._replay: Replay | None = None
        self._secrets = frozenset[str]()
        self._work, self._pictures = Work(), Pictures(desk, self)
        self._task, self._facts = OneLine(kind="title", name="task"), OneLine(tone="muted", name="facts")
        self._status = Label(kind="heading", name="status")
        self._whole_task = self._icon_button("text-long", "wholeTask", "Show the whole task", self._show_task)
        self._export = menu_button("Export", "export-variant", "exportSession", {
            "Signed bundle, with a report…": lambda: jobs.export_bundle(self._id),
            "Decisions as CSV…": lambda: jobs.export_decisions(self._id, "csv"),
            "Decisions as JSON Lines…": lambda: jobs.export_decisions(self._id, "jsonl"),
        })  # fmt: skip
        self._erase = button(_ERASE, lambda: spawn(self._confirm_erase()), kind="danger", name="erase")
        self._problem = Label(tone="muted", wrap=True, selectable=True, name="replayProblem")
        self._problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._screens, self._story, self._slider = Screens(desk, self._pictures), StoryView(), Scrubber()
        self._place = Label(kind="heading", name="place")
        self._when = Label(tone="muted", name="when")
        self._who, self._took = Wrapped(bold=True, name="who"), Wrapped(name="took")
        self._verdict = banner("", self._who, self._took, name="verdict")
        self._more = button("Show long texts in full", partial(self._show_scene, whole=True), name="inFull")
        self._moves = [
            self._icon_button(picture, name, tooltip, partial(move, way))
            for picture, name, tooltip, move, way in (
                ("chevron-double-left", "previousSign", "Previous step with a sign (P)", self._skip, -1),
                ("chevron-left", "previousStep", "Previous step (Left)", self._step, -1),
                ("chevron-right", "nextStep", "Next step (Right)", self._step, 1),
                ("chevron-double-right", "nextSign", "Next step with a sign (N)", self._skip, 1),
            )
        ]
        self._lay_out()
        self._slider.valueChanged.connect(lambda: self._show_scene())
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        shortcut(self, ("Esc", "Alt+Left"), self.left.emit)
        shortcut(self, "F5", self._reread)

    @staticmethod
    def _icon_button(picture: str, name: str, tooltip: str, act: Callable[[], object]) -> QPushButton:
        return button("", act, kind="flat", icon_name=picture, name=name, tooltip=tooltip)

    def _lay_out(self) -> None:
        back = button("Back", self.left.emit, icon_name="arrow-left", name="back", tooltip="Esc")
        facts = row(self._status, self._facts)
        facts.setStretch(1, 1)
        head = row(back, column(self._task, facts, spacing=2), self._whole_task, self._export, self._erase)
        head.setStretch(1, 1)
        head.insertSpacing(1, 6)
        side = QWidget()
        side.setFixedWidth(_SIDE)
        side.setLayout(column(row(self._place, None, self._when), self._verdict, self._story, self._more))
        self._place.setMinimumHeight(back.sizeHint().height() - 2)
        legend = [
            row(Glyph(name, role, 14), Label(title, tone="muted"), spacing=3)
            for name, role, title in SIGNS.values()
        ]
        foot = row(row(*self._moves, spacing=0), self._slider, *legend, spacing=10)
        foot.setStretch(1, 1)
        self._body = QWidget()
        body = column(row(self._screens, side, spacing=14), foot, spacing=4)
        body.setStretch(0, 1)
        self._body.setLayout(body)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._problem)
        self._pages.addWidget(self._body)
        layout = column(head, self._work, self._pages, spacing=4)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    def open(self, session: str, step: int = 0) -> None:
        self.let_go()
        self._id = session
        self._work.run(self._load(lambda found: found.scene_of(step) if step else 0), self._say)
        self.setFocus()

    def let_go(self) -> None:
        """Frees the frames, and leaves nothing of this session to show under the next."""
        self._work.cancel()
        self._pictures.forget()
        self._screens.let_go()
        self._story.show_lines(())
        self._say("Reading the record…")

    def _say(self, text: str) -> None:
        self._replay = None
        self._task.show_text("Replay")
        self._facts.show_text("")
        self._status.clear()
        for control in (self._whole_task, self._export, self._erase):
            control.hide()
        self._problem.setText(text)
        self._pages.setCurrentWidget(self._problem)

    def _reread(self) -> None:
        self._pictures.forget()
        self._work.run(self._load(lambda _: self._slider.value()), self._say)

    async def _load(self, place: Callable[[Replay], int]) -> None:
        found, self._secrets = await asyncio.to_thread(_read, self._id, await self._desk.records(self._id))
        self._replay, session = found, found.session
        status = status_of(session)
        self._status.setText(status.text)
        restyle(self._status, tone=status.role)
        facts = [
            f"Started {dated(session.started_at)} by {excerpt(session.started_by)}",
            counted(session.steps, "step"),
            "Practice" if session.spec.practice else "Cloud PC" if session.spec.computer == "w365" else "",
            f"Session {session.id[:8]}",
            "" if session.closed else "Still open: F5 refreshes",
        ]
        self._facts.show_text(" · ".join(filter(None, facts)))
        if found.erased:
            self._task.show_text(f"{excerpt(found.erased.text, 200)} on {dated(found.erased.at)}")
        else:
            self._task.show_text(excerpt(mask(session.spec.title, self._secrets).replace("\n", " "), 200))
        self._export.show()
        self._whole_task.setVisible(not found.erased)
        self._erase.setVisible(session.closed and not found.erased)
        flags = {number: flag for number, scene in enumerate(found.scenes) if (flag := scene.flag)}
        self._slider.start_over(len(found.scenes), flags, place(found))
        self._at = 0
        self._pages.setCurrentWidget(self._body)
        self._show_scene()
        if self.hasFocus():
            self._slider.setFocus()

    def _show_scene(self, *, whole: bool = False) -> None:
        if not (found := self._replay):
            return
        at, scenes = self._slider.value(), found.scenes
        way, self._at, scene = 1 if at >= self._at else -1, at, scenes[at]
        if not found.erased:
            near = (scenes[at + way * far] for far in _NEARBY if 0 <= at + way * far < len(scenes))
            self._pictures.want(self._id, (frame for each in near for frame in frames_of(each)))
        draft = draft_of(scene, self._secrets)
        self._screens.show_scene(found, scene, draft)
        story = Story(scene, draft, self._secrets, whole=whole)
        self._story.show_lines(story.lines)
        self._more.setVisible(story.cut)
        if scene.proposal:
            again = ", asked again" if scene.proposal.why_again else ""
            place = f"Step {scene.proposal.step:,} of {found.session.steps:,}{again}"
        else:
            place = "The end" if at == len(scenes) - 1 and found.session.outcome else "Nothing proposed"
        self._place.setText(place)
        self._when.setText(dated(scene.at, seconds=True))
        tone, who, took = verdict(scene)
        restyle(self._verdict, tone=tone)
        self._who.say(who)
        self._took.say(took)
        self._verdict.setVisible(bool(draft))
        self._slider.setAccessibleDescription(f"{place}. {who}. {took}" if draft else place)
        slider = self._slider
        can = slider.flagged(-1) is not None, at > 0, at < len(scenes) - 1, slider.flagged(1) is not None
        for control, enabled in zip(self._moves, can, strict=True):
            if control.hasFocus() and not enabled:  # or the focus would fall on Erase
                slider.setFocus()
            control.setEnabled(enabled)

    def _step(self, count: int) -> None:
        self._slider.setValue(self._slider.value() + count)

    def _skip(self, way: int) -> None:
        if (place := self._slider.flagged(way)) is not None:
            self._slider.setValue(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, far = Qt.Key, self._slider.maximum()
        acts: dict[int, Callable[[], object]] = {
            key.Key_Left: partial(self._step, -1),
            key.Key_Right: partial(self._step, 1),
            key.Key_Home: partial(self._step, -far),
            key.Key_End: partial(self._step, far),
            key.Key_P: partial(self._skip, -1),
            key.Key_N: partial(self._skip, 1),
            key.Key_A: self._screens.flip,
            key.Key_Z: partial(self._screens.in_front().keyPressEvent, event),
        }
        if (act := acts.get(event.key())) and not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            act()
        else:
            event.ignore()

    def _show_task(self) -> None:
        if self._replay:
            spec = self._replay.session.spec
            details = [f"{heading}: {value}" for heading, value in (spec.row.details if spec.row else ())]
            details += [f"Attached: {each.name}" for each in (spec.row.attachments if spec.row else ())]
            parts = (spec.task, spec.url and f"Start URL: {spec.url}", "\n".join(details))
            show_details(self, "Task", mask("\n\n".join(filter(None, parts)), self._secrets))

    async def _confirm_erase(self) -> None:
        assert self._replay
        session = self._replay.session
        if not await confirm(
            self.window(),
            "Erase this session's content?",
            f"{excerpt(session.spec.title, 200)}\n\nIts screenshots, attachments and all its text are "
            "removed for good. Who decided what, and when, stays on record, and so does this erasure, in "
            "your name. Bundles that were exported before are not touched.",
            "Erase for good",
        ):
            return
        self._slider.setFocus()
        self._erase.setEnabled(False)
        self._erase.setText("Erasing…")
        try:
            await self._archive.erase(session.id)
        finally:  # an erasure that failed part-way has still removed something
            self._erase.setEnabled(True)
            self._erase.setText(_ERASE)
            if self._id == session.id and self._replay:
                self._reread()
        found, _ = await asyncio.to_thread(_read, session.id, await self._desk.records(session.id))
        self.erased.emit(found.session)
