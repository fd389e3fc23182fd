import pytest

from tests.local.driver import ToolFailed, eventually

ADDRESS = "Address and search bar"
SELECT = "<label>Day <select><option>Monday<option>Tuesday<option>Friday</select></label><p>Below</p>"


def holds(computer, name, value):
    return eventually(lambda: any(n["name"] == name and n["value"] == value for n in computer.nodes()))


def titled(computer, title):
    return computer.find(title, "Document")


def go_to(computer, text):
    computer.press("ctrl", "l")
    computer.call("type_text", text=text)
    computer.press("enter")


def test_a_session_opens_on_the_list_of_practice_sites(computer):
    assert computer.screenshot().size == (1440, 900)
    computer.click("billing.contoso.example", "Hyperlink")
    titled(computer, "Invoices · Contoso Billing")


def test_the_page_is_on_screen_as_soon_as_it_is_open(show):
    computer = show("<body style='background: rgb(10, 200, 30)'>")
    assert computer.screenshot().getpixel((700, 500)) == (10, 200, 30)
    crop = computer.screenshot(x=101, y=200, width=33, height=7)
    assert (crop.size, crop.getcolors()) == ((33, 7), [(33 * 7, (10, 200, 30))])


@pytest.mark.parametrize("paste", [True, False])
def test_text_arrives_exactly(show, paste):
    text = "Aa1 !\"£$<b>&'é ß 漢字 שלום 🙂\nsecond line"
    computer = show(
        "<textarea aria-label=Note oninput='document.title = JSON.stringify(value).length'></textarea>"
    )
    computer.click("Note")
    computer.call("type_text", text=text, usePaste=paste)
    holds(computer, "Note", text.replace("\n", " "))
    titled(computer, str(len(text) + 5))


def test_chords_edit_and_move_focus(show):
    computer = show("<input aria-label=One value=old><input aria-label=Two>")
    computer.click("One")
    for chord in (("ctrl", "a"), ("ctrl", "x"), ("tab",), ("ctrl", "v"), ("shift", "a"), ("shift", "1")):
        computer.press(*chord)
    holds(computer, "Two", "oldA!")
    computer.press("shift", "tab")
    assert [(n["name"], n["value"]) for n in computer.nodes() if n["focused"]] == [("One", "")]


def test_clicks_are_trusted_and_only_a_double_click_is_double(show):
    computer = show(
        "<button onmousedown='document.title += `${event.isTrusted && event.button}:${event.detail},`'>Go"
    )
    for more in ({}, {}, {"clickCount": 2}, {"button": "Right"}):
        computer.click("Go", **more)
    titled(computer, "0:1,0:1,0:1,0:2,2:1,")


def test_a_notch_scrolls_a_hundred_pixels(show):
    computer = show(
        "<body style='width: 9000px; height: 9000px' onscroll='document.title = [scrollX, scrollY]'>."
    )
    computer.call("scroll", x=500, y=500, scrollX=1, scrollY=3)
    titled(computer, "100,300")
    computer.call("scroll", x=500, y=500, scrollY=99)
    titled(computer, "100,2300")


@pytest.mark.parametrize(
    ("end_y", "heard"), [(400, "start,enter,drop card 7,end,"), (700, "start,enter,leave,end,")]
)
def test_html_drag_and_drop_lands_only_where_the_page_takes_it(show, end_y, heard):
    computer = show(
        """<script>const hear = word => document.title += word + ","</script>
        <body style='margin: 0; height: 800px' onclick='hear(`click`)'>
        <div draggable=true style='height: 200px' ondragend='hear(`end`)'
          ondragstart='hear(`start`); event.dataTransfer.setData(`x/card`, `card 7`)'>Card</div>
        <div style='height: 300px' ondragover='return false' ondragenter='hear(`enter`)'
          ondragleave='hear(`leave`)' ondrop='hear(`drop ${event.dataTransfer.getData(`x/card`)}`)'></div>
        <button onclick='document.title = `Clicked`; event.stopPropagation()'>Go</button>"""
    )
    computer.call("drag_mouse", startX=300, startY=150, endX=300, endY=end_y)
    titled(computer, heard)
    computer.click("Go")
    titled(computer, "Clicked")


def test_address_bar_and_history(show, site):
    computer = show("<title>First</title>1")
    second = site.add("<title>Second</title>2")
    go_to(computer, second.removeprefix("http://"))
    titled(computer, "Second")
    assert computer.find(ADDRESS, "Edit")["value"] == computer.call("browser_get_url") == second
    computer.click("Back")
    titled(computer, "First")
    computer.press("alt", "right")
    titled(computer, "Second")
    site.pages["/1"] = "<title>Newer</title>3", {}
    computer.click("Reload")
    titled(computer, "Newer")
    go_to(computer, "crm.fabrikam.example")
    titled(computer, "Customers · Fabrikam Customers")


def test_a_drop_down_shows_in_the_frame_and_takes_mouse_and_keys(show):
    computer = show(SELECT)
    computer.click("Day", "ComboBox")
    row = computer.find("Monday", "ListItem")
    eventually(lambda: computer.screenshot().getpixel((row["x"] + 2, row["y"] + 4)) != (255, 255, 255))
    assert "Below" not in [node["name"] for node in computer.nodes()]
    computer.click("Friday", "ListItem")
    holds(computer, "Day", "Friday")
    computer.click("Day", "ComboBox")
    computer.find("Monday", "ListItem")
    computer.press("up")
    computer.press("enter")
    holds(computer, "Day", "Tuesday")


def test_page_dialogs_show_and_take_input(show):
    computer = show(
        "<button onclick='alert(`<b>Hello`);"
        "document.title = [confirm(`Sure?`), confirm(`Really?`), prompt(`Name?`, `x`)]'>Ask</button>"
    )
    computer.click("Ask")
    computer.find("<b>Hello", "Text")
    assert computer.screenshot().getpixel((20, 800)) != (255, 255, 255)
    assert "Ask" not in [node["name"] for node in computer.nodes()]
    computer.press("enter")
    computer.find("Sure?")
    computer.click("OK")
    computer.find("Really?")
    computer.click("Cancel")
    assert computer.find("Answer", "Edit")["focused"]
    computer.call("type_text", text="Contoso")
    computer.press("enter")
    titled(computer, "true,false,Contoso")


def test_a_page_that_keeps_alerting_can_be_left(show):
    computer = show("<button onclick='for (let i = 0; i < 3; i++) alert(`Again`)'>Ask</button>")
    computer.click("Ask")
    computer.find("Again")
    go_to(computer, "crm.fabrikam.example")
    computer.click("Northwind Traders")
    computer.find("Street", "Edit")


def test_a_pop_up_opens_in_front_and_can_answer_its_opener(show, site):
    popup = site.add(
        "<title>Sign in</title><body bgcolor=green>"
        "<button onclick='opener.document.title = `In`; window.close()'>Allow</button>"
    )
    computer = show(f"<button onclick='window.open(`{popup}`, `w`, `width=300`)'>Open</button>")
    computer.click("Open")
    titled(computer, "Sign in")
    assert len([node for node in computer.nodes() if node["role"] == "TabItem"]) == 2
    eventually(lambda: computer.screenshot().getpixel((700, 700)) == (0, 128, 0))
    computer.click("Allow")
    titled(computer, "In")


def test_file_pickers_and_downloads_are_refused_on_screen(show, site):
    download = site.add("data", {"Content-Disposition": "attachment; filename=x.txt"})
    computer = show(f"<input type=file aria-label=Upload><a href='{download}'>Get</a>")
    computer.click("Upload")
    computer.find("File pickers are turned off on this computer.")
    computer.click("Get")
    computer.find("Downloads are turned off on this computer.")


def test_sessions_share_no_focus_dialog_cookie_or_clipboard(check_out, site):
    url = site.add(
        f"<body onload='document.title = `Cookie:` + document.cookie; document.cookie = `seen=1`'>{SELECT}"
        "<input aria-label=Box><button onclick='document.title = confirm(`Sure?`)'>Ask</button>"
    )
    first = check_out()
    first.open(url)
    first.click("Box")
    first.call("type_text", text="mine")
    first.press("ctrl", "a")
    first.press("ctrl", "c")
    first.click("Day", "ComboBox")
    first.find("Friday", "ListItem")

    second = check_out()
    second.open(url)
    titled(second, "Cookie:")
    second.click("Box")
    second.press("ctrl", "v")
    second.press("x")
    holds(second, "Box", "x")
    assert not [node for node in second.nodes() if node["role"] == "List"]

    first.click("Friday", "ListItem")
    holds(first, "Day", "Friday")
    second.press("y")
    holds(second, "Box", "xy")
    for computer in (first, second):
        computer.click("Ask")
        computer.find("Sure?")
    first.click("OK")
    titled(first, "true")
    second.click("Cancel")
    titled(second, "false")


def test_a_busy_page_does_not_hold_up_the_tools(show):
    computer = show("<button onclick='for (;;);'>Hang</button>")
    computer.click("Hang")
    (document,) = [node for node in computer.nodes() if node["role"] == "Document"]
    assert document["truncated"]
    assert computer.screenshot().size == (1440, 900)


def test_an_address_that_does_not_answer_is_an_error(computer, site):
    url = site.add("")
    site.server_close()
    with pytest.raises(ToolFailed, match=r"Could not open 127\.0\.0\.1: nothing answered"):
        computer.open(url)
