"""Removing a session's frames and free text for good, while its chain stays."""

import sqlalchemy as sa

from handrail.journal.journal import Journal
from handrail.journal.layout import FILE_NAME
from handrail.journal.schema import sessions, tidied

# Up to this size the database is rewritten in a moment, so running sessions can wait for it.
_QUICKLY_REWRITTEN = 16 * 2**20

UNTIDIED = (
    sa.select(sessions.c.id, sessions.c.seq)
    .outerjoin(tidied, tidied.c.session == sessions.c.id)
    .where(tidied.c.seq.is_distinct_from(sessions.c.seq))
)


def erase(journal: Journal, session: str, at: float, by: str) -> None:
    remove_content(journal, session, at, by)
    finish_erasures(journal)


def remove_content(journal: Journal, session: str, at: float, by: str) -> None:
    with journal.rebuilding:
        journal.erase_texts(session, at, by)
    journal.frames.store.erase(session)


def quickly_rewritten(journal: Journal) -> bool:
    return journal.shared or (journal.home / FILE_NAME).stat().st_size < _QUICKLY_REWRITTEN


def finish_erasures(journal: Journal) -> None:
    """Whatever a crash or a busy database keeps this from doing is done at a later call."""
    with journal.database.reading() as connection:
        pending = connection.execute(UNTIDIED.where(sessions.c.erased)).all()
    for session, _ in pending:
        journal.frames.store.erase(session)
    if pending and scrub(journal):
        for session, seq in pending:
            mark_tidied(journal, session, seq)


def mark_tidied(journal: Journal, session: str, seq: int) -> None:
    size = journal.frames.store.size(session)
    with journal.database.writing() as connection:
        connection.execute(tidied.delete().where(tidied.c.session == session))
        connection.execute(tidied.insert(), {"session": session, "seq": seq, "size": size})


def scrub(journal: Journal) -> bool:
    """SQLite zeroes what is deleted, but not the copies that it left when it moved rows between pages.

    Only rewriting the file removes those. That holds up every writer, so it waits until none is about.
    """
    if journal.shared:
        return True
    with journal.rebuilding, journal.database.reading() as connection:
        busy = connection.scalar(sa.select(sessions.c.id).where(sessions.c.closed_at.is_(None)).limit(1))
        rewrite = not busy or quickly_rewritten(journal)
        if rewrite:
            connection.exec_driver_sql("COMMIT")
            connection.exec_driver_sql("VACUUM")
    journal.database.purge()
    return rewrite
