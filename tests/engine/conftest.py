import pytest

from tests.servers.responses import ResponsesServer
from tests.servers.w365 import W365Server
from tests.support.rig import rig


@pytest.fixture
def model():
    with ResponsesServer() as server:
        yield server
    assert not server.rejected


@pytest.fixture
def cloud():
    with W365Server() as server:
        yield server
    assert not server.violations


@pytest.fixture
async def reviewer(home, monkeypatch, model, cloud):
    async with rig(home, monkeypatch, model, cloud) as reviewer:
        yield reviewer
    assert not cloud.held
