from contextlib import closing

import pytest

from handrail.cli.wiring.journals import open_journal
from tests.support.postgres import emptied, on_both_databases

_ABOUT_FILES = [
    "test_every_single_change",
    "test_damage_to_the_zip",
    "test_tampering.py",
    "test_erasure_leaves",
    "test_no_copy",
    "test_days_left",
]


def pytest_generate_tests(metafunc):
    on_both_databases(metafunc, sqlite_only=_ABOUT_FILES)


@pytest.fixture
def journal(home, database, monkeypatch):
    if database == "postgresql":
        monkeypatch.setenv("HANDRAIL_DATABASE_URL", emptied()[0])
    with closing(open_journal(home)) as opened:
        yield opened
