"""One streamed reply: its words as they come, its calls, and whether it really finished."""

from typing import Any

from agent_framework import ChatResponse, ChatResponseUpdate

from handrail.agent import failures
from handrail.agent.calls import CALL_ITEMS, Batch, function_request
from handrail.agent.text import bounded, whole
from handrail.domain import limits
from handrail.domain.errors import HandrailError, Unavailable
from handrail.domain.ports import Progress, Reply

_KINDS = {
    "response.output_text": "text",
    "response.refusal": "text",
    "response.reasoning_summary_text": "reasoning",
}
_CALL_CONTENTS = ("computer_tool_call", "function_call")


class Reading:
    def __init__(self, batch: Batch, progress: Progress) -> None:
        self._batch = batch
        self._progress = progress
        self._parts: dict[str, dict[object, str]] = {"text": {}, "reasoning": {}}
        self._tokens = 0
        self._finished = False

    def take(self, update: ChatResponseUpdate) -> ChatResponseUpdate:
        """Only whole, checked calls go on to the workflow."""
        event: Any = update.raw_representation
        parsed = [content for content in update.contents if content.type in _CALL_CONTENTS]
        update.contents = [content for content in update.contents if content.type not in _CALL_CONTENTS]
        for content in update.contents:
            content.text = content.text and bounded(content.text)
        stem, _, ending = str(event.type).rpartition(".")
        if stem in _KINDS:
            self._hear(_KINDS[stem], event, ending)
        elif event.type == "response.output_item.done" and event.item.type in CALL_ITEMS:
            item = event.item.to_dict(warnings=False)
            if call := self._batch.add(item):
                request = function_request(item, call) if call.function else parsed[0]
                request.id = call.id
                update.contents.append(request)
        elif event.type == "response.output_item.done" and event.item.type.endswith(("_call", "_request")):
            raise HandrailError(f"The model used a tool that it was not given: {event.item.type[:40]!r}.")
        elif stem == "response" and ending in ("completed", "failed", "incomplete"):
            self._end(event.response)
        return update

    def _hear(self, kind: str, event: Any, ending: str) -> None:
        parts = self._parts[kind]
        place = (event.item_id, getattr(event, "summary_index", None), getattr(event, "content_index", None))
        if ending == "delta":
            if sum(map(len, parts.values())) > limits.TEXT_CHARACTERS:
                return
            parts[place] = parts.get(place, "") + event.delta
        elif ending == "done":
            parts[place] = getattr(event, "text", None) or parts.get(place, "")
        if said := self._said(kind):
            self._progress(said)

    def _said(self, kind: str) -> str:
        return bounded("\n\n".join(filter(None, self._parts[kind].values())))

    def _end(self, response: Any) -> None:
        if response.status != "completed":
            details = response.error or response.incomplete_details
            code = getattr(details, "code", None) or getattr(details, "reason", None)
            raise failures.ReplyFailed(str(code), whole(str(getattr(details, "message", code))))
        promised = {item.call_id for item in response.output or () if item.type in CALL_ITEMS}
        self._finished = promised <= {call.call_id for call in self._batch.calls}
        if response.output and not self._parts["text"]:  # some gateways stream no deltas
            self._parts["text"][None] = response.output_text
        self._tokens = getattr(response.usage, "total_tokens", None) or 0

    def require_finished(self, response: ChatResponse[Any]) -> None:
        """The framework takes a stream that merely stops for a finished task."""
        if not self._finished:
            raise Unavailable("The model's reply was cut off.")

    def reply(self, checkpoint: str) -> Reply:
        batch = self._batch
        return Reply(
            checkpoint, batch.calls, self._said("text"), self._said("reasoning"), self._tokens, batch.problem
        )
