"""Small accessibility trees for tests."""

from handrail.domain.actions import Click
from handrail.domain.screen import Box, Element

SCREEN = Box(0, 0, 1440, 900)
PAGE = Box(0, 84, 1440, 816)
BAR = "Address and search bar"


def control(role, name, row=0, height=30, **more):
    """Rows are 100 pixels apart; `on(row)` clicks in one."""
    return Element(role, name, Box(100, 100 + 100 * row, 300, height), **{"interactive": True} | more)


def on(row):
    return Click(110, 110 + 100 * row)


def form(*children, role="Group", name=""):
    return Element(role, name, Box(90, 90, 600, 700), children=children)


def window(*children, app="notepad", title="Untitled"):
    return Element("Window", title, SCREEN, app=app, children=children)


def browser(*children, address="https://crm.example/customers", title="Customers", app="msedge", **page):
    bar = Element("Edit", BAR, Box(150, 40, 1000, 36), value=address, interactive=True)
    return window(bar, Element("Document", title, PAGE, children=children, **page), app=app, title=title)
