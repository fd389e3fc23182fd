"""What an agent can ask for, and how a model's raw request becomes one of those."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from handrail.domain import limits
from handrail.domain.errors import InvalidAction
from handrail.domain.keys import key_name
from handrail.domain.screen import Point, Size
from handrail.domain.value import Value, prepared


class Click(Value, frozen=True, tag="click"):
    x: int
    y: int
    button: Literal["left", "right", "wheel", "back", "forward"] = "left"


class DoubleClick(Value, frozen=True, tag="double_click"):
    x: int
    y: int


class Move(Value, frozen=True, tag="move"):
    x: int
    y: int


class Drag(Value, frozen=True, tag="drag"):
    """The computer drags straight from the first point to the last, so `parse_action` keeps only those."""

    path: Annotated[tuple[Point, ...], msgspec.Meta(min_length=2, max_length=limits.DRAG_POINTS)]


_Distance = Annotated[int, msgspec.Meta(ge=-1_000_000, le=1_000_000)]


class Scroll(Value, frozen=True, tag="scroll"):
    x: int
    y: int
    scroll_x: _Distance
    scroll_y: _Distance


class Keypress(Value, frozen=True, tag="keypress"):
    keys: Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=limits.KEYS_PER_CHORD)]


class Type(Value, frozen=True, tag="type"):
    text: Annotated[str, msgspec.Meta(max_length=limits.TEXT_CHARACTERS)]


class Wait(Value, frozen=True, tag="wait"):
    pass


class Screenshot(Value, frozen=True, tag="screenshot"):
    pass


class CallFunction(Value, frozen=True, tag="function"):
    """One of the user's Python functions, or one of the computer's other tools."""

    name: str
    arguments: str  # a JSON object


class AskQuestion(Value, frozen=True, tag="question"):
    question: str


class AskTakeover(Value, frozen=True, tag="takeover"):
    reason: str


PointAction = Click | DoubleClick | Move | Scroll
ComputerAction = PointAction | Drag | Keypress | Type | Wait | Screenshot
Look = Wait | Screenshot
Ask = AskQuestion | AskTakeover
Action = ComputerAction | CallFunction | Ask


def parse_action(raw: object) -> ComputerAction:
    """Check one action as a model wrote it."""
    if not isinstance(raw, Mapping):
        raise InvalidAction("An action must be an object with a type.")
    kind: Any = raw.get("type")
    try:
        action: ComputerAction = msgspec.convert(raw, prepared(ComputerAction))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidAction(f"The action {str(kind)[:40]!r} cannot be run: {str(error)[:200]}.") from None
    if isinstance(action, Keypress):
        return Keypress(tuple(map(key_name, action.keys)))
    if raw.get("keys") and isinstance(action, PointAction | Drag):
        raise InvalidAction(
            f"This computer cannot hold keys down during a {kind}. Use the mouse and the keyboard separately."
        )
    if isinstance(action, Drag):
        return Drag((action.path[0], action.path[-1]))
    return action


def points(action: Action) -> tuple[Point, ...]:
    """Where on the screen an action lands."""
    if isinstance(action, PointAction):
        return (Point(action.x, action.y),)
    return action.path if isinstance(action, Drag) else ()


def with_points(action: Action, moved: tuple[Point, ...]) -> Action:
    if isinstance(action, PointAction):
        return msgspec.structs.replace(action, x=moved[0].x, y=moved[0].y)
    return Drag(moved) if isinstance(action, Drag) else action


def require_on_screen(action: Action, screen: Size) -> None:
    for point in points(action):
        if not (0 <= point.x < screen.width and 0 <= point.y < screen.height):
            raise InvalidAction(
                f"The point ({point.x}, {point.y}) is off the screen, "
                f"which is {screen.width} by {screen.height} pixels."
            )
