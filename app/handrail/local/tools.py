"""The MCP tools. Each is its arguments, which also give its schema, and what it does."""

import asyncio
import base64
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from PySide6.QtCore import QRect, QUrl

from handrail.local.accessibility import PROCESS_NAME, limit, read_tree
from handrail.local.browser import Browser, NavigationError
from handrail.local.devices import PIXELS_PER_NOTCH, UnknownKeyError
from handrail.local.screen import HEIGHT, WIDTH

ButtonName = Literal["Left", "Right", "Middle", "Forward", "Backward"]
_DRAG_STEPS = 8
_MAX_TYPED_KEYS = 20_000


class ToolError(Exception):
    """The arguments were well formed, but the tool could not do it."""


class Tool(msgspec.Struct, rename="camel", forbid_unknown_fields=True, frozen=True):
    async def run(self, browser: Browser) -> object:
        """Gives text, a PNG as bytes, or a value to send as JSON."""
        raise NotImplementedError


def _check_point(x: int, y: int) -> None:
    if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
        raise ToolError(f"The point ({x}, {y}) is outside the {WIDTH}x{HEIGHT} screen.")


class MoveMouse(Tool, frozen=True):
    """Move the pointer."""

    x: int
    y: int

    async def run(self, browser: Browser) -> str:
        _check_point(self.x, self.y)
        browser.devices.move(self.x, self.y)
        return "Moved."


class Click(Tool, frozen=True):
    """Click at a point, or at the pointer."""

    x: int | None = None
    y: int | None = None
    button: ButtonName = "Left"
    click_count: Annotated[int, Meta(ge=1, le=2)] = 1

    async def run(self, browser: Browser) -> str:
        devices = browser.devices
        if self.x is not None and self.y is not None:
            await MoveMouse(self.x, self.y).run(browser)
        elif (self.x, self.y) != (None, None):
            raise ToolError("Give both x and y, or neither.")
        devices.begin_gesture()
        for _ in range(self.click_count):
            devices.press(self.button)
            devices.release(self.button)
        await browser.catch_up()
        return "Clicked."


class DragMouse(Tool, frozen=True):
    """Drag in a straight line."""

    start_x: int
    start_y: int
    end_x: int
    end_y: int
    button: ButtonName = "Left"

    async def run(self, browser: Browser) -> str:
        _check_point(self.end_x, self.end_y)
        await MoveMouse(self.start_x, self.start_y).run(browser)
        browser.devices.begin_gesture()
        browser.devices.press(self.button)
        for step in range(1, _DRAG_STEPS + 1):
            browser.devices.move(
                self.start_x + (self.end_x - self.start_x) * step // _DRAG_STEPS,
                self.start_y + (self.end_y - self.start_y) * step // _DRAG_STEPS,
            )
            # Pages are given one move for each frame that they draw.
            await asyncio.sleep(0.017)
        browser.devices.release(self.button)
        await browser.catch_up()
        return "Dragged."


class Scroll(Tool, frozen=True):
    """Turn the wheel by up to 20 notches. Positive is right or down."""

    x: int
    y: int
    scroll_x: int = 0
    scroll_y: int = 0

    async def run(self, browser: Browser) -> str:
        await MoveMouse(self.x, self.y).run(browser)
        right, down = (max(-20, min(20, turn)) * PIXELS_PER_NOTCH for turn in (self.scroll_x, self.scroll_y))
        browser.devices.scroll(right, down)
        await browser.catch_up()
        return "Scrolled."


class TypeText(Tool, frozen=True):
    """Enter text in the focused control, at once or key by key."""

    text: str
    use_paste: bool = True

    async def run(self, browser: Browser) -> str:
        if self.use_paste:
            browser.devices.paste(self.text)
        elif len(self.text) > _MAX_TYPED_KEYS:
            raise ToolError(f"At most {_MAX_TYPED_KEYS} characters can be typed key by key.")
        else:
            for character in self.text.replace("\r\n", "\n"):
                browser.devices.type(character)
                await asyncio.sleep(0)
        await browser.catch_up()
        return f"Typed {len(self.text)} characters."


class PressKeys(Tool, frozen=True):
    """Press keys together."""

    keys: Annotated[tuple[str, ...], Meta(min_length=1, max_length=16)]

    async def run(self, browser: Browser) -> str:
        try:
            browser.devices.chord(self.keys)
        except UnknownKeyError as error:
            raise ToolError(str(error)) from error
        await browser.catch_up()
        return "Pressed."


class WaitMilliseconds(Tool, frozen=True):
    """Wait for up to five seconds."""

    ms: int

    async def run(self, browser: Browser) -> str:
        ms = max(0, min(5000, self.ms))
        await asyncio.sleep(ms / 1000)
        return f"Waited {ms} ms."


class TakeScreenshot(Tool, frozen=True):
    """A PNG of the screen, or of a rectangle on it."""

    x: int | None = None
    y: int | None = None
    width: Annotated[int, Meta(ge=1)] | None = None
    height: Annotated[int, Meta(ge=1)] | None = None

    async def run(self, browser: Browser) -> bytes:
        given = [part for part in (self.x, self.y, self.width, self.height) if part is not None]
        if not given:
            return await browser.screen.png()
        if len(given) < 4:
            raise ToolError("Give all of x, y, width and height, or none.")
        x, y, width, height = given
        _check_point(x, y)
        _check_point(x + width - 1, y + height - 1)
        return await browser.screen.png(QRect(x, y, width, height))


class GetScreenSize(Tool, frozen=True):
    """The screen's size in pixels."""

    async def run(self, browser: Browser) -> object:
        return {"width": WIDTH, "height": HEIGHT}


class GetAccessibilityTree(Tool, frozen=True):
    """The controls and text that can be seen."""

    max_depth: Annotated[int, Meta(ge=1, le=10)] = 3
    max_elements: Annotated[int, Meta(ge=1, le=2000)] = 500

    async def run(self, browser: Browser) -> object:
        tree = await read_tree(browser)
        if await browser.wait_for_first_picture():  # asked second, since a page may arrive at any moment
            tree = await read_tree(browser)
        return limit(tree, self.max_depth, self.max_elements)


class ListWindows(Tool, frozen=True):
    """The visible windows. The browser is the only one."""

    async def run(self, browser: Browser) -> object:
        window = {"handle": 1, "title": browser.window.title(), "processName": PROCESS_NAME}
        bounds = {"x": 0, "y": 0, "width": WIDTH, "height": HEIGHT}
        return [{**window, "isBrowser": True, "isVisible": True, **bounds}]


class BrowserNavigate(Tool, frozen=True):
    """Open an http or https address and wait until it has loaded."""

    url: str
    wait_until: Literal["load", "networkidle0", "networkidle2"] = "load"
    timeout_ms: Annotated[int, Meta(ge=1000, le=120_000)] = 30_000

    async def run(self, browser: Browser) -> str:
        url = QUrl(self.url)
        if url.scheme() not in ("http", "https") or not url.host():
            raise ToolError("The address must be a whole http:// or https:// URL.")
        try:
            await browser.start_at(self.url, self.timeout_ms / 1000)
        except NavigationError as error:
            raise ToolError(f"Could not open {url.host()}: {error}.") from error
        return "Loaded."


class BrowserGetUrl(Tool, frozen=True):
    """The address of the page in front."""

    async def run(self, browser: Browser) -> str:
        return browser.url


TOOLS: dict[str, type[Tool]] = {
    "click": Click,
    "move_mouse": MoveMouse,
    "drag_mouse": DragMouse,
    "scroll": Scroll,
    "type_text": TypeText,
    "press_keys": PressKeys,
    "wait_milliseconds": WaitMilliseconds,
    "take_screenshot": TakeScreenshot,
    "get_screen_size": GetScreenSize,
    "get_accessibility_tree": GetAccessibilityTree,
    "list_windows": ListWindows,
    "browser_navigate": BrowserNavigate,
    "browser_get_url": BrowserGetUrl,
}


def list_tools() -> list[dict[str, Any]]:
    _, schemas = msgspec.json.schema_components(TOOLS.values())
    return [
        {"name": name, "description": tool.__doc__, "inputSchema": schemas[tool.__name__]}
        for name, tool in TOOLS.items()
    ]


async def call_tool(tool: Tool, browser: Browser) -> dict[str, Any]:
    try:
        result = await tool.run(browser)
    except ToolError as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}
    if isinstance(result, bytes):
        data = base64.b64encode(result).decode()
        return {"content": [{"type": "image", "data": data, "mimeType": "image/png"}]}
    text = result if isinstance(result, str) else msgspec.json.encode(result).decode()
    return {"content": [{"type": "text", "text": text}]}
