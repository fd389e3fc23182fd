"""A takeover through the real window and engine: the keys arrive, and are kept nowhere."""

from urllib.parse import unquote

from PySide6.QtWidgets import QWidget

from handrail.domain.screen import Size
from tests.local.pages import PageServer
from tests.servers.responses import ResponsesServer, click, computer
from tests.servers.w365 import W365Server
from tests.support.window import window
from tests.ui.viewer.watching import Hands

PASSWORD = "Okapi-7731 quartz"
SIGN_IN = """<body style="margin: 0"><h1 style="background: navy; height: 20vh; margin: 0"></h1>
<input type="password" style="width: 100vw; height: 70vh" onchange="fetch('/got/' + this.value)">"""
SCRIPT = [[computer(click(5, 5))]]


async def sign_in(w, session, picture):
    await w.next_proposal(session)
    await w.take_control(session)
    hands = Hands(w.main.findChild(QWidget, "liveScreen"))
    await w.activate(w.main)
    await w.until(lambda: picture(hands), seconds=60)
    hands.click(50, 60, screen=Size(100, 100))
    hands.type(PASSWORD)
    hands.press("Tab")


async def hand_back(w, session, model):
    await w.hand_back(session, "You are signed in")
    await w.rig.until(session, lambda state: state.need == "answer" or state.failure)
    assert "You are signed in" in repr(model.requests) and PASSWORD not in repr(model.requests)


def assert_kept_nowhere(home):
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"You are signed in" in stored
    for encoding in ("utf-8", "utf-16-le"):
        assert PASSWORD[:5].encode(encoding) not in stored


async def test_through_the_video_of_the_local_computer(home, monkeypatch):
    with PageServer() as site, ResponsesServer(SCRIPT) as model:
        async with window(home, monkeypatch, model) as w:
            session = await w.start("Sign in", computer="local", url=site.add(SIGN_IN))
            w.requests.put_nowait(session)
            await sign_in(w, session, lambda hands: any(view.isEnabled() for view in hands.webviews))
            await w.until(lambda: f"/got/{PASSWORD}" in map(unquote, site.requests), seconds=60)
            await hand_back(w, session, model)
    assert_kept_nowhere(home)


async def test_through_screenshots_of_a_cloud_pc_and_never_its_clipboard(home, monkeypatch):
    with W365Server() as cloud, ResponsesServer(SCRIPT) as model:
        async with window(home, monkeypatch, model, cloud) as w:
            session = await w.start("Sign in")
            w.requests.put_nowait(session)
            await sign_in(w, session, lambda hands: hands.caption.startswith("Screenshots"))
            await hand_back(w, session, model)
        (first, _), *typing, last = cloud.inputs
        assert first == "click" and last == ("press_keys", {"keys": ["tab"]})
        assert "".join(arguments["text"] for _, arguments in typing) == PASSWORD
        assert all(arguments["usePaste"] is False for _, arguments in typing)
    assert_kept_nowhere(home)
