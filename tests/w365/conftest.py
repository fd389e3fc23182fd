import contextlib

import pytest
import stamina

from tests.servers.gateway import GatewayServer
from tests.servers.w365 import W365Server


@pytest.fixture(autouse=True)
def no_back_off():
    """Each caller still makes its own number of attempts."""
    with stamina.set_testing(True, attempts=100, cap=True):
        yield


@pytest.fixture
async def serve():
    """Starts a server, which at the end must have seen no breach of the protocol."""
    started = []
    with contextlib.ExitStack() as stack:

        def start(server):
            started.append(stack.enter_context(server))
            return server

        yield start
    assert [rule for server in started for rule in server.violations] == []


@pytest.fixture
async def closing(serve):
    async with contextlib.AsyncExitStack() as stack:

        def keep(closable):
            stack.push_async_callback(closable.close)
            return closable

        yield keep


@pytest.fixture
def direct(serve):
    return serve(W365Server())


@pytest.fixture(params=[W365Server, GatewayServer], ids=["direct", "gateway"])
def server(request, serve):
    return serve(request.param())


@pytest.fixture
def ready(closing):
    """Checks a computer out of a server."""

    async def check_out(server, **settings):
        computer = closing(server.computer(**settings))
        await computer.check_out("key", lambda _: None)
        return computer

    return check_out


@pytest.fixture
async def computer(server, ready):
    return await ready(server)
