"""Questions put to the accessibility tree: what is at a point, what has focus, which site is this."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from handrail.domain.assessment import Place, Target
from handrail.domain.screen import Element, Point
from handrail.review import places

_ROLES = {
    "hyperlink": "link",
    **dict.fromkeys(("edit", "textbox", "searchbox", "spinner", "spinbutton", "textarea"), "field"),
    **dict.fromkeys(("combobox", "select"), "drop-down"),
    **dict.fromkeys(("checkbox", "switch"), "checkbox"),
    **dict.fromkeys(("radiobutton", "radio"), "option"),
    **dict.fromkeys(("listitem", "option"), "list item"),
    **dict.fromkeys(("dataitem", "row"), "row"),
    **dict.fromkeys(("menuitem", "menuitemcheckbox", "menuitemradio"), "menu item"),
    **dict.fromkeys(("window", "dialog", "alertdialog"), "window"),
    "splitbutton": "button",
    "tabitem": "tab",
    "treeitem": "tree item",
    "headeritem": "column heading",
    "img": "image",
    "": "control",
    "custom": "control",
}
FIELDS = ("field", "drop-down", "document")
# Cutting the children of one of these hides no other control.
_LEAVES = ("button", "link", "field", "checkbox", "option", "tab", "menu item")
_BACKGROUNDS = ("window", "pane", "document")
_ADDRESS_BAR = re.compile(
    r"address and search bar|search (with .* )?or enter (web )?address|adress- und suchleiste"
    r"|barre d.adresse et de recherche|barra de direcciones y de búsqueda",
    re.IGNORECASE,
)
_CONTEXT_CHARACTERS = 600


def plain_role(role: str) -> str:
    key = role.lower().removeprefix("controltype.").replace(" ", "")
    return _ROLES.get(key, key if key.isalpha() else "control")


def _tidy(name: str) -> str:
    """Without the zero-width characters that apps leave in names."""
    if not name.isascii():
        name = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    return " ".join(name.split())


@dataclass(eq=False, slots=True)
class Node:
    element: Element
    parent: "Node | None"
    index: int
    end: int = 0  # the index after its last descendant

    @property
    def role(self) -> str:
        return plain_role(self.element.role)

    @property
    def area(self) -> int:
        return self.element.box.width * self.element.box.height

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


class Tree:
    def __init__(self, root: Element | None) -> None:
        self._nodes: list[Node] = []
        waiting: list[tuple[Element, Node | None]] = [(root, None)] if root else []
        while waiting:
            element, parent = waiting.pop()
            node = Node(element, parent, len(self._nodes), len(self._nodes) + 1)
            self._nodes.append(node)
            if element.children:
                waiting += [(child, node) for child in reversed(element.children)]
        for node in reversed(self._nodes):
            if node.parent and node.end > node.parent.end:
                node.parent.end = node.end
        self._window = Place(places.app_name(root.app), _tidy(root.name)) if root else Place()

    def inside(self, node: Node) -> list[Node]:
        return self._nodes[node.index + 1 : node.end]

    def _browser_parts(self) -> Iterator[Node]:
        """The browser's own controls and its documents, but nothing that a page puts in those."""
        index = 0
        while places.is_browser(self._window) and index < len(self._nodes):
            node = self._nodes[index]
            yield node
            index = node.end if node.role == "document" else index + 1

    @cached_property
    def address_bar(self) -> Node | None:
        bars = [
            node
            for node in self._browser_parts()
            if node.role in ("field", "drop-down") and _ADDRESS_BAR.fullmatch(_tidy(node.element.name))
        ]
        return bars[0] if len(bars) == 1 else None

    @cached_property
    def address(self) -> str:
        """Empty while the bar holds something that was typed there and is not the page's address."""
        if not self.address_bar:
            return ""
        bar = self.address_bar.element
        loaded = [node.element.value for node in self._browser_parts() if node.role == "document"]
        hosts = [places.split_address(value)[0] for value in loaded if ":" in value]
        shown = places.split_address(bar.value)[0]
        agrees = any(places.same_site(shown, host) for host in hosts) if hosts else not bar.focused
        return bar.value if agrees else ""

    @cached_property
    def place(self) -> Place:
        return Place(self._window.app, self._window.title, places.split_address(self.address)[0])

    @cached_property
    def focused(self) -> Node | None:
        found = [node for node in self._nodes if node.element.focused and self._can_be_target(node)]
        return found[-1] if found else None

    @cached_property
    def reports_focus(self) -> bool:
        return self._window.app == places.LOCAL_BROWSER or any(node.element.focused for node in self._nodes)

    @cached_property
    def shows_password_field(self) -> bool:
        return any(node.element.password for node in self._nodes)

    def _can_be_target(self, node: Node) -> bool:
        # Outside a browser, a document is where the writing goes.
        if node.role == "document":
            return node.element.interactive and not places.is_browser(self._window)
        return node.role not in _BACKGROUNDS

    def at(self, point: Point) -> Node | None:
        """The control that a click would land on, or None if the tree cannot say."""
        hits = [node for node in self._nodes if node.element.box.holds(point)]
        if not hits or hits[0].parent:
            return None
        # Dialogs and menus lie on top of whatever else is listed at that point.
        top = [node for node in hits if node.role in ("window", "menu") or not node.parent][-1]
        hits = [node for node in reversed(hits) if top.index <= node.index < top.end]
        usable = [node for node in hits if node.parent and self._can_be_target(node)]
        candidates = [node for node in usable if node.element.interactive or node.role in _LEAVES]
        candidates = candidates or [node for node in usable if _tidy(node.element.name)]
        if not candidates:
            return None
        best = min(candidates, key=lambda node: node.area)
        cut = [node for node in hits if node.element.truncated]
        if best.role in _LEAVES:
            cut = [node for node in cut if node.area < best.area and not best.index <= node.index < best.end]
        return None if cut else best

    def name(self, node: Node) -> str:
        """A control with no name of its own goes by the first words inside it."""
        holders = [node] if node.role in FIELDS else [node, *self.inside(node)[:8]]
        return next(filter(None, (_tidy(holder.element.name) for holder in holders)), "")

    def target(self, node: Node) -> Target:
        return Target(node.role, self.name(node), node.element.box, node.element.password)

    def _holder(self, node: Node) -> Node | None:
        dialogs = (above for above in node.ancestors() if above.role == "window" and self._is_dialog(above))
        groups = (above for above in node.ancestors() if above.role == "group")
        return next(dialogs, None) or next(groups, None)

    def in_form(self, node: Node) -> bool:
        if not (holder := self._holder(node)):
            return False
        return holder.role == "window" or any(part.role in FIELDS for part in self.inside(holder))

    def context(self, node: Node) -> str:
        """The words of the dialog that a control is in, or else of its form."""
        holder = self._holder(node)
        if not holder:
            return ""
        parts = [part for part in (holder, *self.inside(holder)[:60]) if part.role not in ("button", "link")]
        return " ".join(part.element.name for part in parts)[:_CONTEXT_CHARACTERS]

    def _is_dialog(self, window: Node) -> bool:
        """A message box is a top-level window too, but one with little in it."""
        return bool(window.parent) or (window.end <= 30 and not places.is_browser(self._window))

    def submit_buttons(self, field: Node) -> list[Node]:
        """The buttons that Enter in this field might press."""
        for holder in field.ancestors():
            buttons = [node for node in self.inside(holder) if node.role == "button"]
            if holder.role in ("document", "window"):
                return [node for node in buttons if node.index > field.index][:6]
            if buttons:
                return buttons[:20]
        return []
