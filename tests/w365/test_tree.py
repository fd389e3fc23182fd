import msgspec
from hypothesis import given
from hypothesis import strategies as st

from handrail.domain.screen import Box, Element, Size
from handrail.w365.mapping import Scale
from handrail.w365.tree import DEPTH, NODES, parse_tree

SAME = Scale(Size(100, 100), Size(100, 100))
BOUNDS = {"x": 1, "y": 2, "width": 3, "height": 4}
BOX = Box(1, 2, 3, 4)


async def test_the_whole_tree_is_asked_for_and_read(server, computer):
    field = {"role": "Edit", "name": "PIN", "value": "1234", "isPassword": True, "focused": True, **BOUNDS}
    pane = {"role": "Pane", "name": None, "value": None, "truncated": True, **BOUNDS}
    label = {"role": "Button", "name": "Off", "value": "0", "isInteractive": False, **BOUNDS}
    server.tree = {"role": "Window", "name": "Pay", "processName": "msedge", "children": [field, pane, label]}
    assert (await computer.tree()).children == (
        Element("Edit", "PIN", BOX, app="msedge", interactive=True, password=True, focused=True),
        Element("Pane", "", BOX, app="msedge", truncated=True),
        Element("Button", "Off", BOX, value="0", app="msedge"),
    )
    assert server.calls[-1].arguments == {"maxDepth": 10, "maxElements": 2000}


async def test_no_tree_is_none(direct, ready):
    computer = await ready(direct)
    for direct.tree in ("No foreground window.", '{"role": "Pane", "children": [' * 100_000):
        assert await computer.tree() is None
    direct.tree = None
    assert await (await ready(direct)).tree() is None


def test_an_older_node_is_understood():
    node = {"role": "Button", "name": "Save", "bounds": BOUNDS}
    assert parse_tree(node, SAME) == Element("Button", "Save", BOX, interactive=True)


def test_what_is_cut_is_marked():
    deep = {"role": "Pane"}
    for _ in range(500):
        deep = {"role": "Pane", "children": [deep]}
    element = parse_tree(deep, SAME)
    for _ in range(DEPTH - 1):
        assert not element.truncated
        (element,) = element.children
    assert element.truncated
    wide = parse_tree({"role": "List", "children": [{"role": "ListItem"}] * 2 * NODES}, SAME)
    assert (wide.truncated, len(wide.children)) == (True, NODES - 1)


FIELDS = st.sampled_from(["name", "value", "bounds", "children", "x", "width", "processName", "focused"])
ANYTHING = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=3) | st.just("cut \ud83d"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner),
    max_leaves=12,
)


@given(st.dictionaries(FIELDS, ANYTHING))
def test_any_shape_gives_a_valid_element(fields):
    element = parse_tree({"role": "Pane"} | fields, SAME)
    assert msgspec.json.decode(msgspec.json.encode(element), type=Element) == element
