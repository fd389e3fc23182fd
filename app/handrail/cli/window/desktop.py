"""Opening the window. Whatever can wait for its first paint is imported after it."""

import asyncio
import importlib
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from handrail.cli.window.instance import Instance
from handrail.settings.home import home_folder
from handrail.ui.app import run_window

if TYPE_CHECKING:
    from handrail.cli.window.hand_over import Work
    from handrail.ui.services import Services


def main() -> None:
    sys.exit(open_window(home_folder()))


def open_window(home: Path, work: "Work" = None, on_start: Callable[[str], None] | None = None) -> int:
    """Start `work` in the window, which is opened unless it is open already. Returns the exit status.

    If this process opens the window, `on_start` gets the id of that one session, on the window's loop.
    """
    instance = Instance(home)
    if not instance.own():
        from handrail.cli.window.hand_over import hand_over

        if said := hand_over(instance, work):
            print(said)
            return 0

    async def connect() -> "Services":
        await asyncio.to_thread(importlib.import_module, "handrail.cli.window.backstage")
        from handrail.cli.window import backstage

        return await backstage.connect(home, instance, work, on_start, at_exit)

    with ExitStack() as at_exit:
        at_exit.callback(instance.release)
        return run_window(connect)
