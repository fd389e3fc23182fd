from contextlib import closing

import pytest

from handrail.journal.journal import Journal


@pytest.fixture
def journal(home):
    with closing(Journal(home)) as opened:
        yield opened
