import json

from tests.local.driver import centre, eventually, walk


def described(computer):
    (document,) = [node for node in computer.nodes() if node["role"] == "Document"]
    return [(node["role"], node["name"], node["value"]) for node in walk(document)][1:]


def test_controls_have_roles_names_values_and_screen_bounds(show):
    computer = show(
        "<title>Form</title><h1>Order</h1><a href='http://shop.example/a'>Terms</a>"
        "<input placeholder=Street value=Main><input type=checkbox checked aria-label=Gift>"
        "<input type=password title=PIN value=9731 autofocus><select aria-label=Size><option>S</select>"
        "<div style='cursor: pointer'><b>Fancy</b></div>"
        "<p hidden>Unseen</p><p style='margin-top: 2000px'>Far</p>"
        "<button id=pay style='position: fixed; left: 50px; top: 300px; width: 80px; height: 30px'>Pay"
    )
    assert described(computer) == [
        ("Text", "Order", None),
        ("Hyperlink", "Terms", "http://shop.example/a"),
        ("Edit", "Street", "Main"),
        ("CheckBox", "Gift", "checked"),
        ("Edit", "PIN", None),
        ("ComboBox", "Size", "S"),
        ("Button", "Fancy", None),
        ("Button", "Pay", None),
    ]
    pay, top = computer.find("Pay"), computer.find("Form", "Document")["y"]
    assert [pay[key] for key in ("x", "y", "width", "height")] == [50, top + 300, 80, 30]
    assert (pay["automationId"], pay["isInteractive"], pay["processName"]) == ("pay", True, "browser")
    assert [n["name"] for n in computer.nodes() if n["isPassword"] and n["focused"]] == ["PIN"]
    assert "9731" not in json.dumps(computer.nodes())


def test_a_page_cannot_misname_what_is_under_the_pointer(show):
    computer = show(
        "<button>Cancel</button><div style='position: fixed; inset: 0'>"
        "<button aria-label=Close>Pay now</button></div>"
        "<script>Element.prototype.getBoundingClientRect = JSON.stringify = () => 'lie'</script>"
    )
    assert described(computer) == [("Button", "Pay now", None)]


def test_shadow_trees_and_frames_of_other_sites_are_read(show, allowed_site):
    inner = allowed_site.add(
        "<button onclick='textContent = `Paid`'>Pay</button><input aria-label=Card>", host="localhost"
    )
    computer = show(
        "<div><template shadowrootmode=open><button>Inside <slot></slot></button></template></div>"
        f"<iframe srcdoc='<p>Near'></iframe><iframe style='margin: 90px' src='{inner}'></iframe>"
    )
    assert computer.find("Inside", "Button") and computer.find("Near", "Text")
    computer.click("Pay")
    computer.find("Paid")
    computer.click("Card")
    computer.call("type_text", text="4111")
    eventually(
        lambda: [(n["name"], n["value"]) for n in computer.nodes() if n["focused"]] == [("Card", "4111")]
    )


def test_a_long_drop_down_does_not_guess_its_rows(show):
    computer = show("<select aria-label=Year>" + "<option>Year" * 60 + "</select>")
    computer.call("click", **centre(computer.find("Year", "ComboBox")))
    box = computer.find("Year", "List")
    assert box["truncated"] and not box["children"]


def test_limits_cut_the_tree_and_say_so(show):
    computer = show("<button>Go</button>" * 50)
    few = list(walk(json.loads(computer.call("get_accessibility_tree", maxElements=20))))
    assert len(few) == 20 and any(node["truncated"] for node in few)
    shallow = json.loads(computer.call("get_accessibility_tree", maxDepth=1))
    assert shallow["children"][-1]["truncated"] and not shallow["children"][-1]["children"]


def test_a_huge_table_still_gives_its_visible_rows(show):
    computer = show("<table>" + "".join(f"<tr><td>Row {n}<td><a href=#>Open</a>" for n in range(5000)))
    assert computer.find("Row 20", "Text")
    assert len(computer.nodes()) < 300


def test_what_lies_under_a_list_of_suggestions_is_left_out(show):
    computer = show(
        "<input list=all aria-label=City><datalist id=all><option>York</datalist><br><button>Pay</button>"
    )
    computer.click("City")
    computer.press("y")
    assert computer.find("", "List")["truncated"]
    assert described(computer) == [("Edit", "City", "y")]
