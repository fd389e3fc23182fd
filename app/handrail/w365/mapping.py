"""An agent's actions as calls to a computer's tools."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from handrail.domain import actions
from handrail.domain.keys import key_name
from handrail.domain.screen import Box, Point, Size
from handrail.domain.value import Value
from handrail.w365.mcp import ToolInfo

PIXELS_PER_NOTCH = 100
MOST_NOTCHES = 20
WAIT_MILLISECONDS = 500
_BUTTONS = {"left": "Left", "right": "Right", "wheel": "Middle", "back": "Backward", "forward": "Forward"}
_CONTROL_KEYS = {"\n": "enter", "\r": "enter", "\t": "tab"}


class ToolCall(NamedTuple):
    name: str
    arguments: dict[str, Any]


class Scale(Value, frozen=True):
    """On a high-DPI screen, a screenshot's pixels are not the ones that the pointer moves in."""

    frame: Size
    device: Size

    def to_device(self, point: Point) -> tuple[int, int]:
        """By pixel centres, so the result is on the screen whenever the point is in the frame."""
        return (
            (2 * point.x + 1) * self.device.width // (2 * self.frame.width),
            (2 * point.y + 1) * self.device.height // (2 * self.frame.height),
        )

    def to_frame(self, x: float, y: float, width: float, height: float) -> Box:
        across, down = self.frame.width / self.device.width, self.frame.height / self.device.height
        left, top = round(x * across), round(y * down)
        return Box(left, top, round((x + width) * across) - left, round((y + height) * down) - top)


def _notches(pixels: int) -> int:
    turns = min(MOST_NOTCHES, max(1, round(abs(pixels) / PIXELS_PER_NOTCH)))
    return turns * ((pixels > 0) - (pixels < 0))


def _takes(tools: Mapping[str, ToolInfo], tool: str, argument: str) -> bool:
    return tool in tools and tools[tool].takes(argument)


def for_agent(action: actions.ComputerAction, scale: Scale, tools: Mapping[str, ToolInfo]) -> list[ToolCall]:
    actions.require_on_screen(action, scale.frame)
    points = [scale.to_device(point) for point in actions.points(action)]
    at = dict(zip("xy", points[0], strict=True)) if points else {}
    match action:
        case actions.Click(button=button):
            return [ToolCall("click", at | {"button": _BUTTONS[button], "clickCount": 1})]
        case actions.DoubleClick():
            return [ToolCall("click", at | {"button": "Left", "clickCount": 2})]
        case actions.Move():
            return [ToolCall("move_mouse", at)]
        case actions.Drag():
            ends = zip(("startX", "startY", "endX", "endY"), points[0] + points[-1], strict=True)
            return [ToolCall("drag_mouse", dict(ends))]
        case actions.Scroll(scroll_x=right, scroll_y=down):
            name = "delta" if _takes(tools, "scroll", "deltaY") else "scroll"
            return [ToolCall("scroll", at | {f"{name}X": _notches(right), f"{name}Y": _notches(down)})]
        case actions.Keypress(keys=keys):
            return [ToolCall("press_keys", {"keys": [key_name(key) for key in keys]})]
        case actions.Type(text=text):
            return [ToolCall("type_text", {"text": text})]
        case actions.Wait():
            return [ToolCall("wait_milliseconds", {"ms": WAIT_MILLISECONDS})]
        case actions.Screenshot():
            return []  # the engine takes a frame after every call


def for_person(action: actions.ComputerAction, scale: Scale, tools: Mapping[str, ToolInfo]) -> list[ToolCall]:
    """What a person types may be a password, which must not pass through the clipboard."""
    if not isinstance(action, actions.Type):
        return for_agent(action, scale, tools)
    if _takes(tools, "type_text", "usePaste"):
        return [ToolCall("type_text", {"text": action.text, "usePaste": False})]
    return [ToolCall("press_keys", {"keys": _chord(letter)}) for letter in action.text.replace("\r\n", "\n")]


def _chord(letter: str) -> list[str]:
    if letter.isupper() and len(letter.lower()) == 1:
        return ["shift", letter.lower()]
    return [_CONTROL_KEYS.get(letter) or ("space" if letter == " " else letter)]
