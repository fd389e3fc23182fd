"""How a frame reaches the model: inline, as a hosted file or by address."""

import asyncio
from functools import cache

import openai
from agent_framework import Content

from handrail.agent import functions
from handrail.agent.scaling import View, shrink
from handrail.agent.uploads import upload
from handrail.domain.errors import HandrailError
from handrail.domain.pixels import blank
from handrail.domain.ports import AgentStore
from handrail.domain.screen import Frame, Size
from handrail.domain.urls import require_secure
from handrail.settings.model import Profile

FRAMES_SHOWN = 3


@cache
def left_out() -> Content:
    """Stands in for an old frame, since a computer call's result must hold an image."""
    return Content.from_data(blank(Size(32, 32)).png, "image/png")


class Screenshots:
    def __init__(self, profile: Profile, store: AgentStore, sdk: openai.AsyncOpenAI) -> None:
        self._profile = profile
        self._store = store
        self._sdk = sdk
        self._sent: dict[str, Content] = {}
        if profile.screenshots == "uri" and not profile.publisher:
            raise HandrailError("The agent profile sends screenshots by address but names no publisher.")
        self._publisher = functions.load(profile.publisher) if profile.screenshots == "uri" else None

    async def content(self, frame: Frame) -> Content:
        content = self._sent.pop(frame.hash, None) or await self._deliver(frame)
        # An address may expire and inline data is large, so they are kept only where they save real work.
        if content.file_id or (not self._profile.store and (self._publisher or View(frame.size).scaled)):
            self._sent[frame.hash] = content
        if len(self._sent) > FRAMES_SHOWN:
            del self._sent[next(iter(self._sent))]
        return content

    def forget(self) -> None:
        """After a failure, which a file or address that has lapsed may have caused."""
        self._sent.clear()

    async def _deliver(self, frame: Frame) -> Content:
        png = self._store.png(frame.hash)
        if View(frame.size).scaled:
            png = await asyncio.wrap_future(shrink(png))
        how = {"openai_content_type": "input_image"}
        if self._profile.provider != "foundry-preview":  # its model is older than this level of detail
            how["detail"] = "original"
        if self._publisher:
            address = await functions.run(self._profile.publisher, self._publisher, png)
            require_secure(str(address), "What the profile's publisher returns")
            return Content.from_uri(str(address), media_type="image/png", additional_properties=how)
        if self._profile.screenshots == "file":
            file_id = await upload(png, self._sdk, self._store, self._profile)
            return Content.from_hosted_file(file_id, media_type="image/png", additional_properties=how)
        return Content.from_data(png, "image/png", additional_properties=how)
