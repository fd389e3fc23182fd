"""The calls of one reply, checked as they arrive. An invalid one stays open, with no actions."""

from types import SimpleNamespace
from typing import Any

import msgspec
from agent_framework import Content

from handrail.agent.scaling import View
from handrail.agent.text import bounded, whole
from handrail.agent.toolbox import Toolbox, too_deep
from handrail.domain import limits
from handrail.domain.actions import Action, parse_action
from handrail.domain.errors import HandrailError, InvalidAction
from handrail.domain.proposal import Call, SafetyCheck
from handrail.domain.value import prepared

CALL_ITEMS = ("computer_call", "function_call")
_LONGEST_ID = 512
_LONGEST_CHECK = 4_000

Item = dict[str, Any]


def _identifier(value: object) -> str:
    if not isinstance(value, str) or not 0 < len(value) <= _LONGEST_ID or not value.isprintable():
        raise HandrailError("The model's reply holds a call or a safety check with no usable id.")
    return value


def _raw_actions(item: Item) -> object:
    single = item.get("action")
    return [single] if item.get("actions") is None and single is not None else item.get("actions")


def _checks(item: Item) -> tuple[SafetyCheck, ...]:
    try:
        raised = msgspec.convert(item.get("pending_safety_checks") or (), prepared(tuple[SafetyCheck, ...]))
    except msgspec.ValidationError:
        raise HandrailError("The model's reply holds a safety check that cannot be read.") from None
    return tuple(
        SafetyCheck(
            _identifier(check.id),
            check.code and bounded(check.code, _LONGEST_ID),
            check.message and bounded(check.message, _LONGEST_CHECK),
        )
        for check in raised[: limits.CHECKS_PER_REPLY + 1]
    )


def _fit_to_keep(actions: object) -> bool:
    if not isinstance(actions, list) or not 0 < len(actions) <= limits.ACTIONS_PER_REPLY or too_deep(actions):
        return False
    try:
        size = len(msgspec.json.encode(actions))
    except UnicodeError:
        return False
    return size <= limits.TEXT_CHARACTERS and all(isinstance(action, dict) for action in actions)


class KeepsInvalidCalls:
    """For a chat client. The framework's own gives up on a reply with a malformed call, checks and all."""

    def _parse_computer_tool_call_content(self, item: Any) -> Content:
        raw = item.to_dict(warnings=False)
        actions: Any = _raw_actions(raw)
        if not _fit_to_keep(actions):
            actions = [{"type": "wait"}]  # only for the history: what runs is read from the reply itself
        mended = SimpleNamespace(
            id=_identifier(raw.get("id")),
            call_id=_identifier(raw.get("call_id")),
            status=raw.get("status"),
            pending_safety_checks=msgspec.to_builtins(list(_checks(raw))) or None,
            **({"actions": actions} if "actions" in raw else {"action": actions[0]}),
        )
        content: Content = super()._parse_computer_tool_call_content(mended)  # type: ignore[misc]
        return content


def function_request(item: Item, call: Call) -> Content:
    """A function call as a request that the workflow waits on, just as it does on a computer call."""
    arguments = str(item.get("arguments")) if call.actions else "{}"
    content = Content.from_function_call(call.call_id, whole(str(item.get("name"))[:64]), arguments=arguments)
    content.user_input_request = True
    return content


class Batch:
    def __init__(self, toolbox: Toolbox, view: View) -> None:
        self._toolbox = toolbox
        self._view = view
        self._calls: dict[str, Call] = {}
        self.problem = ""

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(self._calls.values())

    def add(self, item: Item) -> Call | None:
        """None if it repeats a call id, which can be answered only once."""
        call_id, checks = _identifier(item.get("call_id")), _checks(item)
        if first := self._calls.get(call_id):
            self._refuse("Two calls in one reply have the same id.")
            self._calls[call_id] = msgspec.structs.replace(first, actions=(), checks=first.checks or checks)
            return None
        if len(self._calls) >= 10 * limits.ACTIONS_PER_REPLY:
            raise HandrailError(f"The model's reply holds far more than {limits.ACTIONS_PER_REPLY} actions.")
        request_id = _identifier(item.get("id") or call_id)
        try:
            if any(call.id == request_id for call in self.calls):
                request_id = f"{request_id}_{len(self._calls)}"
                raise InvalidAction("Two calls in one reply have the same id.")
            self._require_few_distinct(checks)
            actions = self._actions(item)
        except InvalidAction as error:
            self._refuse(str(error))
            actions = ()
        function = item["type"] == "function_call"
        self._calls[call_id] = Call(request_id, call_id, actions, checks[: limits.CHECKS_PER_REPLY], function)
        return self._calls[call_id]

    def _refuse(self, problem: str) -> None:
        self.problem = self.problem or whole(problem)

    def _require_few_distinct(self, checks: tuple[SafetyCheck, ...]) -> None:
        ids = [check.id for call in self.calls for check in call.checks] + [check.id for check in checks]
        if len(ids) > limits.CHECKS_PER_REPLY:
            raise InvalidAction(f"A reply may carry at most {limits.CHECKS_PER_REPLY} safety checks.")
        if len(set(ids)) < len(ids):
            raise InvalidAction("Two safety checks in one reply have the same id.")

    def _actions(self, item: Item) -> tuple[Action, ...]:
        if item["type"] == "function_call":
            self._require_room(1)
            return (self._toolbox.action(str(item.get("name")), str(item.get("arguments"))),)
        raw = _raw_actions(item)
        if not isinstance(raw, list) or not raw:
            raise InvalidAction("A computer call must hold at least one action.")
        self._require_room(len(raw))
        if too_deep(raw):
            raise InvalidAction(f"An action is nested more than {limits.ARGUMENT_NESTING} deep.")
        actions = tuple(self._view.on_screen(parse_action(action)) for action in raw)
        try:
            msgspec.json.encode(actions)
        except UnicodeError:
            raise InvalidAction("An action holds text that is not valid Unicode.") from None
        return actions

    def _require_room(self, more: int) -> None:
        if sum(len(call.actions) for call in self.calls) + more > limits.ACTIONS_PER_REPLY:
            raise InvalidAction(f"A reply may hold at most {limits.ACTIONS_PER_REPLY} actions.")
