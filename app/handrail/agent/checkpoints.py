"""Workflow checkpoints as plain JSON. Of those that a step makes, only the last reaches the store."""

import json
import re
from collections.abc import Collection
from typing import Any

from agent_framework import (
    AgentExecutorResponse,
    AgentResponse,
    Content,
    Message,
    WorkflowCheckpoint,
    WorkflowEvent,
    WorkflowMessage,
)

from handrail.domain.errors import CheckpointLost
from handrail.domain.ports import AgentStore
from handrail.domain.wording import MASK

_TYPES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (AgentResponse, Content, Message, WorkflowCheckpoint, WorkflowEvent, WorkflowMessage)
}
_TAG = "$type"
# Where free text stands. Hiding a short secret anywhere else would break ids.
_FREE_TEXT = frozenset({"text", "arguments", "result", "notes"})
# A shorter secret turns up by chance inside other words and numbers, which must stay as they are.
_DISTINCT = 4


def _pack(value: object, secrets: re.Pattern[str] | None, free: bool = False) -> object:
    if isinstance(value, str):
        return secrets.sub(MASK, value) if secrets and free else value
    if isinstance(value, list | tuple):
        return [_pack(item, secrets, free) for item in value]
    if isinstance(value, dict):
        # A model can write any key, so its own never pass for the tag.
        return {
            f"${key}" if key.startswith("$") else key: _pack(item, secrets, key in _FREE_TEXT)
            for key, item in value.items()
        }
    if value is None or isinstance(value, int | float):
        return value
    name = type(value).__name__
    fields = vars(value) if isinstance(value, AgentExecutorResponse) else _TYPES[name].to_dict(value)
    return {_TAG: name, "fields": _pack(fields, secrets)}


def _unpack(packed: dict[str, Any]) -> object:
    if _TAG not in packed:
        return {key.removeprefix("$"): value for key, value in packed.items()}
    if packed[_TAG] == AgentExecutorResponse.__name__:
        return AgentExecutorResponse(**packed["fields"])
    return _TYPES[packed[_TAG]].from_dict(packed["fields"])


def _matcher(secrets: Collection[str]) -> re.Pattern[str] | None:
    """Finds each secret as it is and as it stands in JSON arguments."""
    escaped = {json.dumps(secret, ensure_ascii=plain)[1:-1] for secret in secrets for plain in (True, False)}
    patterns = [
        re.escape(spelling) if len(spelling) >= _DISTINCT else rf"(?<!\w){re.escape(spelling)}(?!\w)"
        for spelling in sorted(filter(None, {*secrets, *escaped}), key=len, reverse=True)
    ]
    return re.compile("|".join(patterns)) if patterns else None


class Checkpoints:
    """The framework's `CheckpointStorage`. It only logs a failed save, so `keep` does the writing."""

    def __init__(self, store: AgentStore) -> None:
        self._store = store
        self._latest: WorkflowCheckpoint | None = None

    def keep(self, secrets: Collection[str]) -> WorkflowCheckpoint:
        if self._latest is None:
            raise CheckpointLost("The agent's conversation was not saved.")
        text = json.dumps(_pack(self._latest, _matcher(secrets)), separators=(",", ":"))
        self._store.save_checkpoint(self._latest.checkpoint_id, text)
        return self._latest

    def fetch(self, name: str) -> WorkflowCheckpoint:
        text = self._store.load_checkpoint(name)
        try:
            checkpoint = json.loads(text or "null", object_hook=_unpack)
        except Exception:  # Each of the framework's types fails in a way of its own.
            checkpoint = None
        if not isinstance(checkpoint, WorkflowCheckpoint):
            raise CheckpointLost("The agent's saved conversation is missing or cannot be read.")
        self._latest = checkpoint
        return checkpoint

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        self._latest = checkpoint
        return checkpoint.checkpoint_id

    async def load(self, checkpoint_id: str) -> WorkflowCheckpoint:
        return self.fetch(checkpoint_id)

    async def get_latest(self, *, workflow_name: str) -> WorkflowCheckpoint | None:
        return self._latest

    async def list_checkpoints(self, *, workflow_name: str) -> list[WorkflowCheckpoint]:
        return [self._latest] if self._latest else []

    async def list_checkpoint_ids(self, *, workflow_name: str) -> list[str]:
        return [self._latest.checkpoint_id] if self._latest else []

    async def delete(self, checkpoint_id: str) -> bool:
        """The store drops old checkpoints itself."""
        return False
