"""The accessibility tree, from the service's JSON to `Element`s in frame pixels."""

from typing import Any

from handrail.domain.screen import Element
from handrail.w365.mapping import Scale

ARGUMENTS = {"maxDepth": 10, "maxElements": 2000}  # the most that the service gives
DEPTH = 32
NODES = 5000
_CHARACTERS = 2000
# For older trees, which do not say what is interactive.
_INTERACTIVE_ROLES = {
    *("button", "checkbox", "combobox", "edit", "hyperlink", "link", "listitem", "menuitem"),
    *("radiobutton", "slider", "spinner", "splitbutton", "tabitem", "textbox", "treeitem"),
}


def _text(value: object) -> str:
    # The service cuts long values, sometimes in the middle of a surrogate pair.
    return "" if value is None else str(value)[:_CHARACTERS].encode(errors="replace").decode()


def _number(value: object) -> float:
    return value if isinstance(value, int | float) and -1e7 < value < 1e7 else 0


def parse_tree(root: object, scale: Scale) -> Element | None:
    """What lies past the limits is left out, and its parent is marked as truncated."""
    room = NODES

    def element(node: dict[str, Any], depth: int, app: str) -> Element:
        nonlocal room
        room -= 1
        app = _text(node.get("processName")) or app
        role, password = _text(node.get("role")), bool(node.get("isPassword"))
        bounds = node["bounds"] if isinstance(node.get("bounds"), dict) else node
        listed = node["children"] if isinstance(node.get("children"), list) else []
        children = tuple(
            element(child, depth + 1, app)
            for child in listed
            if isinstance(child, dict) and depth < DEPTH and room > 0
        )
        return Element(
            role=role,
            name=_text(node.get("name")),
            box=scale.to_frame(*(_number(bounds.get(side)) for side in ("x", "y", "width", "height"))),
            value="" if password else _text(node.get("value")),
            app=app,
            interactive=bool(node.get("isInteractive", role.lower() in _INTERACTIVE_ROLES)),
            password=password,
            focused=bool(node.get("focused")),
            truncated=bool(node.get("truncated")) or len(children) < len(listed),
            children=children,
        )

    return element(root, 1, "") if isinstance(root, dict) and "role" in root else None
