import asyncio

import pytest
from PySide6.QtCore import QEvent

from handrail.cli.window.admin import Administration
from handrail.cli.wiring.accounts import Accounts
from tests.servers.graph import GraphServer
from tests.support.forms import Hands
from tests.support.settings import settings_store


@pytest.fixture
def admin_with(home, monkeypatch):
    def make(**settings):
        return Administration(Accounts(settings_store(home, monkeypatch, **settings)), asyncio.ensure_future)

    return make


@pytest.fixture
def graph():
    with GraphServer() as server:
        yield server
    assert server.violations == []


@pytest.fixture
async def show(qapp):
    shown = []

    def show_widget(widget):
        shown.append(widget)
        widget.show()
        return Hands(widget)

    yield show_widget
    for widget in shown:
        widget.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    await asyncio.sleep(0)
