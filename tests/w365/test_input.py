import json
import logging
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.domain.actions import (
    CallFunction,
    Click,
    DoubleClick,
    Drag,
    Keypress,
    Move,
    Screenshot,
    Scroll,
    Type,
    Wait,
)
from handrail.domain.errors import HandrailError, InvalidAction, OutcomeUnknown, Unavailable
from handrail.domain.screen import Box, Point, Size
from handrail.w365 import toolbox
from handrail.w365.mapping import Scale
from tests.servers.w365 import W365Server, plain_png, schema

PASSWORD = "Hunter two!"
AT = {"x": 1, "y": 2}


def function(name, **arguments):
    return CallFunction(name, json.dumps(arguments))


async def test_every_action_becomes_its_tool(server, computer):
    buttons = {"left": "Left", "right": "Right", "wheel": "Middle", "back": "Backward", "forward": "Forward"}
    expected = [
        *((Click(1, 2, a), ("click", AT | {"button": b, "clickCount": 1})) for a, b in buttons.items()),
        (DoubleClick(1, 2), ("click", AT | {"button": "Left", "clickCount": 2})),
        (Move(1, 2), ("move_mouse", AT)),
        (
            Drag((Point(1, 2), Point(9, 9), Point(3, 4))),
            ("drag_mouse", {"startX": 1, "startY": 2, "endX": 3, "endY": 4}),
        ),
        (Scroll(1, 2, 0, 480), ("scroll", AT | {"scrollX": 0, "scrollY": 5})),
        (Scroll(1, 2, -3, 99_999), ("scroll", AT | {"scrollX": -1, "scrollY": 20})),
        (Keypress(("CONTROL", "PageDown", "A")), ("press_keys", {"keys": ["ctrl", "page_down", "a"]})),
        (Type('"שלום"\n😀'), ("type_text", {"text": '"שלום"\n😀'})),
        (Wait(), ("wait_milliseconds", {"ms": 500})),
    ]
    server.calls.clear()
    for action in (Screenshot(), *(action for action, _ in expected)):
        assert await computer.perform(action) == ""
    assert server.calls == [call for _, call in expected]


@pytest.mark.parametrize("action", [Click(1280, 0), Move(0, -1), Keypress(("hyper",))])
async def test_a_bad_action_sends_nothing(server, computer, action):
    with pytest.raises(InvalidAction):
        await computer.perform(action)
    assert not server.inputs


async def test_a_persons_typing_is_never_pasted(server, computer):
    await computer.relay(Type(PASSWORD))
    assert server.inputs == [("type_text", {"text": PASSWORD, "usePaste": False})]


async def test_an_older_computer_gets_its_own_arguments(serve, ready):
    server = serve(W365Server(older=True))
    computer = await ready(server)
    await computer.perform(Scroll(1, 2, 0, -300))
    await computer.relay(Type("Hi !\r\n"))
    chords = [["shift", "h"], ["i"], ["space"], ["!"], ["enter"]]
    assert server.inputs == [
        ("scroll", AT | {"deltaX": 0, "deltaY": -3}),
        *(("press_keys", {"keys": keys}) for keys in chords),
    ]
    server.on_input = lambda _: server.fail("input", 503)
    with pytest.raises(OutcomeUnknown, match="Only part"):
        await computer.relay(Type("ab"))


@pytest.mark.parametrize(
    ("how", "landed", "kind"),
    [
        *((how, False, Unavailable) for how in (503, 429)),
        *((how, True, OutcomeUnknown) for how in ("drop", "garbage", 500, 502, 504, -32603)),
        *((how, False, HandrailError) for how in ("refuse", -32602, 400, 307)),
    ],
)
async def test_input_is_sent_once_and_errors_say_whether_it_landed(
    server, computer, caplog, how, landed, kind
):
    caplog.set_level(logging.DEBUG)
    echo = f"{PASSWORD} {server.token}"
    server.fail("input", how, landed=landed, text=echo, headers={"Location": server.url})
    with pytest.raises(HandrailError) as caught:
        await computer.perform(Type(PASSWORD))
    assert caught.type is kind
    assert (server.requests["type_text"], len(server.inputs)) == (1, landed)
    for secret in (PASSWORD, server.token):
        assert secret not in str(caught.value) + caplog.text


async def test_input_that_times_out_is_unknown(server, computer, monkeypatch):
    monkeypatch.setattr(toolbox, "SECONDS", 0.2)
    server.fail("input", threading.Event(), landed=True)
    with pytest.raises(OutcomeUnknown, match="No answer"):
        await computer.perform(Click(1, 2))
    assert server.requests["click"] <= 1


@pytest.mark.parametrize(("how", "text"), [("refuse", "The request timed out."), (-32603, "Session expired")])
async def test_a_fault_passed_on_in_words_is_unknown_too(server, computer, how, text):
    server.fail("input", how, landed=True, text=text)
    with pytest.raises(OutcomeUnknown):
        await computer.perform(Click(1, 2))


async def test_half_a_character_is_refused(server, computer):
    with pytest.raises(HandrailError, match="broken character"):
        await computer.relay(Type("\ud83d"))
    assert not server.inputs


async def test_a_401_is_tried_once_more(server, computer):
    server.fail("input", 401, times=3)
    with pytest.raises(Unavailable):
        await computer.perform(Click(1, 2))
    await computer.perform(Click(1, 2))
    assert (server.requests["click"], len(server.inputs)) == (4, 1)


async def test_input_to_an_unreachable_service_certainly_did_not_land(server, computer):
    server.__exit__()
    with pytest.raises(Unavailable, match="cannot reach"):
        await computer.perform(Click(1, 2))


async def test_a_connection_closed_while_idle_costs_no_unknown(server, computer):
    for _ in range(5):
        server.hang_up()
        await computer.perform(Click(1, 2))
    assert len(server.inputs) == 5


@pytest.mark.parametrize("how", ["drop", "garbage", "refuse", 500, 503, -32603])
async def test_a_failed_read_can_be_tried_again(server, computer, how):
    server.fail("take_screenshot", how)
    with pytest.raises(Unavailable):
        await computer.screenshot()
    assert await computer.screenshot() == server.screen


@pytest.mark.parametrize("png", [b"", b"GIF89a" * 10, plain_png()[:20], plain_png()[:16] + bytes(8)])
async def test_a_broken_screenshot_is_named(direct, ready, png):
    computer = await ready(direct)
    direct.screen = png
    with pytest.raises(HandrailError, match="broken screenshot"):
        await computer.screenshot()


async def test_points_and_boxes_follow_a_change_of_scale(server, computer):
    server.screen, server.screen_size = plain_png(2560, 1440), (1280, 720)
    server.tree = {"role": "Button", "x": 100, "y": 50, "width": 40, "height": 20}
    await computer.screenshot()
    await computer.perform(Move(2559, 200))
    assert (await computer.tree()).box == Box(200, 100, 80, 40)
    server.screen_size = (2560, 1440)
    await computer.heartbeat()
    await computer.perform(Move(2559, 200))
    assert [call.arguments for call in server.inputs] == [{"x": 1279, "y": 100}, {"x": 2559, "y": 200}]


@given(st.integers(1, 8000), st.integers(1, 8000), st.data())
def test_a_point_lands_on_the_pixel_that_was_shown(frame, device, data):
    x = data.draw(st.integers(0, frame - 1))
    landed, _ = Scale(Size(frame, 1), Size(device, 1)).to_device(Point(x, 0))
    assert 0 <= landed < device
    assert landed / device <= (x + 0.5) / frame <= (landed + 1) / device


async def test_the_start_page_is_opened_in_the_browser(server, computer):
    await computer.open("https://contoso.example/")
    assert server.inputs == [("browser_navigate", {"url": "https://contoso.example/"})]
    server.fail("browser_navigate", "refuse", text="ERR_NAME_NOT_RESOLVED")
    with pytest.raises(HandrailError, match="start page: ERR_NAME"):
        await computer.open("https://contoso.example/")


async def test_only_known_tools_are_offered_and_run(server, ready):
    server.tools["format_disk"] = schema()
    computer = await ready(server)
    tools = {tool.name: tool for tool in await computer.tools()}
    assert {name: tools[name].group for name in ("kill_process", "execute_python_code", "list_windows")} == {
        "kill_process": "shell",
        "execute_python_code": "python",
        "list_windows": "windows",
    }
    assert tools["browser_create_tabs"].group == "browser"  # from the second page of the list
    assert tools["get_accessibility_tree"].group == "accessibility"
    assert not any("sessionId" in tool.parameters or "Session" in name for name, tool in tools.items())
    for name in ("format_disk", "click", "mcp_W365ComputerUse_EndSession", "browser_back"):
        assert name not in tools
        with pytest.raises(InvalidAction):
            await computer.perform(function(name))
    for arguments in ("[]", "{", "[" * 100_000, json.dumps({"code": "x" * 4_000_000})):
        with pytest.raises(InvalidAction):
            await computer.perform(CallFunction("execute_python_code", arguments))
    assert not server.inputs


async def test_a_tool_gets_exact_arguments_on_its_own_computer(server, computer):
    exact = {"pid": 4, "startTime": 638_712_345_678_901_237}
    server.results["kill_process"] = {"killed": True}
    said = await computer.perform(function("kill_process", sessionId="another", **exact))
    assert said.startswith('{"killed":true}')
    assert server.inputs == [("kill_process", exact)]
    assert server.inputs[0].session in server.held


async def test_failures_without_is_error_are_recognised(server, computer):
    shell, window = function("execute_shell_command", command="dir"), function("activate_window", title="x")
    failures = [
        (shell, {"success": False, "stderr": "Denied"}),
        (function("execute_python_code", code="1/0"), {"exitCode": 1}),
        (function("close_window", title="x"), {"closed": False}),
        (function("kill_process", pid=1, startTime=1), {"killed": False}),
        (function("browser_create_tabs", urls=[]), {"created": [], "failed": {"index": 0}}),
        (function("browser_eval_js", expression="x"), "JavaScript error: x is not defined"),
        (window, "No window found matching 'x'"),
    ]
    for action, result in failures:
        server.results[action.name] = result
        with pytest.raises(HandrailError, match=f"{action.name} reported a failure"):
            await computer.perform(action)
    successes = [
        (shell, {"success": True, "exitCode": 0}),
        (window, "Activated window: 404 Not Found"),
        (function("browser_get_text"), '{"success": false}'),
        (function("browser_get_text"), "Your session expired. Sign in again."),
    ]
    for action, result in successes:
        server.results[action.name] = result
        assert await computer.perform(action)


async def test_a_tools_failure_does_not_quote_what_it_typed(server, computer):
    server.fail("browser_type", "refuse", text=f"No #pin to take {PASSWORD}")
    with pytest.raises(HandrailError, match=r"No #pin to take …$"):
        await computer.perform(function("browser_type", selector="#pin", text=PASSWORD))
