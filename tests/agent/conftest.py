import pytest

from tests.agent.rig import Rig
from tests.servers.responses import ResponsesServer


@pytest.fixture
def model():
    with ResponsesServer() as server:
        yield server


@pytest.fixture
async def rig(model):
    """Makes a rig whose model plays the given replies. No test may send a request that is refused."""
    made = []

    def make(*replies, **options):
        model.script = list(replies)
        made.append(Rig(model, **options))
        return made[-1]

    yield make
    for each in made:
        await each.operator.close(ended=False)
    assert not model.rejected
