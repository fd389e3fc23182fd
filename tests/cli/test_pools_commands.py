import json

import pytest
from typer.testing import CliRunner

from handrail.cli.commands.pools import app
from handrail.domain.errors import HandrailError
from tests.servers.graph import PLAN, GraphServer
from tests.support.settings import settings_store

USER = "44444444-0000-4000-8000-44444444444a"


@pytest.fixture
def graph(home, monkeypatch):
    with GraphServer() as server:
        settings_store(home, monkeypatch, **server.environment())
        yield server
    assert server.violations == []


def pools(*arguments, typed=None):
    result = CliRunner().invoke(app, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def test_a_pools_whole_life(graph):
    assert "no pools" in pools("list")
    where = ("--geography", "usWest", "--region", "westus2", "--region", "westus3")
    made = pools("create", "Invoices", "--billing-plan", PLAN, *where, "--max", "4", "--sso", "--json")
    pools("update", "invoices", "--name", "Claims", "--locale", "de-DE", "--no-sso")
    assert "2 to 4 Cloud PCs" in pools("scale", made["id"], "--min", "2")
    pools("assign", "Claims", USER)
    shown = pools("show", "Claims", "--json")
    assert [each["principal"] for each in shown.pop("assignments")] == [USER]
    assert shown == made | {"name": "Claims", "locale": "de-DE", "single_sign_on": False, "minimum": 2}
    assert shown["regions"] == ["westus2", "westus3"]
    pools("unassign", "Claims", USER.upper())
    assert "Nobody" in pools("show", "Claims")
    assert "Deleted “Claims”" in pools("delete", "Claims", typed="Claims\n")
    assert pools("list", "--json") == []


def test_the_list_shows_use_and_keeps_names_as_text(graph):
    graph.add("Two\nlines\x1b[2J", in_use=2, free=5)
    _, line = pools("list").splitlines()
    assert "2 in use, 5 free" in line and "⟨U+001B⟩" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("delete", "Invoices", "--confirm", "yes"), "nothing was deleted"),
        (("delete", "Invoice", "--confirm", "Invoice"), "No pool has the name"),
        (("scale", "Invoices"), "Nothing was given"),
        (("scale", "Invoices", "--min", "5"), "not below the minimum"),
        (("assign", "Invoices", "agent@contoso.example"), "object id"),
        (("unassign", "Invoices", USER), "is not assigned"),
    ],
)
def test_mistakes_change_nothing(graph, arguments, cause):
    graph.add("Invoices")
    with pytest.raises(HandrailError, match=cause):
        pools(*arguments)
    assert graph.writes == []


def test_the_session_token_is_not_offered_to_graph(graph, monkeypatch):
    monkeypatch.delenv("HANDRAIL_GRAPH_TOKEN")
    monkeypatch.setenv("HANDRAIL_W365_TOKEN", "for sessions")
    with pytest.raises(HandrailError, match="Pools need a sign-in"):
        pools("list")
    assert graph.requests == []
