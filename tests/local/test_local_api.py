import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.local.driver import Computer, ToolFailed

CHECKOUT = "/api/pools/local/sessions?api-version=2.0"


@pytest.fixture(scope="module")
def computer(address):
    computer = Computer(address)
    yield computer
    computer.check_in()


def test_checkout_is_idempotent_and_checkin_is_final(check_out):
    computer = check_out()
    computer.open("http://crm.fabrikam.example/")
    assert computer.check_out().json()["computerUrl"] == computer.url
    assert computer.call("browser_get_url") == "http://crm.fabrikam.example/"
    status = f"/computers/{computer.id}/status?api-version=1.0"
    assert computer.http.get(status).json()["status"] == "Ready"
    replies = (
        computer.check_in(),
        computer.check_in(),
        computer.http.get(status),
        computer.http.post(computer.mcp, json={}),
        computer.check_out(),
    )
    assert [reply.status_code for reply in replies] == [204, 404, 403, 403, 409]


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        (CHECKOUT, {"Authorization": "Bearer wrong"}, 401),
        ("/practice/v1/responses", {"Authorization": ""}, 401),
        (CHECKOUT, {"Host": "contoso.example"}, 403),
        (CHECKOUT, {"Origin": "http://contoso.example"}, 403),
        (CHECKOUT, {"x-ms-sessionId": "7"}, 400),
        (CHECKOUT.replace("local", "other"), {}, 404),
        (CHECKOUT.replace("2.0", "1.0"), {}, 400),
        ("{mcp}&api-version=1.0", {}, 400),
        ("{mcp}", {"x-ms-computerId": "other"}, 400),
        ("{mcp}", {"Content-Type": "text/plain"}, 415),
    ],
)
def test_bad_requests_are_refused(computer, path, headers, status):
    reply = computer.http.post(path.format(mcp=computer.mcp), headers=headers)
    assert reply.status_code == status
    assert reply.json()["error"]["message"]


def test_tools_wait_for_the_handshake(check_out):
    assert check_out(handshake=False).rpc("tools/list", {})["error"]["code"] == -32600


def test_rpc_errors_have_their_codes(computer):
    def code(body):
        reply = computer.http.post(computer.mcp, content=body, headers={"Content-Type": "application/json"})
        return reply.json()["error"]["code"]

    assert (code("{"), code("[]")) == (-32700, -32600)
    assert computer.rpc("resources/list", {})["error"]["code"] == -32601
    for name, arguments in (
        ("format_disk", {}),
        ("click", {"button": "Back"}),
        ("scroll", {"x": 1, "y": 1, "deltaY": 1}),
    ):
        assert computer.rpc("tools/call", {"name": name, "arguments": arguments})["error"]["code"] == -32602


def test_tools_are_listed_with_their_arguments(computer):
    tools = {tool["name"]: tool["inputSchema"] for tool in computer.rpc("tools/list", {})["result"]["tools"]}
    assert list(tools["scroll"]["properties"]) == ["x", "y", "scrollX", "scrollY"]
    assert tools["type_text"]["required"] == ["text"] and "usePaste" in tools["type_text"]["properties"]
    assert json.loads(computer.call("get_screen_size")) == {"width": 1440, "height": 900}
    assert json.loads(computer.call("list_windows"))[0]["title"] == "Practice sites · Practice"
    assert computer.call("wait_milliseconds", ms=-5) == "Waited 0 ms."


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("click", {"x": 1440, "y": 5}, "outside"),
        ("click", {"x": 5}, "both"),
        ("drag_mouse", {"startX": 1, "startY": 1, "endX": -1, "endY": 1}, "outside"),
        ("press_keys", {"keys": ["ctrl", "ArrowUp"]}, "Unknown key name"),
        ("take_screenshot", {"x": 5}, "all of"),
        ("take_screenshot", {"x": 5, "y": 5, "width": 1440, "height": 1}, "outside"),
    ],
)
def test_impossible_input_is_a_tool_error(computer, name, arguments, message):
    with pytest.raises(ToolFailed, match=message):
        computer.call(name, **arguments)


@settings(max_examples=40)
@given(
    name=st.sampled_from(["move_mouse", "scroll", "type_text", "take_screenshot", "get_accessibility_tree"]),
    arguments=st.dictionaries(
        st.sampled_from(["x", "y", "scrollY", "text", "usePaste", "width", "height", "maxDepth"]),
        st.integers() | st.text(max_size=5) | st.booleans() | st.none(),
        max_size=4,
    ),
)
def test_any_arguments_get_an_answer(computer, name, arguments):
    reply = computer.rpc("tools/call", {"name": name, "arguments": arguments})
    assert "result" in reply or reply["error"]["code"] == -32602
