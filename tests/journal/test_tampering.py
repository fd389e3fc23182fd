import shutil
import sqlite3
from contextlib import closing

import keyring
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.journal import erasure, upkeep
from handrail.journal.checking import Broken
from handrail.journal.journal import Journal
from handrail.journal.verify import verify_journal
from tests.support.bundles import handrail
from tests.support.record import NOON, Script, eventful, screen

TABLES = ("events", "ledger", "sessions", "decisions", "words")


@pytest.fixture
def sql(journal, home):
    with closing(sqlite3.connect(home / "journal.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous=OFF")
        yield connection


@pytest.fixture
def mixed(journal):
    """Small, with a closed, an erased and a running session."""
    closed = Script(journal).step(says="paying hunter2", check="Careful")
    closed.redact("hunter2")
    closed.end()
    erasure.erase(journal, Script(journal).step(deny="No").end(), NOON + 99, "privacy.officer")
    Script(journal).step()
    assert verify_journal(journal) == 3


def assert_caught(journal, sql, table, rowid, statement, *values):
    """Then the row is put back."""
    old = sql.execute(f"SELECT * FROM {table} WHERE rowid = ?", (rowid,)).fetchone()
    names = ", ".join(column[1] for column in sql.execute(f"PRAGMA table_info({table})"))
    try:
        sql.execute(f"{statement} WHERE rowid = {rowid}", values)
    except sqlite3.IntegrityError:
        return
    with pytest.raises(Broken):
        verify_journal(journal)
        pytest.fail(f"Not caught: {statement} {values} in {old}")
    sql.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))
    if "seq" in names and table == "ledger":  # its seq is its rowid
        sql.execute("DELETE FROM ledger WHERE hash = ? OR body = ?", (old[3], old[2]))
    sql.execute(f"INSERT INTO {table} (rowid, {names}) VALUES (?{', ?' * len(old)})", (rowid, *old))


def cells(sql):
    for table in TABLES:
        rows = sql.execute(f"SELECT rowid AS place, * FROM {table}")
        names = [column[0] for column in rows.description][1:]
        for rowid, *values in rows.fetchall():
            yield from ((table, rowid, name, value) for name, value in zip(names, values, strict=True))


def test_changing_any_cell_or_dropping_any_row_is_caught(journal, mixed, sql):
    every = list(cells(sql))
    for table, rowid, name, value in every:
        if isinstance(value, str):
            new = value + "0"
        else:
            new = (
                1 - value if name in ("practice", "erased", "by_person", "high_risk") else (value or 0) + 100
            )
        assert_caught(journal, sql, table, rowid, f"UPDATE {table} SET {name} = ?", new)
    for table, rowid in {cell[:2] for cell in every}:
        assert_caught(journal, sql, table, rowid, f"DELETE FROM {table}")
    assert len(every) > 250 and verify_journal(journal) == 3


def test_changing_any_character_is_caught(journal, mixed, sql):
    texts = [cell for cell in cells(sql) if cell[3] and isinstance(cell[3], str)]

    @given(st.sampled_from(texts), st.integers(0, 10**6), st.characters(codec="utf-8"))
    def caught(cell, at, character):
        table, rowid, name, value = cell
        at %= len(value)
        if value[at] != character:
            new = value[:at] + character + value[at + 1 :]
            assert_caught(journal, sql, table, rowid, f"UPDATE {table} SET {name} = ?", new)

    caught()
    assert verify_journal(journal) == 3


@pytest.mark.parametrize("compacted", [False, True])
def test_a_missing_swapped_or_damaged_frame_or_attachment_is_caught(journal, home, compacted):
    session = eventful(journal)
    if compacted:
        list(upkeep.compact(journal))
    paths = sorted((home / "frames" / session).iterdir())
    for path, other in zip(paths, paths[1:] + paths[:1], strict=True):
        old = path.read_bytes()
        for new in (None, b"", old[: len(old) // 2], other.read_bytes(), screen("other").png):
            path.unlink() if new is None else path.write_bytes(new)
            with pytest.raises(Broken, match=r"screenshot|attachment"):
                verify_journal(journal)
        path.write_bytes(old)
    assert verify_journal(journal) == 1


def delete_session(sql, session, tables=("events", "decisions", "words")):
    for table in tables:
        sql.execute(f"DELETE FROM {table} WHERE session = ?", (session,))
    sql.execute("DELETE FROM sessions WHERE id = ?", (session,))


def test_a_deleted_session_is_named(journal, sql):
    session = Script(journal).end()
    delete_session(sql, session)
    assert handrail("verify") == (1, f"The journal is NOT intact. Session {session} was deleted.\n")


def test_cutting_the_latest_session_out_of_the_ledger_too_is_caught(journal, sql, home):
    Script(journal).end()
    latest = Script(journal).end()
    head = handrail("verify")[1].split()[-1]
    delete_session(sql, latest, ("events", "decisions", "words", "ledger"))
    Script(journal).end()  # later work must not paper over it
    assert "cut off at entry 3" in handrail("verify")[1]
    (home / "heads.txt").unlink()
    assert "would not show" in handrail("verify")[1]
    assert handrail("verify", "--head", head)[0] == 1


def test_cutting_off_a_running_session_with_its_index_is_caught(journal, sql):
    script = Script(journal)
    head = sql.execute("SELECT hash FROM events WHERE seq = 3").fetchone()[0]
    sql.execute("DELETE FROM events WHERE seq = 4")
    sql.execute("UPDATE sessions SET seq = 3, head = ?, status = 'starting'", (head,))
    assert f"Session {script.id}: its signature does not fit" in handrail("verify")[1]


def test_a_journal_rewritten_with_another_key_has_an_unknown_signer(journal, home, tmp_path):
    key = journal.signer.load()
    journal.close()
    keyring.get_keyring().secrets.clear()
    with closing(Journal(tmp_path / "other")) as other:
        Script(other).end()
    shutil.copy(tmp_path / "other" / "journal.db", home)
    assert "unknown signer" in handrail("verify")[1]
    shutil.copy(tmp_path / "other" / "signers.txt", home)
    assert handrail("verify")[0] == 0
    assert "unknown signer" in handrail("verify", "--key", key)[1]


def test_a_deleted_journal_is_not_an_empty_one(journal, home):
    Script(journal).end()
    journal.close()
    (home / "journal.db").unlink()
    assert handrail("verify")[0] == 1
