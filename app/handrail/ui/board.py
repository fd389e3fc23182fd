"""The latest snapshot of every session, for all parts of the window."""

from PySide6.QtCore import QObject, QTimer, Signal

from handrail.domain.desk import Snapshot
from handrail.domain.session import Session


def waits(session: Session) -> bool:
    return (session.need is not None and not session.left_to_others) or giving_back(session)


def giving_back(session: Session) -> bool:
    return session.warned_at is not None and session.outcome is None


def queued(session: Session) -> bool:
    """A row of a list that has not begun, paused or not."""
    return session.spec.row is not None and session.lease_state == "none" and session.outcome is None


def in_control(session: Session) -> bool:
    return session.control in ("fencing", "person") and session.outcome is None


def _may_wait_ms(session: Session) -> int:
    """Drawing takes time from the engine, so states that soon pass are gathered up first."""
    if session.spec.row and session.held_since is None:
        return 100  # a list is queued row by row
    return 40 if session.status in ("acting", "thinking") else 0


class Board(QObject):
    """A burst of snapshots is drawn once."""

    changed = Signal(object)  # the snapshots that are new since last time
    ticked = Signal()  # every few seconds, while a session is open

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.snapshots: dict[str, Snapshot] = {}
        self._open: dict[str, Session] = {}
        self._waiting: dict[str, Session] = {}
        self._fresh: dict[str, Snapshot] = {}
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.flush)
        self._clock = QTimer(self, interval=5000)
        self._clock.timeout.connect(self.ticked)

    def receive(self, snapshot: Snapshot) -> None:
        self._fresh[snapshot.session.id] = snapshot
        wait = _may_wait_ms(snapshot.session)
        if not self._soon.isActive() or wait < self._soon.interval():
            self._soon.start(wait)

    def flush(self) -> None:
        fresh, self._fresh = self._fresh, {}
        self.snapshots |= fresh
        for snapshot in fresh.values():
            session = snapshot.session
            for group, belongs in ((self._open, not session.closed), (self._waiting, waits(session))):
                if belongs:
                    group[session.id] = session
                else:
                    group.pop(session.id, None)
        if not self._open:
            self._clock.stop()
        elif not self._clock.isActive():
            self._clock.start()
        self.changed.emit(list(fresh.values()))

    def open_sessions(self) -> list[Session]:
        return list(self._open.values())

    def waiting(self) -> list[Session]:
        """The queue, oldest first."""
        return sorted(self._waiting.values(), key=lambda session: (session.waiting_since, session.id))

    def paused(self) -> list[Session]:
        return [each for each in self._open.values() if each.control == "paused" and not each.outcome]

    def running(self) -> list[Session]:
        return [each for each in self._open.values() if each.control == "agent" and not each.outcome]
