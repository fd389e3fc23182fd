"""The conversation as Handrail keeps it when the provider does not: bounded, however long the task."""

from collections.abc import Sequence
from typing import Any

from agent_framework import InMemoryHistoryProvider, Message

from handrail.agent.attachments import is_attachment
from handrail.agent.messages import carried

REPLIES_KEPT = 20
_REPLY_CHARACTERS = 200_000
_SAID_KEPT = 40
_SAID_CHARACTERS = 100_000
_GAP = "Earlier steps are left out here. They did happen: go by the screen, and do not repeat them."


def _size(message: Message) -> int:
    return sum(
        len(str(content.text or content.result or content.arguments or content.actions or ""))
        for content in message.contents
    )


def trimmed(history: list[Message]) -> list[Message]:
    """Old replies go whole, with their results. The task and the reviewer's words outlast them."""
    starts = [
        index
        for index in range(1, len(history))
        if history[index].role == "assistant" and history[index - 1].role != "assistant"
    ]
    recent = starts[-REPLIES_KEPT:]
    while len(recent) > 1 and sum(map(_size, history[recent[0] :])) > _REPLY_CHARACTERS:
        del recent[0]
    if recent == starts:
        return history
    task, *said = (
        Message("user", [message.text, *filter(is_attachment, message.contents)])
        for old in history[: recent[0]]
        for message in (old, *carried(old))
        if message.role == "user" and message.text not in ("", _GAP)
    )
    said = said[-_SAID_KEPT:]
    while sum(map(_size, said)) > _SAID_CHARACTERS:
        del said[0]
    return [task, *said, Message("user", [_GAP]), *history[recent[0] :]]


class BoundedHistory(InMemoryHistoryProvider):
    async def save_messages(
        self,
        session_id: str | None,
        messages: Sequence[Message],
        *,
        state: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        if state is not None:
            state["messages"] = trimmed([*state.get("messages", ()), *messages])
