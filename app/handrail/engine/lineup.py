"""How the rows of a task list take turns, and what they share."""

import contextlib
from itertools import islice

from handrail.domain import events as e
from handrail.domain.errors import JournalError, NotAllowed
from handrail.domain.session import Session
from handrail.engine.recorder import Recorder


class Lineup:
    def __init__(self) -> None:
        self._lists: dict[str, dict[str, Recorder]] = {}  # the open rows, in order

    def _rows(self, session: Session) -> dict[str, Recorder]:
        return self._lists.get(session.spec.row.task_list.id, {}) if session.spec.row else {}

    def join(self, recorder: Recorder) -> None:
        if row := recorder.session.spec.row:
            self._lists.setdefault(row.task_list.id, {})[recorder.session.id] = recorder

    def leave(self, session: Session) -> None:
        if row := session.spec.row:
            rows = self._rows(session)
            del rows[session.id]
            for recorder in islice(rows.values(), row.task_list.at_once):
                recorder.on_change()
            if not rows:
                del self._lists[row.task_list.id]

    def has_turn(self, session: Session) -> bool:
        row = session.spec.row
        return row is None or session.id in islice(self._rows(session), row.task_list.at_once)

    def heir(self, session: Session) -> str | None:
        """The row that takes over an ended session's computer, if one does."""
        others = [recorder for recorder in self._rows(session).values() if recorder.session.id != session.id]
        # A crash may have come between the heir's record and this session's.
        for other in others:
            if other.session.inherited_from == session.id:
                return other.session.id
        row = session.spec.row
        if not (row and row.task_list.share_computer and session.lease):
            return None
        if session.outcome not in ("succeeded", "failed"):
            return None
        for other in others:
            waits = other.session.lease_state == "none" and not self.has_turn(other.session)
            if waits and not other.session.outcome:
                other.record(e.Inherited(session.id, session.lease_key, session.lease))
                return other.session.id
        return None

    def share(self, session: Session, event: e.Event) -> None:
        """A grant to look covers the whole list, and so does revoking it. Each row's record has both."""
        for other in self._rows(session).values():
            held = {grant.id for grant in other.session.grants}
            made = isinstance(event, e.GrantMade) and event.grant.whole_list and event.grant.id not in held
            if made or (isinstance(event, e.GrantRevoked) and event.grant in held):
                # A row that cannot journal this halts, so a revoked grant passes nothing there.
                with contextlib.suppress(NotAllowed, JournalError):
                    other.record(event)
