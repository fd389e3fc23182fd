"""A killed process loses nothing either way, so only the setting shows that a power cut would not."""

from contextlib import closing

from handrail.journal.database import Database

FULL = 2


def test_a_write_waits_for_the_disk(tmp_path):
    with closing(Database(tmp_path / "journal.db")) as database, database.writing() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == FULL
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar()
