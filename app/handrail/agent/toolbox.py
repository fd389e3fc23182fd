"""The functions that the model is offered beside the computer, and what a call to one becomes."""

from collections.abc import Mapping
from typing import Any

import msgspec

from handrail.agent.functions import Function
from handrail.domain import limits
from handrail.domain.actions import Ask, AskQuestion, AskTakeover, CallFunction
from handrail.domain.errors import HandrailError, InvalidAction
from handrail.domain.ports import Tool
from handrail.domain.value import prepared

# Name: the action, its one parameter, and what the model is told.
_BUILT_IN: dict[str, tuple[type[Ask], str, str]] = {
    "ask_reviewer": (AskQuestion, "question", "Ask the reviewer a question and wait for the answer."),
    "request_takeover": (
        AskTakeover,
        "reason",
        "Ask the reviewer to take control of the computer, as for a sign-in, and wait to get it back.",
    ),
}


def too_deep(value: object, levels: int = limits.ARGUMENT_NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(too_deep(item, levels - 1) for item in inner)


class Toolbox:
    def __init__(self, functions: Mapping[str, Function], tools: tuple[Tool, ...]) -> None:
        self._functions = functions
        self._declared: dict[str, dict[str, Any]] = {}
        for name, (_, parameter, description) in _BUILT_IN.items():
            schema = {
                "type": "object",
                "properties": {parameter: {"type": "string"}},
                "required": [parameter],
            }
            self._declare(name, description, schema)
        for function in functions.values():
            self._declare(function.name, function.description, function.parameters)
        for tool in tools:
            self._declare(tool.name, tool.description, msgspec.json.decode(tool.parameters))

    def _declare(self, name: str, description: str, schema: dict[str, Any]) -> None:
        if name in self._declared:
            raise HandrailError(f"Two of the agent's tools are called {name}. Rename the profile's function.")
        self._declared[name] = {
            "type": "function",
            "name": name,
            "description": description,
            "parameters": {"type": "object", "properties": {}} | schema,
            "strict": False,
        }

    @property
    def declarations(self) -> list[dict[str, Any]]:
        """Plain data, so that the framework has nothing it could run."""
        return list(self._declared.values())

    def action(self, name: str, arguments: str) -> CallFunction | Ask:
        if name not in self._declared:
            raise InvalidAction(f"There is no function called {name[:64]!r}.")
        values = _parse(name, arguments)
        if name in _BUILT_IN:
            ask, parameter, _ = _BUILT_IN[name]
            text = values.get(parameter)
            if not isinstance(text, str) or not text.strip():
                raise InvalidAction(f"{name} needs a {parameter}, as text.")
            return ask(text)
        # Written afresh, so that a repeated key cannot show one value and run another.
        call = CallFunction(name, msgspec.json.encode(values).decode())
        if name in self._functions:
            self._functions[name].bind(call.arguments)
        return call


def _parse(name: str, arguments: str) -> dict[str, Any]:
    if len(arguments) > limits.TEXT_CHARACTERS:
        raise InvalidAction(f"The arguments of {name} are longer than {limits.TEXT_CHARACTERS:,} characters.")
    nested = InvalidAction(f"The arguments of {name} are nested more than {limits.ARGUMENT_NESTING} deep.")
    try:
        values = msgspec.json.decode(arguments or "{}", type=prepared(dict[str, Any]))
    except RecursionError:
        raise nested from None
    except (msgspec.DecodeError, UnicodeError):
        raise InvalidAction(f"The arguments of {name} are not a valid JSON object.") from None
    if too_deep(values):
        raise nested
    return values
