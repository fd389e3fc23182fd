from functools import partial

import pytest

from tests.support.settings import settings_store


@pytest.fixture
def given_settings(home, monkeypatch):
    return partial(settings_store, home, monkeypatch)
