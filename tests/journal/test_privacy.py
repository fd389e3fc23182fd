import asyncio
import random
import sqlite3
import sys
import threading
from contextlib import closing

import keyring
import keyring.backends.fail
import pytest

from handrail.cli.window.archive import JournalArchive
from handrail.domain.archive import ERASED, Query
from handrail.domain.errors import JournalError
from handrail.domain.fold import fold
from handrail.domain.timeline import Timeline
from handrail.journal import erasure, search, signing, upkeep
from handrail.journal.journal import Journal
from handrail.journal.schema import words
from handrail.journal.verify import verify_journal
from tests.support.bundles import handrail
from tests.support.record import NOON, Script, eventful

DAY = 86_400
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")


def on_disk(home):
    return b"".join(path.read_bytes().lower() for path in home.rglob("*") if path.is_file())


def test_erasure_leaves_no_text_or_frame_and_the_session_still_reads(journal, home):
    session, kept = eventful(journal, "Zanzibar"), eventful(journal, "Quito")
    journal.agent_store(session).save_checkpoint("late", "Zanzibar")
    assert b"zanzibar" in on_disk(home)
    assert handrail("erase", session)[0] == 1  # nobody confirmed
    assert handrail("erase", session, "--yes")[0] == 0
    assert (b"zanzibar" in on_disk(home), b"quito" in on_disk(home)) == (False, True)
    assert [path.name for path in (home / "frames").iterdir()] == [kept]
    assert verify_journal(journal) == 2
    records, timeline = journal.records(session), Timeline()
    assert (fold(session, records).spec.task, fold(session, records).outcome) == (ERASED, "succeeded")
    lines = [entry.text for record in records for entry in timeline.add(record)]
    assert {"Edited and approved by reviewer", f"Approved by grant: {ERASED}"} <= set(lines)
    assert lines[-1].startswith("Content erased by ")
    assert search.search(journal, Query("zanzibar")).total == 0
    assert ERASED in handrail("sessions")[1]
    with pytest.raises(JournalError, match="erased"):
        journal.frames.get(session, fold(session, records).proposal.frame.hash)


def test_no_copy_stays_in_pages_that_rows_were_moved_out_of(journal, home):
    """Deleting interleaved rows makes SQLite move their neighbours, and it does not zero the old places."""
    chance, sessions = random.Random(2), [Script(journal, id=f"s{number:02}").end() for number in range(30)]
    rows = [
        {"session": session, "seq": seq, "text": f"marker-{session} " * chance.randrange(1, 60)}
        for seq, session in enumerate(chance.choices(sessions, k=3_000), 1)
    ]
    with journal.database.writing() as connection:
        connection.execute(words.insert(), rows)
    for session in sessions:
        erasure.erase(journal, session, NOON + DAY, "reviewer")
        assert on_disk(home).count(f"marker-{session}".encode()) == 0


def test_a_running_session_cannot_be_erased(journal):
    script = Script(journal).step()
    assert "only after it has ended" in handrail("erase", script.id, "--yes")[1]
    assert verify_journal(journal) == 1


def test_an_erasure_that_a_crash_cut_short_shows_and_is_finished_later(journal, home):
    journal.erase_texts(eventful(journal, "Zanzibar"), NOON + DAY, "reviewer")
    assert "screenshots of it remain" in handrail("verify")[1]
    list(upkeep.expire(journal, 0, NOON + DAY))
    assert (verify_journal(journal), b"zanzibar" in on_disk(home)) == (1, False)


def test_a_masked_secret_leaves_the_index_too(journal, home):
    script = Script(journal, "Sign in with Hunter2-secret").step(says="I typed Hunter2-secret")
    script.redact("Hunter2-secret")
    assert b"hunter2" not in on_disk(home)
    assert (search.search(journal, Query("typed")).total, verify_journal(journal)) == (1, 1)


def leave_a_stray_copy(home, text):
    with closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as database:
        database.execute("PRAGMA secure_delete=OFF")
        database.execute("CREATE TABLE moved AS SELECT ?", [f"{text} " * 9_000])
        database.execute("DROP TABLE moved")


@pytest.mark.parametrize("large", [False, True])
def test_no_copy_of_a_masked_secret_outlasts_upkeep(journal, home, monkeypatch, large):
    script, running = Script(journal).step(says="I typed hunter2"), Script(journal)
    script.redact("hunter2")
    script.end()
    leave_a_stray_copy(home, "hunter2")
    if large:  # the rewrite would hold the running session up, so it waits
        monkeypatch.setattr(erasure, "_QUICKLY_REWRITTEN", 0)
        list(upkeep.compact(journal))
        assert b"hunter2" in on_disk(home)
        running.end()
    list(upkeep.compact(journal))
    assert (b"hunter2" in on_disk(home), verify_journal(journal)) == (False, 2)


async def test_no_copy_stays_though_the_window_does_not_wait_for_a_long_rewrite(journal, home, monkeypatch):
    session, go_on, done = eventful(journal, "Zanzibar"), threading.Event(), threading.Event()
    leave_a_stray_copy(home, "quito")

    def slowly(journal, scrub=erasure.scrub):
        go_on.wait(30)
        rewritten = scrub(journal)
        done.set()
        return rewritten

    monkeypatch.setattr(erasure, "_QUICKLY_REWRITTEN", 0)
    monkeypatch.setattr(erasure, "scrub", slowly)
    await JournalArchive(journal, None, lambda: "reviewer").erase(session)
    assert (done.is_set(), search.search(journal, Query("zanzibar")).total) == (False, 0)
    go_on.set()
    assert await asyncio.to_thread(done.wait, 30)
    assert b"zanzibar" not in on_disk(home) and b"quito" not in on_disk(home)


def test_retention_erases_only_ended_sessions_past_it_and_nothing_by_default(journal):
    old = Script(journal, at=NOON - 31 * DAY).step().end()
    Script(journal, at=NOON - 30 * DAY).step().end()
    Script(journal, at=NOON - 99 * DAY).step()

    def erased_after(days):
        list(upkeep.expire(journal, days, NOON))
        return [found.id for found in search.search(journal, Query()).sessions if found.erased]

    assert (erased_after(0), erased_after(30), erased_after(30)) == ([], [old], [old])
    assert verify_journal(journal) == 3


@posix
def test_an_existing_home_folder_is_closed_to_others(home):
    home.mkdir(mode=0o755)
    Journal(home).close()
    assert (home.stat().st_mode & 0o777, (home / "journal.db").stat().st_mode & 0o777) == (0o700, 0o600)


def test_the_key_is_in_the_keyring_and_on_no_disk(journal, home):
    Script(journal).end()
    (private,) = keyring.get_keyring().secrets.values()
    assert private.encode() not in on_disk(home)
    assert handrail("key")[1].strip() == journal.signer.load()


@posix
def test_without_a_keyring_the_key_is_in_a_private_file(home):
    keyring.set_keyring(keyring.backends.fail.Keyring())
    assert handrail("key") == handrail("key")
    assert (home / "signing.key").stat().st_mode & 0o777 == 0o600


def test_a_keyring_that_never_answers_does_not_stop_sessions(home, monkeypatch):
    answer = threading.Event()
    monkeypatch.setattr(signing, "_KEYRING_SECONDS", 0.05)
    monkeypatch.setattr(keyring.get_keyring(), "get_password", lambda *_: answer.wait() and "late")
    with closing(Journal(home)) as journal:
        Script(journal).end()
        assert verify_journal(journal) == 1
    answer.set()
