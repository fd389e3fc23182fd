"""The accessibility tree of a session's screen, in the shape that Windows 365 gives."""

import asyncio
from collections import deque
from collections.abc import Iterator

import msgspec

from handrail.local.browser import Browser
from handrail.local.screen import HEIGHT, WIDTH
from handrail.resources import RESOURCES

PROCESS_NAME = "browser"
_SCRIPT = (RESOURCES / "local" / "tree.js").read_text(encoding="utf-8")
_MAX_FRAME_DEPTH = 3
# A longer drop-down scrolls, and which rows it then shows cannot be read.
_MAX_UNSCROLLED_ROWS = 20


class Frame(msgspec.Struct):
    index: int
    x: int
    y: int
    width: int
    height: int


class Node(msgspec.Struct, rename="camel"):
    role: str
    name: str
    x: int
    y: int
    width: int
    height: int
    value: str | None = None
    automation_id: str = ""
    is_interactive: bool = False
    is_password: bool = False
    process_name: str = PROCESS_NAME
    focused: bool = False
    truncated: bool = False
    children: list["Node"] = []
    # The page's script sets these two for this module, which takes them off again.
    frame: Frame | msgspec.UnsetType = msgspec.UNSET
    options: list[str] | msgspec.UnsetType = msgspec.UNSET

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


async def read_tree(browser: Browser) -> Node:
    top, title = browser.page_top, browser.window.title()
    document = Node("Document", title, 0, top, WIDTH, HEIGHT - top, value=browser.url)
    page = await _read_frame(browser, (), 0, top)
    document.children = page.children if page else []
    document.truncated = page.truncated if page else browser.window.property("scriptable")
    controls = msgspec.json.decode(browser.window.describe(), type=list[Node])
    for control in controls:
        _drop_covered(document, control)
    root = Node("Window", title, 0, 0, WIDTH, HEIGHT, children=[*controls, document])
    drop_down = Node("List", "", 0, 0, 0, 0)
    for node in document.walk():
        if node.options is not msgspec.UNSET:
            drop_down.name, drop_down.options, node.options = node.name, node.options, msgspec.UNSET
    if popup := browser.screen.popup:
        drop_down.x, drop_down.y = popup.x(), popup.y()
        drop_down.width, drop_down.height = popup.width(), popup.height()
        _drop_covered(document, drop_down)
        root.children.append(_with_rows(drop_down))
    return root


def limit(root: Node, max_depth: int, max_elements: int) -> Node:
    """Cut the tree level by level, marking each node that lost children."""
    room = max_elements - 1
    queue = deque([(root, 0)])
    while queue:
        node, depth = queue.popleft()
        kept = node.children[: room if depth < max_depth else 0]
        node.truncated |= len(kept) < len(node.children)
        node.children = kept
        room -= len(kept)
        queue.extend((child, depth + 1) for child in kept)
    return root


async def _read_frame(browser: Browser, path: tuple[int, ...], left: int, top: int) -> Node | None:
    described = await browser.evaluate(_SCRIPT, path)
    if described is None:
        return None
    page = msgspec.convert(described, Node)
    nodes = list(page.walk())
    for node in nodes:
        node.x += left
        node.y += top

    async def fill(pane: Node, frame: Frame) -> None:
        pane.frame, pane.truncated = msgspec.UNSET, True
        if frame.index >= 0 and len(path) < _MAX_FRAME_DEPTH:
            inner = await _read_frame(browser, (*path, frame.index), left + frame.x, top + frame.y)
            # Frames are matched by position in a list, so the size confirms that it is the right one.
            if inner and abs(inner.width - frame.width) + abs(inner.height - frame.height) <= 2:
                pane.children, pane.truncated = inner.children, inner.truncated

    await asyncio.gather(*(fill(node, node.frame) for node in nodes if node.frame is not msgspec.UNSET))
    return page


def _drop_covered(parent: Node, cover: Node) -> None:
    def overlaps(node: Node) -> bool:
        across = min(node.x + node.width, cover.x + cover.width) - max(node.x, cover.x)
        down = min(node.y + node.height, cover.y + cover.height) - max(node.y, cover.y)
        return across > 2 and down > 2

    parent.children = [
        node for node in parent.children if node.children or node.focused or not overlaps(node)
    ]
    for node in parent.children:
        _drop_covered(node, cover)


def _with_rows(box: Node) -> Node:
    names, box.options = box.options or [], msgspec.UNSET
    box.truncated = not 0 < len(names) <= _MAX_UNSCROLLED_ROWS
    if not box.truncated:
        height = (box.height - 2) / len(names)
        box.children = [
            Node("ListItem", name, box.x, box.y + 1 + round(row * height), box.width, round(height))
            for row, name in enumerate(names)
        ]
        for row in box.children:
            row.is_interactive = True
    return box
