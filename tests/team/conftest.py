import pytest

from tests.servers.responses import ResponsesServer, click, computer
from tests.servers.w365 import W365Server
from tests.support.postgres import TeamDatabaseUrls, cluster
from tests.support.rig import environment

pytest.importorskip("procrastinate", reason="The team extra is not installed.")


@pytest.fixture
def urls():
    return TeamDatabaseUrls(cluster())


@pytest.fixture
def model():
    with ResponsesServer(lambda request: computer(click(10, 20)) if request.fresh else "Done.") as server:
        yield server
    assert not server.rejected


@pytest.fixture
def cloud(monkeypatch):
    with W365Server() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)  # a reviewer's own way to the Cloud PCs
        yield server
    assert not server.violations


@pytest.fixture
async def team(urls, tmp_path, model, cloud):
    from tests.support.team import Team

    async with Team(urls, tmp_path, environment(model, cloud)) as made:
        yield made
