"""Exporting and verifying. They run in a banner, so that reviewing goes on meanwhile."""

import time
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import QStandardPaths
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QFrame

from handrail.domain.archive import Archive, Query
from handrail.ui.approval.parts import Wrapped
from handrail.ui.approval.text import prose
from handrail.ui.widgets import Label, Tone, answer_of, button, column, counted, notice, restyle, row, spawn
from handrail.ui.work import Work

_KINDS = {"zip": "Handrail bundle (*.zip)", "csv": "CSV (*.csv)", "jsonl": "JSON Lines (*.jsonl)"}
_WHOLE = 1_000  # a progress bar counts in 32 bits


class Jobs(QFrame):
    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self._archive = archive
        self._folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self._work = Work()
        self._title = Wrapped(bold=True, name="jobTitle")
        self._text = Label(wrap=True, selectable=True, name="jobText")  # a path or a hash copies exactly
        self._text.setMinimumWidth(1)
        self._cancel = button("Cancel", self._stop, name="cancelJob")
        self._close = button("Close", self.hide, name="closeJob")
        layout = row(column(self._title, self._text, self._work, spacing=3), self._cancel, self._close)
        layout.setContentsMargins(12, 8, 12, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("job")
        self.hide()

    def export_bundle(self, session: str) -> None:
        async def export() -> None:
            if path := await self._pick("zip", f"handrail-{session[:8]}"):
                self._begin("Exporting the bundle…")
                await self._archive.export_bundle(session, path, self._advance)
                self._end("success", "The bundle is saved", f"{path}\nIt holds the session's screenshots.")

        self._run(export, "The bundle was not exported")

    def export_decisions(self, sessions: str | Query, suffix: Literal["csv", "jsonl"]) -> None:
        async def export() -> None:
            which = sessions[:8] if isinstance(sessions, str) else time.strftime("%Y-%m-%d")
            if path := await self._pick(suffix, f"decisions-{which}"):
                self._begin("Exporting the decisions…")
                count = await self._archive.export_decisions(sessions, path, self._advance)
                self._end("success", f"Saved {counted(count, 'decision')}", str(path))

        self._run(export, "The decisions were not exported")

    def verify_journal(self) -> None:
        self._run(lambda: self._verify("The journal", None), "The journal could not be checked")

    def verify_bundle(self) -> None:
        async def verify() -> None:
            if path := await self._pick("zip"):
                await self._verify(path.name, path)

        self._run(verify, "The bundle could not be checked")

    def copy_key(self) -> None:
        async def copy() -> None:
            key = await self._archive.public_key()
            QApplication.clipboard().setText(key)
            self._end("success", "Copied. An auditor gives this key to “handrail verify --key”", key)

        self._run(copy, "The key could not be read")

    async def _verify(self, name: str, bundle: Path | None) -> None:
        self._begin("Verifying…")
        verdict = await self._archive.verify(bundle, self._advance)
        text = verdict.text.removeprefix(f"{name} is intact. ")  # the title says that
        if verdict.intact:
            self._end("success", f"✓ {name} is intact", text)
        else:
            self._end("danger", f"⚠ {name} did not verify", text)

    def _run(self, job: Callable[[], Coroutine[Any, Any, None]], failure: str) -> None:
        if self._work.busy and self._cancel.isVisibleTo(self):
            spawn(notice(self.window(), "One thing at a time", "Wait for the work under way, or cancel it."))
        else:
            self.hide()
            self._work.run(job(), lambda problem: self._end("danger", f"⚠ {failure}", problem))

    async def _pick(self, suffix: str, new_name: str = "") -> Path | None:
        """A file to write, or with no name to suggest, one to read."""
        picker = QFileDialog(self.window(), "Export" if new_name else "Verify", self._folder, _KINDS[suffix])
        picker.setObjectName("picker")
        if new_name:
            picker.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            picker.setDefaultSuffix(suffix)
            picker.selectFile(f"{new_name}.{suffix}")
        else:
            picker.setFileMode(QFileDialog.FileMode.ExistingFile)
        picked: list[str] = []
        picker.fileSelected.connect(lambda name: picked.append(name))
        if not (await answer_of(picker) and picked):
            return None
        path = Path(picked[0])
        self._folder = str(path.parent)
        return path

    def _begin(self, title: str) -> None:
        self._work.setRange(0, 0)
        self._say("accent", title, "", running=True)

    def _advance(self, done: int, total: int) -> None:
        self._work.setRange(0, _WHOLE)
        self._work.setValue(_WHOLE * done // max(total, 1))

    def _stop(self) -> None:
        self._work.cancel()
        self._end("accent", "Cancelled", "")

    def _end(self, tone: Tone, title: str, text: str) -> None:
        self._say(tone, title, text, running=False)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, f"{title}. {text}"))

    def _say(self, tone: Tone, title: str, text: str, *, running: bool) -> None:
        restyle(self, kind="banner", tone=tone)
        self._title.say(prose(title))
        self._text.setText(prose(text))
        self._text.setVisible(bool(text))
        self._cancel.setVisible(running)
        self._close.setVisible(not running)
        self.show()
