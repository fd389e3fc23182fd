import pytest

from handrail.review import settling
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.postgres import emptied, on_both_databases
from tests.support.rig import rig


def pytest_generate_tests(metafunc):
    on_both_databases(metafunc, sqlite_only=["test_stopping_erases_a_secret", "test_a_bad_action"])


@pytest.fixture
def journal_kept(database, monkeypatch):
    """On PostgreSQL the engine has a worker's rights and no more."""
    if database == "postgresql":
        _, url = emptied()
        from handrail.team.journal import TeamJournal

        monkeypatch.setattr("handrail.cli.wiring.engine.Journal", lambda home: TeamJournal(home, url))


@pytest.fixture
def model():
    with ResponsesServer() as server:
        yield server
    assert not server.rejected


@pytest.fixture
def cloud(journal_kept, monkeypatch):
    """Its screen has changed by the time that input is answered, so there is no reaction to wait for."""
    monkeypatch.setattr(settling, "REACTION_SECONDS", 0)
    monkeypatch.setattr(settling, "QUIET_SECONDS", 0)
    with W365Server() as server:
        yield server
    assert not server.violations


@pytest.fixture
async def reviewer(home, monkeypatch, model, cloud):
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        yield reviewer
    assert not cloud.held
