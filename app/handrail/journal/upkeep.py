"""Background work on closed sessions, and the space that the record takes."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import sqlalchemy as sa

from handrail.domain.archive import Storage
from handrail.domain.errors import HandrailError, JournalError
from handrail.domain.events import Redacted
from handrail.journal.checking import frames_in
from handrail.journal.erasure import UNTIDIED, finish_erasures, mark_tidied, scrub
from handrail.journal.journal import Journal
from handrail.journal.layout import FILE_NAME
from handrail.journal.schema import sessions, tidied

log = logging.getLogger(__name__)

DAY = 86_400
_FIRST_WAIT = 60
_INTERVAL = 600
_REST = 4  # times as long as each piece of work took


def expire(journal: Journal, retention_days: int, now: float) -> Iterator[None]:
    """Whole days expire together, so that the database is rewritten once a day at most."""
    if retention_days:
        old = sessions.c.closed_at < (now // DAY - retention_days) * DAY
        with journal.database.reading() as connection:
            expired = connection.scalars(sa.select(sessions.c.id).where(old, ~sessions.c.erased)).all()
        for session in expired:
            journal.erase_texts(session, now, by="")
            journal.frames.store.erase(session)
            yield
    finish_erasures(journal)


def compact(journal: Journal) -> Iterator[None]:
    closed = UNTIDIED.where(sessions.c.closed_at.is_not(None), ~sessions.c.erased)
    with journal.database.reading() as connection:
        pending = connection.execute(closed.order_by(sessions.c.closed_at)).all()
    masked = []
    for session, seq in pending:
        # One damaged session must not keep the others large.
        with suppress(JournalError):
            happened = [record.event for record in journal.records(session)]
            hashes = (frame for event in happened for frame in frames_in(event))
            yield from journal.frames.compact(session, dict.fromkeys(hashes))
            if any(isinstance(event, Redacted) for event in happened):
                masked.append((session, seq))
            else:
                mark_tidied(journal, session, seq)
        yield
    if masked and scrub(journal):
        for session, seq in masked:
            mark_tidied(journal, session, seq)


class Upkeep:
    """A thread that applies retention and compacts frames, using a fifth of a core at most."""

    def __init__(self, journal: Journal, retention_days: Callable[[], int]) -> None:
        self._journal = journal
        self._retention_days = retention_days
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        wait = _FIRST_WAIT
        while not self._stopping.wait(wait):
            wait = _INTERVAL
            self._pace(lambda: expire(self._journal, self._retention_days(), time.time()))
            self._pace(lambda: compact(self._journal))

    def _pace(self, work: Callable[[], Iterator[None]]) -> None:
        began = time.monotonic()
        try:
            for _ in () if self._stopping.is_set() else work():
                if self._stopping.wait((time.monotonic() - began) * _REST):
                    return
                began = time.monotonic()
        except HandrailError as error:
            log.warning("Old sessions will be tidied later. %s", error)


def storage(journal: Journal, retention_days: int, now: float) -> Storage:
    in_database = 0 if journal.shared else (journal.home / FILE_NAME).stat().st_size
    s, recent = sessions.c, sessions.c.started_at > now - 7 * DAY
    measured = sessions.outerjoin(tidied, (tidied.c.session == s.id) & (tidied.c.seq == s.seq))
    sums = [sa.func.sum(column) for column in (s.seq, tidied.c.size)]
    totals = sa.select(sa.func.min(s.started_at), *sums, *(each.filter(recent) for each in sums))
    with journal.database.reading() as connection:
        first, *summed = connection.execute(totals.select_from(measured)).one()
        unmeasured = connection.execute(UNTIDIED.with_only_columns(s.id, recent)).all()
    events, in_frames, recent_events, recent_frames = (int(each or 0) for each in summed)
    for session, is_recent in unmeasured:
        size = journal.frames.store.size(session)
        in_frames += size
        recent_frames += size * is_recent
    used = in_database + in_frames
    last_week = recent_frames + in_database * recent_events / max(events, 1)
    room = journal.room()
    if room is None:
        return Storage(used, None, None, retention_days, full=False)
    days_in_use = (now - (first or now)) / DAY
    daily = last_week / min(max(days_in_use, 1), 7)
    levels_off = retention_days and daily * (retention_days + 1) < used + room
    days_left = max(room, 0) / daily if daily and not levels_off else None
    return Storage(used, shutil.disk_usage(journal.home).free, days_left, retention_days, full=room < 0)
