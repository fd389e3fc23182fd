import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from handrail.domain.actions import Click, Keypress, Scroll, Type
from handrail.domain.assessment import Place
from handrail.domain.screen import Box, Element, Point
from handrail.review.assess import assess
from tests.support.trees import BAR, PAGE, browser, control, form, on, window

TAB = Keypress(("tab",))
FIELDS = (control("Edit", "Street", 0), control("Edit", "Town", 1), control("Button", "Edit", 2))


def named(actions, tree, recent=()):
    _, found = assess(actions, tree, sites=(), recent=recent)
    return [one.target and f"{one.target.role} {one.target.name}" for one in found]


def place_of(tree):
    return assess([], tree, sites=(), recent=())[0]


def test_a_click_names_the_control_and_the_place():
    label = Element("Text", "Pay", Box(105, 105, 20, 10))
    button = control("Button", "Pay\u200b $4,200", children=(label,))
    tree = browser(Element("Pane", "", PAGE), button, address="pay.contoso.example/42", title="Invoice")
    place, (found,) = assess([on(0)], tree, sites=(), recent=())
    assert place == Place("Edge", "Invoice", "pay.contoso.example")
    assert (found.target.role, found.target.name, found.target.box) == ("button", "Pay $4,200", button.box)


def test_an_unnamed_icon_is_not_taken_for_the_row_around_it():
    icon = Element("Button", "", Box(105, 105, 20, 20), interactive=True)
    assert named([on(0)], browser(control("ListItem", "Lease.pdf", children=(icon,)))) == ["button "]


def test_a_dialog_covers_what_is_listed_under_it():
    dialog = form(control("Button", "Delete", height=40), role="Window")
    assert named([on(0), on(1)], browser(dialog, *FIELDS)) == ["button Delete", None]


@pytest.mark.parametrize(
    "tree",
    [
        None,
        browser(),
        browser(control("Text", "Total", interactive=False), truncated=True),
        browser(control("ListItem", "Lease.pdf", truncated=True)),
        replace(window(control("Button", "Save")), box=Box(500, 500, 100, 100)),
    ],
)
def test_the_target_is_unknown_where_the_tree_cannot_say(tree):
    assert named([on(0)], tree) == [None]


def test_a_button_whose_own_label_was_cut_is_still_known():
    assert named([on(0)], browser(control("Button", "Save", truncated=True))) == ["button Save"]


def test_a_page_cannot_pose_as_the_address_bar():
    fake = control("Edit", BAR, value="https://bank.example")
    assert place_of(browser(fake)).site == "crm.example"
    assert place_of(window(Element("Document", "", PAGE, children=(fake,)), app="msedge")).site == ""
    assert place_of(window(fake, app="notepad")).site == ""


def test_text_typed_into_the_address_bar_is_not_the_site():
    assert place_of(browser(address="bank.example", value="https://other.example/")).site == ""
    assert place_of(window(control("Edit", BAR, value="bank.example", focused=True), app="msedge")).site == ""


@pytest.mark.parametrize(
    ("address", "site"),
    [
        ("HTTPS://Bank.Example.:8443/a?b=c", "bank.example"),
        ("localhost:8000/a", "localhost"),
        ("https://bank.example@other.example/", "other.example"),
        ("https://other.example\\@bank.example/", "other.example"),
        ("https://b\u0430nk.example/", "xn--bnk-6cd.example"),
        ("file:///bank.example/a.html", ""),
        ("data:text/html,bank.example", ""),
        ("pay my bank.example bill", ""),
        ("http://[", ""),
    ],
)
def test_the_site_is_the_host_that_the_browser_would_contact(address, site):
    assert place_of(browser(address=address)).site == site


def test_typing_follows_the_focus_through_a_batch():
    actions = [on(1), Keypress(("ctrl", "a")), Type("Leeds"), TAB, Type("x"), on(2), Type("y")]
    assert named(actions, browser(*FIELDS)) == [*["field Town"] * 4, None, "button Edit", None]
    assert named([Keypress(("ctrl", "l")), Type("a")], browser(*FIELDS))[1] == f"field {BAR}"


def test_reported_focus_beats_the_last_click():
    tree = browser(replace(FIELDS[0], focused=True), FIELDS[1])
    assert named([Type("x")], tree, recent=[on(1)]) == ["field Street"]
    assert named([Type("x")], browser(*FIELDS, app="browser"), recent=[on(1)]) == [None]


@pytest.mark.parametrize(
    ("since", "target"),
    [
        ([], "field Town"),
        ([Type("Le")], "field Town"),
        ([TAB], None),
        ([Type("Le\n")], None),
        ([Click(5, 5, "right")], None),
        ([Scroll(5, 500, 0, 100)], None),  # something else is at the clicked point now
    ],
)
def test_without_reported_focus_the_last_click_stands_until_focus_may_have_moved(since, target):
    assert named([Type("x")], browser(*FIELDS), recent=[on(1), *since]) == [target]


boxes = st.builds(Box, *[st.integers(-5, 60)] * 4)
roles = st.sampled_from(["Button", "Edit", "Window", "Document", "Group", "Text", "", "Menu"])
flags = dict.fromkeys(("interactive", "focused", "truncated", "password"), st.booleans())
trees = st.recursive(
    st.builds(Element, roles, st.text(max_size=8), boxes, **flags),
    lambda inner: st.builds(
        Element, roles, st.just(BAR), boxes, st.text(), st.just("msedge"), children=st.tuples(inner, inner)
    ),
)


@given(trees, st.integers(0, 50), st.integers(0, 50), st.text())
def test_any_tree_gives_a_target_under_the_click_and_reasons_for_each_warning(tree, x, y, text):
    _, found = assess([Click(x, y), Type(text), Keypress(("enter",))], tree, sites=["a.example"], recent=())
    assert found[0].target is None or found[0].target.box.holds(Point(x, y))
    assert all(bool(one.reasons) == (one.risk != "safe") for one in found)
