"""The user's own Python functions, which a profile names as `module:attribute`."""

import asyncio
import inspect
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

import pydantic
import pydantic_core
from agent_framework import FunctionTool, tool

from handrail.agent.text import bounded
from handrail.domain.errors import HandrailError, InvalidAction
from handrail.settings.home import home_folder


def load(reference: str) -> Callable[..., Any]:
    module, _, attribute = reference.partition(":")
    if not module or not attribute:
        raise HandrailError(
            f"The agent profile's function {reference!r} must be written as module:attribute."
        )
    # An installed app has no other place for the user's modules. Last, so that they shadow nothing.
    folder = str(home_folder() / "functions")
    if folder not in sys.path:
        sys.path.append(folder)
    sys.path_importer_cache.pop(folder, None)
    try:
        function: object = pkgutil.resolve_name(reference)
    except (Exception, SystemExit) as error:
        raise HandrailError(
            f"The agent profile's function {reference!r} cannot be loaded. {_describe(error)}"
        ) from None
    if not callable(function):
        raise HandrailError(f"The agent profile names {reference!r}, which is not a function.")
    return function


async def run(name: str, function: Callable[..., Any], /, *values: object, **named: object) -> object:
    try:
        if inspect.iscoroutinefunction(function):
            return await function(*values, **named)
        result = await asyncio.to_thread(function, *values, **named)
        return await result if inspect.isawaitable(result) else result
    except (Exception, SystemExit) as error:
        raise HandrailError(f"The function {name} failed. {_describe(error)}") from None


def _describe(error: BaseException) -> str:
    return bounded(f"{type(error).__name__}: {error}", 2_000)


class Function:
    """Described to the model by its signature and docstring."""

    def __init__(self, name: str, reference: str) -> None:
        self.name = name
        self._function = found = load(reference)
        description = None
        if isinstance(found, FunctionTool) and found.func:
            self._function, description = found.func, found.description
        try:
            declared = tool(self._function, name=name, description=description)
            self.parameters = declared.parameters()
        except Exception as error:
            raise HandrailError(
                f"The parameters of {reference!r} cannot be described to a model. {_describe(error)}"
            ) from None
        self.description = inspect.cleandoc(declared.description)
        self._model = declared.input_model or pydantic.create_model(name)

    def bind(self, arguments: str) -> dict[str, object]:
        try:
            bound = self._model.model_validate_json(arguments, extra="forbid")
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            where = bounded(".".join(map(str, first["loc"])), 80)
            raise InvalidAction(f"The argument {where!r} of {self.name} is wrong: {first['msg']}.") from None
        return dict(bound)

    async def call(self, arguments: str) -> str:
        result = await run(self.name, self._function, **self.bind(arguments))
        if result is None:
            return "Done."
        if isinstance(result, str):
            return bounded(result)
        try:
            return bounded(pydantic_core.to_json(result, fallback=str).decode())
        except ValueError:  # The function has run, so this must not look like its failure.
            return bounded(repr(result))
