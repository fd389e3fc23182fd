import aiohttp
import pytest
from PySide6.QtCore import QPoint, Qt

from tests.local.driver import centre, eventually
from tests.local.viewer_host import ViewerHost

RED_PAGE = "<body style='background: red'><input aria-label=Box style='margin: 200px; height: 40px'>"


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)


@pytest.fixture
def watch(qtbot, address, computer):
    def watch(token=None, **options):
        form = {} if "baseUrl" in options else {"computerUrl": computer.url, "viewerUrl": address.sdk_url}
        qtbot.addWidget(host := ViewerHost(address, form | options, token))
        return host

    return watch


def test_a_person_watches_then_controls_then_lets_go(qtbot, until, watch, show):
    computer, host = show(RED_PAGE), watch()
    until(lambda: host.colour() == (1, 0, 0))
    assert host.seen == ["connecting", "connected"]
    assert host.colour(y=50) == (0, 0, 1)
    box = centre(computer.find("Box"))

    def click_and_type(text):
        qtbot.mouseClick(host.focusProxy(), Qt.LeftButton, pos=QPoint(box["x"] // 2, 100 + box["y"] // 2))
        qtbot.keyClicks(host.focusProxy(), text)

    click_and_type("early")
    host.tell("takeControl()")
    until(lambda: "controlling" in host.seen)
    click_and_type("Pa ss-1!x")
    qtbot.keyClick(host.focusProxy(), Qt.Key_Backspace)
    until(lambda: computer.find("Box")["value"] == "Pa ss-1!")
    host.tell("releaseControl()")
    until(lambda: "view-only" in host.seen)
    click_and_type("late")
    host.tell("stop()")
    until(lambda: host.colour() == (0, 0, 1))
    assert host.seen[-1] == "disconnected"
    assert computer.find("Box")["value"] == "Pa ss-1!"


def test_the_older_form_in_view_only_mode_follows_the_screen_until_checkin(until, watch, show, computer):
    host = watch(baseUrl=computer.url, computerId=computer.id, mode="viewOnly")
    show(RED_PAGE)
    until(lambda: host.colour() == (1, 0, 0))
    host.tell("takeControl()")
    until(lambda: "MODE_RESTRICTED" in host.seen)
    computer.check_in()
    until(lambda: host.seen[-1] == "disconnected")


def test_a_wrong_token_fails_to_start(until, watch):
    host = watch(token="wrong")
    until(lambda: host.seen == ["connecting", "START_FAILED", "disconnected"])


async def test_only_the_latest_viewer_to_take_control_is_obeyed(address, show):
    computer = show("<input aria-label=Box>")
    computer.call("click", **centre(computer.find("Box")))

    async def ask(socket, **message):
        await socket.send_json(message)
        async for reply in socket:
            if reply.type == aiohttp.WSMsgType.TEXT:
                return reply.json()["state"]
        return None

    async with aiohttp.ClientSession() as http:
        first, second = [await http.ws_connect(f"{address.sdk_url}/stream") for _ in range(2)]
        for socket in (first, second):
            assert (
                await ask(socket, token=address.token, computer=computer.id, interactive=True) == "connected"
            )
            assert await ask(socket, type="take") == "controlling"
        assert await ask(first, type="text", text="stale") == "view-only"
        assert await ask(first, type="release") == "view-only"
        await second.send_json({"type": "text", "text": "fresh"})
        assert await ask(second, type="release") == "view-only"
    assert eventually(lambda: computer.find("Box")["value"]) == "fresh"
