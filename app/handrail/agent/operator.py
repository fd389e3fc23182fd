"""The agent that the engine talks to.

The framework takes about a second to import, so it is loaded on first use, and off the event loop.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from handrail.agent.scaling import View, shrink
from handrail.domain.actions import CallFunction
from handrail.domain.errors import HandrailError, Unavailable
from handrail.domain.ports import AgentStore, Progress, Reply, Tool, Turn
from handrail.domain.screen import Frame
from handrail.settings.model import Profile

if TYPE_CHECKING:
    from azure.core.credentials_async import AsyncTokenCredential

    from handrail.agent.conversation import Conversation
    from handrail.agent.functions import Function
    from handrail.agent.providers import Provider


def _name(reference: str) -> str:
    return re.split("[:.]", reference)[-1]


def _load_framework() -> None:
    """Every thread goes in by this one module. Circular imports entered from two ends can deadlock."""
    import handrail.agent.conversation  # noqa: F401


class Operator:
    def __init__(
        self,
        profile: Profile,
        store: AgentStore,
        *,
        api_key: str = "",
        credential: Callable[[], AsyncTokenCredential] | None = None,
        headers: Mapping[str, str] = {},
    ) -> None:
        """`credential` makes a credential for this agent alone, which closes it."""
        self._profile = profile
        self._store = store
        self._key = api_key.strip()
        self._credential = credential
        self._headers = headers
        self._secrets: set[str] = set()
        self._provider: Provider | None = None
        self._conversation: Conversation | None = None
        self._token_renewed = False

    async def respond(self, turn: Turn, tools: tuple[Tool, ...], progress: Progress) -> Reply:
        self._secrets.update(turn.secrets)
        if self._conversation is None:
            self._conversation = await asyncio.to_thread(self._converse)
        from handrail.agent.failures import NoSummaries, Refused

        conversation = self._conversation
        try:
            reply = await conversation.advance(turn, tools, progress, self._secrets)
        except Exception as error:
            failure = self._explain(error, continuing=bool(turn.checkpoint))
        else:
            self._token_renewed = False
            return reply
        if isinstance(failure, NoSummaries) and conversation.summaries:
            conversation.summaries = False
            return await self.respond(turn, tools, progress)
        if isinstance(failure, Refused) and self._connect().credential and not self._token_renewed:
            self._token_renewed = True
            await self.close(ended=False)
            raise Unavailable("The sign-in to the model provider has expired.", retry_after=0)
        raise failure

    def expect(self, frame: Frame, png: bytes) -> None:
        if View(frame.size).scaled:
            shrink(png)

    def owns(self, function: str) -> bool:
        return function in map(_name, self._profile.functions)

    async def call(self, function: CallFunction) -> str:
        if not self.owns(function.name):
            raise HandrailError(f"The agent profile has no function called {function.name}.")
        functions = await asyncio.to_thread(lambda: self._functions)
        return await functions[function.name].call(function.arguments)

    async def close(self, *, ended: bool) -> None:
        try:
            if ended and (uploads := self._store.uploads()):
                await self._delete(uploads)
        finally:
            provider, self._provider, self._conversation = self._provider, None, None
            if provider:
                await provider.close()

    async def _delete(self, uploads: list[str]) -> None:
        provider = await asyncio.to_thread(self._connect)
        from handrail.agent.uploads import delete_uploads

        try:
            await delete_uploads(provider.sdk, uploads)
        except Exception as error:
            raise self._explain(error, continuing=False) from None

    @cached_property
    def _functions(self) -> dict[str, Function]:
        _load_framework()
        from handrail.agent.functions import Function

        functions: dict[str, Function] = {}
        for reference in dict.fromkeys(self._profile.functions):
            name = _name(reference)
            if name in functions:
                raise HandrailError(f"Two of the agent profile's functions are called {name}.")
            functions[name] = Function(name, reference)
        return functions

    def _connect(self) -> Provider:
        _load_framework()
        from handrail.agent.providers import connect

        if self._provider is None:
            self._provider = connect(self._profile, self._key, self._credential, self._headers)
        return self._provider

    def _converse(self) -> Conversation:
        from handrail.agent.conversation import Conversation

        provider = self._connect()
        _ = provider.sdk.responses  # the SDK's own slow import
        return Conversation(self._profile, provider, self._store, self._functions)

    def _explain(self, error: Exception, *, continuing: bool) -> HandrailError:
        from handrail.agent.failures import explain

        return explain(error, model=self._profile.model, key=self._key, continuing=continuing)
