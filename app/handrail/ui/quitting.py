"""The question before quitting with sessions open."""

import time

from PySide6.QtWidgets import QWidget

from handrail.domain.desk import EVICTION_SECONDS
from handrail.domain.session import Session
from handrail.domain.wording import excerpt
from handrail.ui.board import queued
from handrail.ui.status import clock_time
from handrail.ui.widgets import ButtonKind, choose, counted

_LISTED = 5


async def ask_to_quit(parent: QWidget, sessions: list[Session]) -> bool | None:
    """Whether to keep the Cloud PCs, or None to stay."""
    begun = [session for session in sessions if not queued(session)]
    tasks = [f"• {excerpt(session.spec.title)}" for session in begun[:_LISTED]]
    if len(begun) > _LISTED:
        tasks.append(f"• and {len(begun) - _LISTED} more")
    if rows := len(sessions) - len(begun):
        tasks.append(
            f"• {counted(rows, 'queued row')}. If they are stopped, import their list again to run them."
        )
    paragraphs = [
        "\n".join(tasks),
        "Stopping gives each computer back and wipes it, with any work that is saved only on it. "
        "The record is kept.",
    ]
    choices: list[tuple[str, ButtonKind]] = [("&Stop sessions and quit", "danger")]
    cloud = sum(session.spec.computer == "w365" and session.holds_computer for session in sessions)
    if cloud:
        choices.append(("&Keep for later and quit", ""))
        local = any(session.spec.computer == "local" for session in sessions)
        paragraphs.append(
            f"Or keep {counted(cloud, 'Cloud PC')} for later, still billed. Open Handrail again before "
            f"{clock_time(time.time() + EVICTION_SECONDS)}, when Windows 365 takes back and wipes an idle PC."
            + (" Sessions on the local computer stop either way." if local else "")
        )
    title = f"Quit with {counted(len(sessions), 'session')} open?"
    choice = await choose(parent, title, "\n\n".join(paragraphs), *choices)
    return None if choice is None else choice == 1
