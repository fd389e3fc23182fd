"""The window's own work as timelines and session lists grow, in CPU time on the UI thread."""

import asyncio
import os
import time

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from handrail.domain.desk import Snapshot
from handrail.domain.timeline import Entry
from handrail.ui.board import Board
from handrail.ui.sessions.session_list import SessionList
from handrail.ui.sessions.timeline_view import TimelineView
from handrail.ui.theme import apply_theme
from tests.support.proposals import FRAME, NotingDesk, pending

ROUNDS = 30
THOUGHT = "The invoice list is open, so I will find the invoice and check its amount against the task. " * 3


def milliseconds(work, rounds=ROUNDS):
    began = time.thread_time()
    for _ in range(rounds):
        work()
        QApplication.processEvents()
    return (time.thread_time() - began) * 1000 / rounds


def timeline(steps):
    view = TimelineView(NotingDesk())
    view.resize(320, 600)
    view.show()

    def step():
        view.add(Entry("reasoning", 0, 1, THOUGHT))
        view.add(Entry("approved", 0, 1, "Approved by the reviewer", frame=FRAME))
        view.add(Entry("action", 0, 1, "Click button “Pay”"))

    load = milliseconds(lambda: [step() for _ in range(steps)], 1)
    bar = view.verticalScrollBar()
    return load, milliseconds(step), milliseconds(lambda: bar.setValue(bar.value() - 40))


def session_list(count):
    board = Board(QApplication.instance())
    view = SessionList(board)
    view.resize(250, 600)
    view.show()
    sessions = [pending(session=f"s{number}") for number in range(count)]

    def change(some):
        for session in some:
            board.receive(Snapshot(replace(session)))
        board.flush()

    milliseconds(lambda: change(sessions), 1)
    return milliseconds(lambda: change(sessions[:1])), milliseconds(lambda: change(sessions))


async def main():
    app = QApplication([])
    apply_theme(app)
    timeline(5)  # loads the fonts
    print(f"{'Timeline, steps':<20}{'load ms':>12}{'add one ms':>12}{'scroll ms':>12}")
    for steps in (10, 1000):
        print(f"{steps:<20}" + "".join(f"{each:>12.1f}" for each in timeline(steps)))
    print(f"\n{'List, sessions':<20}{'one new ms':>12}{'all new ms':>12}")
    for count in (10, 100, 1000):
        print(f"{count:<20}" + "".join(f"{each:>12.1f}" for each in session_list(count)))


if __name__ == "__main__":
    asyncio.run(main())
