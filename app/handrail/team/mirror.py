"""A window's copy of the team's sessions, folded from the journal. It blocks, so use it on a thread."""

import time
import uuid
from functools import reduce

from msgspec.structs import replace

from handrail.domain.desk import Snapshot
from handrail.domain.errors import HandrailError, Unreachable
from handrail.domain.fold import apply, fold
from handrail.domain.session import Session
from handrail.domain.team import Shift, seen_by
from handrail.engine import outlines
from handrail.team.journal import TeamJournal
from handrail.team.notices import Pace

_ALIVE = "last_heartbeat > now() - :stalled * interval '1 second'"
_SESSIONS = f"""
    SELECT s.id, s.seq, activity, gives_back_at, EXISTS (
        SELECT FROM procrastinate_jobs j JOIN procrastinate_workers w ON w.id = worker_id
        WHERE lock = lineup AND j.status = 'doing' AND {_ALIVE}
    ) AS attended
    FROM sessions s JOIN placements ON session = s.id
    WHERE closed_at IS NULL OR s.id = ANY(:known) OR closed_at > :since ORDER BY number"""
_SEATS = f"""
    SELECT person, claim, true AS seat FROM seats WHERE until > now()
    UNION ALL SELECT '', '', false FROM procrastinate_workers WHERE {_ALIVE}"""
_CLOCKS_DIFFER = 60  # seconds; sessions are dated by their worker's
NO_WORKER = "No worker is running, so no session can go on. They resume when one starts."


class Mirror:
    def __init__(self, journal: TeamJournal, pace: Pace) -> None:
        self._journal, self._pace = journal, pace
        self._seat = uuid.uuid4().hex
        self._open: dict[str, Session] = {}
        self._finished: set[str] = set()
        self._claim = ""
        self._looked_at = time.time()
        self._seated_at = -pace.seat

    @property
    def seated(self) -> bool:
        """Whether the workers still count this window as present. It errs on the early side."""
        return 0 <= time.time() - self._seated_at < self._pace.seat * 0.6

    def recently_closed(self) -> list[Snapshot]:
        closed = outlines.recently_closed(self._journal)
        self._finished |= {session.id for session in closed}
        return list(map(Snapshot, closed))

    def look(self, claim: str) -> tuple[list[Snapshot], Shift]:
        """Every open session, and those that have closed since the last look."""
        run, me, began = self._journal.database.run, self._journal.login, time.time()
        if claim != self._claim or not 0 <= began - self._seated_at < self._pace.tick:
            self._attend(claim, self._pace.seat)
            self._claim, self._seated_at = claim, began
        stalled, since = self._pace.stalled, self._looked_at - _CLOCKS_DIFFER
        rows = run(_SESSIONS, known=list(self._open), since=since, stalled=stalled)
        seats = run(_SEATS, stalled=stalled)
        present = {row.person for row in seats if row.seat} - {me}
        claims = {row.claim: row.person for row in seats if row.person != me}
        snapshots, states = [], {}
        for row in rows:
            if row.id not in self._finished:
                states[row.id] = session = self._caught_up(row.id, row.seq)
                shown = seen_by(session, me, claims.get(row.id, ""), present)
                if shown.need and "reviewer" not in self._journal.roles:
                    shown = replace(shown, left_to_others=shown.left_to_others or "Waiting for a reviewer")
                activity = row.activity if row.attended else "Waiting for a worker…"
                snapshots.append(
                    Snapshot(shown) if shown.closed else Snapshot(shown, activity, "", row.gives_back_at)
                )
        self._open = {key: session for key, session in states.items() if not session.closed}
        self._finished |= states.keys() - self._open.keys()
        self._looked_at = began
        working = any(not row.seat for row in seats)
        return snapshots, Shift("" if working else NO_WORKER, tuple(sorted(present)))

    def leave(self) -> None:
        self._attend("", 0)

    def _attend(self, claim: str, seconds: float) -> None:
        if "reviewer" in self._journal.roles:
            call = "SELECT attend(:seat, :claim, :seconds)"
            self._journal.database.run(call, seat=self._seat, claim=claim, seconds=seconds)

    def _caught_up(self, key: str, seq: int) -> Session:
        known = self._open.get(key)
        if known and known.seq == seq:
            return known
        try:
            if known and known.seq < seq:
                return reduce(apply, self._journal.records(key, known.seq), known)
            return fold(key, self._journal.records(key))
        except Unreachable:
            raise
        except HandrailError as error:
            summary = next(summary for summary in self._journal.summaries() if summary.id == key)
            return replace(outlines.damaged(summary, f"It cannot be read. {error}"), seq=seq)
