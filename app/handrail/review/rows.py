"""Actions described by a line of JSON instead of a live screen."""

import difflib
from collections.abc import Iterable

import msgspec

from handrail.domain import actions as a
from handrail.domain import limits
from handrail.domain.assessment import Assessment
from handrail.domain.errors import HandrailError
from handrail.domain.keys import key_name
from handrail.domain.screen import Box, Element, Point
from handrail.domain.value import Value, prepared
from handrail.domain.wording import excerpt
from handrail.review.assess import assess

_WINDOW = Box(0, 0, 1440, 900)
_BAR = Box(0, 0, 1440, 40)
_CONTROL = Box(0, 100, 200, 30)
_SPOT = Point(10, 110)
_ACTIONS: dict[str, a.Action] = {
    "click": a.Click(_SPOT.x, _SPOT.y),
    "double_click": a.DoubleClick(_SPOT.x, _SPOT.y),
    "move": a.Move(_SPOT.x, _SPOT.y),
    "scroll": a.Scroll(_SPOT.x, _SPOT.y, 0, 100),
    "drag": a.Drag((_SPOT, Point(10, 500))),
    "wait": a.Wait(),
    "screenshot": a.Screenshot(),
}


class Row(Value, frozen=True):
    action: str
    id: int | float | str | None = None
    url: str | None = None
    title: str | None = None
    role: str | None = None
    name: str | None = None
    text: str | None = None  # what is typed, or the keys, as in "ctrl+enter"
    context: str | None = None


def parse_rows(lines: Iterable[str]) -> list[Row]:
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                rows.append(_parse_row(line))
        except (msgspec.DecodeError, RecursionError, HandrailError) as error:
            cause = str(error).rstrip(".")
            raise HandrailError(f"Line {number} is not one action as a JSON object: {cause}.") from None
    return rows


def _parse_row(line: str) -> Row:
    if len(line) > 10 * limits.TEXT_CHARACTERS:
        raise HandrailError(f"it is longer than {10 * limits.TEXT_CHARACTERS:,} characters")
    fields = msgspec.json.decode(line, type=prepared(dict[str, object]))
    # Other fields, such as a label, are ignored. One of ours misspelt would lower the risk unnoticed.
    absent = [name for name in Row.__struct_fields__ if name not in fields]
    for key in fields.keys() - set(Row.__struct_fields__):
        if close := difflib.get_close_matches(key[:40].strip().lower(), absent, n=1, cutoff=0.85):
            raise HandrailError(f"“{excerpt(key)}” should be written “{close[0]}”")
    row = msgspec.convert(fields, prepared(Row))
    _action(row)
    return row


def _action(row: Row) -> a.Action:
    kind = row.action.strip().lower()
    if kind == "type":
        return a.Type(row.text or "")
    if kind == "keypress":
        return a.Keypress(tuple(key_name(key.strip()) for key in (row.text or "").split("+")))
    if kind not in _ACTIONS:
        known = ", ".join([*_ACTIONS, "type", "keypress"])
        raise HandrailError(f"the action “{excerpt(row.action)}” is not one of {known}")
    return _ACTIONS[kind]


def assess_row(row: Row) -> Assessment:
    """Builds the screen that the row describes, so that it is rated exactly as a live action is."""
    title = row.title or ""
    role = (row.role or "").strip()
    control = Element(role, row.name or "", _CONTROL, interactive=True, focused=True)
    page = Element(
        "Document",
        title,
        _WINDOW,
        children=(Element("Group", row.context or "", _CONTROL, children=(control,)),),
    )
    bar = Element("Edit", "Address and search bar", _BAR, value=row.url or "")
    window = Element("Window", title, _WINDOW, app="browser", children=(bar, page))
    _, (found,) = assess([_action(row)], window, sites=(), recent=())
    return found
