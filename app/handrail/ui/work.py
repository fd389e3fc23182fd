"""Slow work on behalf of a widget."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtWidgets import QProgressBar

from handrail.ui.widgets import spawn


class Work(QProgressBar):
    """A progress bar that shows while its one job runs. A new job, or its own end, cancels the last."""

    def __init__(self) -> None:
        super().__init__()
        self.setRange(0, 0)
        self.setTextVisible(False)
        self.setAccessibleName("Working")
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self.hide()
        jobs: set[asyncio.Task[Any]] = set()
        self._jobs = jobs
        self.destroyed.connect(lambda: _cancel(jobs))

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def run(self, job: Coroutine[Any, Any, object], on_error: Callable[[str], object]) -> None:
        _cancel(self._jobs)
        task = spawn(job, on_error)
        task.add_done_callback(self._finished)
        self._jobs.add(task)
        self.show()

    async def idle(self) -> None:
        while self._jobs:
            await asyncio.wait(self._jobs)

    def cancel(self) -> None:
        _cancel(self._jobs)
        self.hide()

    def _finished(self, task: asyncio.Task[Any]) -> None:
        if task in self._jobs:
            self._jobs.clear()
            self.hide()


def _cancel(jobs: set[asyncio.Task[Any]]) -> None:
    while jobs:
        task = jobs.pop()
        if not task.get_loop().is_closed():
            task.cancel()
