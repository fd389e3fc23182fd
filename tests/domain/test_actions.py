import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.domain.actions import Drag, Keypress, Type, parse_action
from handrail.domain.errors import HandrailError, InvalidAction
from handrail.domain.screen import Point
from handrail.domain.urls import require_secure, start_url
from handrail.domain.wording import sentence, visible

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=6,
)
KINDS = ["click", "double_click", "move", "drag", "scroll", "keypress", "type", "wait", "screenshot"]
FIELDS = ["x", "y", "button", "path", "scroll_x", "scroll_y", "keys", "text"]


@given(st.sampled_from(KINDS) | JSON, st.dictionaries(st.sampled_from(FIELDS), JSON))
def test_whatever_a_model_writes_is_an_action_or_a_clear_refusal(kind, fields):
    try:
        said = sentence(parse_action({"type": kind} | fields))
    except InvalidAction as error:
        said = str(error)
    assert 0 < len(said) < 1000


@pytest.mark.parametrize("kind", ["function", "question", "takeover"])
def test_a_computer_call_cannot_pose_as_a_function(kind):
    with pytest.raises(InvalidAction):
        parse_action({"type": kind, "name": "pay", "arguments": "{}", "question": "?", "reason": "!"})


def test_keys_get_the_spelling_that_computers_know():
    action = parse_action({"type": "keypress", "keys": ["CMD", "Return", "ArrowUp", "PGDN", " ", "A"]})
    assert action == Keypress(("win", "enter", "up", "page_down", "space", "a"))


def test_a_drag_is_shown_as_it_will_run():
    path = [{"x": 1, "y": 1}, {"x": 500, "y": 9}, {"x": 2, "y": 2}]
    assert parse_action({"type": "drag", "path": path}) == Drag((Point(1, 1), Point(2, 2)))


@given(st.text())
def test_no_invisible_character_is_shown_as_itself(text):
    assert all(char in " \n" or unicodedata.category(char)[0] not in "CZ" for char in visible(text))


def test_a_sentence_exposes_hidden_text_and_hides_secrets():
    assert sentence(Type("pay\u202e0042\n")) == "Type “pay⟨U+202E⟩0042⏎”"
    assert "hunter2" not in sentence(Type("hunter2"), secret=True)


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" contoso.example/pay ", "https://contoso.example/pay"),
        ("localhost:8000", "http://localhost:8000"),
        ("http://intranet.example/", "http://intranet.example/"),
    ],
)
def test_start_urls_are_taken_as_people_type_them(typed, url):
    assert start_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["file:///etc/passwd", "javascript:alert(1)", "https://a:b@x.example", "a b"]
)
def test_other_start_urls_are_refused(typed):
    with pytest.raises(HandrailError, match="The start URL"):
        start_url(typed)


@pytest.mark.parametrize("host", ["contoso.example", "127.0.0.1.contoso.example", "10.0.0.1"])
def test_a_token_goes_over_plain_http_to_this_machine_only(host):
    assert require_secure("http://[::1]:1/", "It")
    with pytest.raises(HandrailError, match="https://"):
        require_secure(f"http://{host}/", "It")
