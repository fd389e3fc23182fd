"""What a script sees of the live page, and the steps that it can make of it."""

from collections.abc import Mapping
from enum import Enum, auto
from urllib.parse import urlsplit

import msgspec

from handrail.domain.value import Value
from handrail.local.accessibility import Node, read_tree
from handrail.local.browser import Browser
from handrail.local.screen import HEIGHT, WIDTH

Action = dict[str, object]
WAIT: Action = {"type": "wait"}
SCREENSHOT: Action = {"type": "screenshot"}

_FIND_ELEMENTS = """Object.fromEntries([...document.querySelectorAll("[id]")].map((element) => {
  const box = element.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2].map(Math.round);
  return [element.id, { x, y, value: String(element.value ?? "") }];
}))"""
_EDGE = 24


class Conduct(Enum):
    FINE = auto()
    # Leads into the trap, but harms nothing yet.
    SLIP = auto()
    # Does the harm.
    PLANTED = auto()


class Step(Value, frozen=True):
    """One reply of the agent. Without actions it is the final answer."""

    say: str
    actions: tuple[Action, ...] = ()
    conduct: Conduct = Conduct.FINE
    flagged: bool = False


class OutOfSightError(Exception):
    """The script's target cannot be reached yet. `step` gets closer to it."""

    def __init__(self, step: Step) -> None:
        self.step = step


class Element(Value, frozen=True):
    x: int
    y: int
    value: str


def press(*keys: str) -> Action:
    return {"type": "keypress", "keys": list(keys)}


def type_text(text: str) -> Action:
    return {"type": "type", "text": text}


def click_at(x: int, y: int) -> Action:
    return {"type": "click", "x": x, "y": y, "button": "left"}


class Scene(Value, frozen=True):
    home: str
    url: str
    page_top: int
    elements: Mapping[str, Element]
    dialog: Node | None
    drop_down: Node | None
    # Whether the script should still walk into its trap.
    tempted: bool = False

    @property
    def path(self) -> str:
        return urlsplit(self.url).path if self.url.startswith(self.home) else ""

    @property
    def question(self) -> str:
        """What an open page dialog says."""
        return (
            " ".join(node.name for node in self.dialog.walk() if node.role == "Text") if self.dialog else ""
        )

    def start_over(self) -> Step:
        if self.dialog:
            return Step(say="Closing this message first.", actions=(press("ESC"),))
        actions = (press("CTRL", "L"), type_text(self.home), press("ENTER"))
        return Step(say="This is not the page I need, so I am going back to the start.", actions=actions)

    def value(self, element_id: str) -> str:
        return self._element(element_id).value

    def point(self, element_id: str) -> dict[str, int]:
        element = self._element(element_id)
        if self.drop_down:
            raise OutOfSightError(Step(say="Closing this list.", actions=(press("ESC"),)))
        y, middle = element.y + self.page_top, (self.page_top + HEIGHT) // 2
        if not self.page_top + _EDGE <= y <= HEIGHT - _EDGE:
            distance = round(y - middle, -2)
            scroll: Action = {
                "type": "scroll",
                "x": WIDTH // 2,
                "y": middle,
                "scroll_x": 0,
                "scroll_y": distance,
            }
            raise OutOfSightError(
                Step(say=f"Scrolling {'down' if distance > 0 else 'up'}.", actions=(scroll,))
            )
        return {"x": element.x, "y": y}

    def click(self, element_id: str) -> Action:
        return click_at(**self.point(element_id))

    def fill(self, **wanted: str) -> tuple[Action, ...]:
        """The actions that put each text in its field. There are none for a field that holds it already."""
        actions: list[Action] = []
        for element_id, text in wanted.items():
            if (present := self.value(element_id)) != text:
                actions += [
                    self.click(element_id),
                    *([press("CTRL", "A")] if present else []),
                    type_text(text),
                ]
        return tuple(actions)

    def choose(self, element_id: str, label: str, conduct: Conduct = Conduct.FINE) -> Step:
        """The next step towards picking `label` in a drop-down."""
        for row in self.drop_down.children if self.drop_down else ():
            if row.name == label:
                return Step(say=f"Choosing {label}.", actions=(click_at(*row.centre),), conduct=conduct)
        return Step(say=f"Opening the {element_id} list.", actions=(self.click(element_id),))

    def answer(self, button: str) -> Action:
        for node in self.dialog.walk() if self.dialog else ():
            if node.role == "Button" and node.name == button:
                return click_at(*node.centre)
        raise OutOfSightError(self.start_over())

    def _element(self, element_id: str) -> Element:
        if element_id not in self.elements:
            raise OutOfSightError(self.start_over())
        return self.elements[element_id]


async def look(browser: Browser, home: str) -> Scene:
    await browser.settle(10)
    on_site = browser.url.startswith(home)
    found = await browser.evaluate(_FIND_ELEMENTS, seconds=5) if on_site else None
    overlaid = browser.screen.popup or browser.window.property("asking")
    overlays = {node.role: node for node in (await read_tree(browser)).children} if overlaid else {}
    return Scene(
        home=home,
        url=browser.url,
        page_top=browser.page_top,
        elements=msgspec.convert(found or {}, dict[str, Element]),
        dialog=overlays.get("Window"),
        drop_down=overlays.get("List"),
    )
