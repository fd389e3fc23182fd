import contextlib
import re
from types import SimpleNamespace

import pytest
import typer
from aiohttp import web
from typer.testing import CliRunner

from handrail.cli.commands.doctor import doctor
from tests.servers.entra import jwt
from tests.servers.gateway import GatewayServer
from tests.servers.graph import GraphServer
from tests.servers.responses import ResponsesServer
from tests.servers.w365 import Loopback, W365Server
from tests.support.settings import settings_store


class ScriptServer(Loopback):
    def routes(self):
        async def script(_):
            return web.Response(text="class ScreenShareViewer {}", content_type="text/javascript")

        return [web.get("/screenshare-embed.js", script)]


def examine():
    app = typer.Typer()
    app.command()(doctor)
    result = CliRunner().invoke(app, catch_exceptions=False)
    lines = re.findall(r"^(ok|warning|failed|skipped) +(.{14}) (.*)$", result.stdout, re.MULTILINE)
    links = {link.strip(): f"{outcome}: {text}" for outcome, link, text in lines}
    assert result.exit_code == any(outcome == "failed" for outcome, *_ in lines)
    return links


@pytest.fixture
def world(home, monkeypatch):
    """Everything set up, on loopback."""
    monkeypatch.setattr("handrail.ui.viewer.codecs.probe_codecs", lambda: ["H264"])
    with contextlib.ExitStack() as stack:
        kinds = (W365Server, GraphServer, ResponsesServer, ScriptServer)
        w365, graph, model, script = (stack.enter_context(kind()) for kind in kinds)
        pool = graph.add("Invoices", id=w365.pool, address=w365.url)
        variables = w365.environment() | graph.environment() | {"HANDRAIL_W365_SDK_URL": script.url}
        settings_store(home, monkeypatch, **variables, OPENAI_API_KEY=model.key, OPENAI_BASE_URL=model.url)
        yield SimpleNamespace(w365=w365, graph=graph, model=model, script=script, pool=pool)
    assert w365.checkouts == w365.violations == graph.writes == []


def test_what_is_not_set_up_is_skipped(home, monkeypatch):
    settings_store(home, monkeypatch)
    links = examine()
    assert links["Windows 365"].startswith("skipped") and links["Model"].startswith("skipped")
    assert "VP8" in links["Video"]
    assert not any(text.startswith("failed") for text in links.values())


def test_a_sound_set_up_passes_and_no_secret_is_printed(world):
    links = examine()
    assert [link for link, text in links.items() if not text.startswith("ok")] == ["Rules"]
    assert "1 in use, 3 free" in links["Pool"] and len(world.model.requests) == 1
    assert not any(secret in str(links) for secret in (world.w365.token, world.graph.token, world.model.key))


@pytest.mark.parametrize(
    ("name", "value", "link", "says"),
    [
        ("HANDRAIL_W365_TOKEN", jwt(exp=1), "Sign-in", "failed.*expired"),
        ("HANDRAIL_W365_TOKEN", "wrong", "Windows 365", "failed.*did not accept the token"),
        ("HANDRAIL_W365_POOL", "absent", "Pool", "failed.*no pool with the id absent"),
        ("HANDRAIL_GRAPH_TOKEN", "wrong", "Pool", "skipped.*validation failure"),
        ("OPENAI_API_KEY", "wrong", "Model", "failed.*key"),
        ("HANDRAIL_GRAPH_URL", "graph", "Settings", "failed.*HANDRAIL_GRAPH_URL"),
    ],
    ids=["expired", "token", "pool", "graph", "key", "address"],
)
def test_the_broken_link_is_the_one_named(world, monkeypatch, name, value, link, says):
    monkeypatch.setenv(name, value)
    links = examine()
    assert re.match(says, links.pop(link))
    assert not any(text.startswith("failed") for text in links.values())


def test_lesser_troubles_are_warnings(world, monkeypatch):
    world.pool["poolUrl"] = "https://northeurope.sessions.example/sessions"
    monkeypatch.setenv("HANDRAIL_W365_SDK_URL", f"{world.script.url}/absent")
    monkeypatch.setattr("handrail.ui.viewer.codecs.probe_codecs", lambda: ["VP8"])
    links = examine()
    assert re.match("warning.*northeurope", links["Pool"])
    assert re.match("warning.*answers 404", links["Viewer script"])
    assert re.match("warning.*Open in own window", links["Video"])


def test_broken_rules_and_missing_libraries_fail(world, home, monkeypatch):
    monkeypatch.setattr("handrail.ui.system_libraries.missing_library_advice", lambda: "Install libnss3.")
    home.mkdir()
    (home / "rules.toml").write_text("[[rule")
    links = examine()
    assert links["Libraries"] == "failed: Install libnss3." and links["Rules"].startswith("failed")


@pytest.mark.parametrize(("trusted", "says"), [(True, "ok"), (False, "failed.*Tools.ListInvoke.All")])
def test_the_gateway_is_tried_without_starting_a_session(world, home, monkeypatch, trusted, says):
    with GatewayServer() as gateway:
        gateway.trusted = trusted
        settings_store(
            home, monkeypatch, own='w365.transport = "gateway"', HANDRAIL_W365_URL=gateway.tenant().url
        )
        assert re.match(says, examine()["Windows 365"])
    assert gateway.checkouts == gateway.violations == []
