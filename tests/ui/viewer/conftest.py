import pytest

from tests.servers.viewer_sdk import ViewerSdk
from tests.ui.viewer.watching import WatchedDesk, Watcher, let_pass, screen_png


@pytest.fixture
def desk():
    return WatchedDesk()


@pytest.fixture
def sdk(desk):
    with ViewerSdk(screen_png()) as server:
        desk.access = server.access
        yield server


@pytest.fixture
async def watcher(qtbot, desk):
    made = Watcher(desk)
    qtbot.addWidget(made.window)
    yield made
    made.live.shut_down()
    await let_pass(0)
