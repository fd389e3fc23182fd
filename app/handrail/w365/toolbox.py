"""The computer's other tools: which are offered to an agent, and how to read what they return."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from handrail.domain.errors import HandrailError, InvalidAction
from handrail.domain.ports import Tool
from handrail.domain.value import prepared
from handrail.w365.mcp import SECONDS, Result, ToolInfo

MESSAGE_BYTES = 4_000_000
_LONGEST_MILLISECONDS = 120_000

# A tool that is not named here is never offered: nobody has judged which group may have it. Neither are
# those that return only a picture, since a function's result is text.
_BROWSER = """
    back click click_ref click_xy close_tab create_tabs drag eval_js execute_batch fill_form find_text forward
    get_cookies get_html get_page_state get_text get_title get_url handle_dialog hover_ref keypress_ref
    list_tabs navigate new_tab pdf_save press_keys query_text reload scroll_ref scroll_xy select_option
    set_cookies set_file_input_ref set_viewport snapshot switch_tab type type_ref type_text wait_for
"""
_MEMBERS = {
    "shell": "execute_shell_command get_system_info kill_process launch_application list_processes",
    "python": "execute_python_code",
    "browser": " ".join(f"browser_{name}" for name in _BROWSER.split()),
    "windows": "activate_window clipboard_read clipboard_write close_window desktop_reset focus_browser "
    "list_windows resize_window",
    "accessibility": "analyze_screen find_ui_element get_accessibility_tree",
}
_GROUPS = {name: group for group, names in _MEMBERS.items() for name in names.split()}
_READS = re.compile(r"(browser_)?(get|list|find|query|wait|analyze|take)_.*|browser_snapshot|clipboard_read")
_NO_WINDOW = re.compile(
    r"no |could not|couldn't|failed|unable|(browser|window)\b.*not found\.?$", re.IGNORECASE
)
_TYPED = ("text", "value", "promptText")


def offered(tools: Mapping[str, ToolInfo]) -> tuple[Tool, ...]:
    return tuple(
        Tool(name, _GROUPS[name], tool.description or "", _parameters(tool.input_schema))
        for name, tool in tools.items()
        if name in _GROUPS
    )


def _parameters(schema: dict[str, Any]) -> str:
    """Without `sessionId`: the agent does not choose the computer."""
    shown = {"type": "object"} | schema
    shown["properties"] = {k: v for k, v in (schema.get("properties") or {}).items() if k != "sessionId"}
    shown["required"] = [name for name in schema.get("required") or () if name != "sessionId"]
    return msgspec.json.encode(shown).decode()


def parse_arguments(name: str, text: str, tools: Mapping[str, ToolInfo]) -> dict[str, Any]:
    if name not in _GROUPS or name not in tools:
        raise InvalidAction(f"This computer offers no tool called {name[:60]!r}.")
    if len(text.encode(errors="replace")) > MESSAGE_BYTES:
        raise InvalidAction(f"The arguments of {name} are larger than the computer's limit of 4 MB.")
    try:
        arguments = msgspec.json.decode(text or "{}", type=prepared(dict[str, Any]))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InvalidAction(f"The arguments of {name} must be a JSON object.") from None
    arguments.pop("sessionId", None)
    return arguments


def only_reads(name: str) -> bool:
    return bool(_READS.fullmatch(name))


def seconds_for(arguments: dict[str, Any]) -> float:
    asked = arguments.get("timeoutMs")
    if not isinstance(asked, int | float):
        return SECONDS
    return SECONDS + (asked if 0 < asked < _LONGEST_MILLISECONDS else _LONGEST_MILLISECONDS) / 1000


def _has_failed(name: str, result: Result) -> bool:
    """Each sign counts for its own tool only, since a page's text can look like any of them."""
    if result.is_error:
        return True
    if name == "browser_eval_js":
        return result.text.startswith("JavaScript error:")
    if name in ("activate_window", "focus_browser"):
        return bool(_NO_WINDOW.match(result.text.partition("\n")[0]))
    match name, result.json():
        case "execute_shell_command" | "execute_python_code", dict(found):
            return not found.get("success", not found.get("exitCode"))
        case ("close_window", {"closed": False}) | ("kill_process", {"killed": False}):
            return True
        case "browser_create_tabs" | "browser_execute_batch" | "desktop_reset", dict(found):
            return bool(found.get("failed") or found.get("failedCount"))
    return False


def _typed(arguments: object) -> Iterator[str]:
    if isinstance(arguments, dict):
        yield from (text for key in _TYPED if isinstance(text := arguments.get(key), str) and text)
        arguments = list(arguments.values())
    if isinstance(arguments, list):
        for inner in arguments:
            yield from _typed(inner)


def output(name: str, arguments: dict[str, Any], result: Result) -> str:
    text = result.text
    if not _has_failed(name, result):
        return f"{text}\n(Its picture is left out. Take a screenshot.)".strip() if result.image else text
    for typed in () if only_reads(name) else _typed(arguments):
        text = text.replace(typed, "…").replace(msgspec.json.encode(typed).decode()[1:-1], "…")
    raise HandrailError(f"{name} reported a failure: {text}")
