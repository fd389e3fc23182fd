"""The last stop before the provider: frames are filled in, and the reply is read as it streams."""

import asyncio
import copy
from collections.abc import Awaitable, Callable
from typing import Any

from agent_framework import ChatContext, ChatMiddleware, Content, Message

from handrail.agent.attachments import filled_in, is_attachment
from handrail.agent.messages import carried, frame_of
from handrail.agent.reading import Reading
from handrail.agent.screenshots import FRAMES_SHOWN, Screenshots, left_out
from handrail.domain.ports import AgentStore


class Wire(ChatMiddleware):
    """`options` and `reading` are set for each request. The workflow's own messages are never changed."""

    options: dict[str, Any]
    reading: Reading

    def __init__(self, screenshots: Screenshots, store: AgentStore, *, preview: bool) -> None:
        self._store = store
        self._screenshots = screenshots
        self._preview = preview

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        messages = [copy.copy(each) for message in context.messages for each in (message, *carried(message))]
        with_frames = [message for message in messages if any(map(frame_of, message.contents))]
        shown = {id(message) for message in with_frames[-FRAMES_SHOWN:]}
        for message in messages:
            message.contents = [await self._sendable(content, message, shown) for content in message.contents]
        context.messages = messages
        context.options = {**(context.options or {}), **self.options}
        context.stream_transform_hooks.append(self.reading.take)
        context.stream_result_hooks.append(self.reading.require_finished)
        await call_next()

    async def _sendable(self, content: Content, message: Message, shown: set[int]) -> Content:
        if content.type == "computer_tool_call" and not self._preview:
            content = copy.copy(content)
            content.pending_safety_checks = None  # only the preview tool takes them back
        elif is_attachment(content):
            return await asyncio.to_thread(filled_in, content, self._store)
        elif frame := frame_of(content):
            image = await self._screenshots.content(frame) if id(message) in shown else left_out()
            if content.screenshot is None:
                return image
            content = copy.copy(content)
            content.screenshot = image
        return content
