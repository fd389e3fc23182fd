"""Test connection: one small request, made just as a session's would be."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec

from handrail.agent.operator import Operator
from handrail.domain.errors import Unavailable
from handrail.domain.ports import Turn
from handrail.domain.screen import Size
from handrail.settings.model import Profile

if TYPE_CHECKING:
    from azure.core.credentials_async import AsyncTokenCredential

_PATIENCE_SECONDS = 90
_TURN = Turn(Size(1440, 900), messages=("This is a connection test. Call nothing and answer OK.",))


class _NothingKept:
    def png(self, frame_hash: str) -> bytes:
        raise KeyError(frame_hash)

    def file(self, key: str) -> bytes:
        raise KeyError(key)

    def save_checkpoint(self, name: str, text: str) -> None:
        pass

    def load_checkpoint(self, name: str) -> str | None:
        return None

    def add_upload(self, file_id: str) -> None:
        pass

    def uploads(self) -> list[str]:
        return []


async def probe(
    profile: Profile, api_key: str, credential: Callable[[], AsyncTokenCredential] | None
) -> None:
    """Raise what a session would: a wrong address or key, a model without the tool, a bad function."""
    unstored = msgspec.structs.replace(profile, store=False)
    operator = Operator(unstored, _NothingKept(), api_key=api_key, credential=credential)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await operator.respond(_TURN, (), lambda _: None)
    except TimeoutError:
        raise Unavailable(f"The model did not answer within {_PATIENCE_SECONDS} seconds.") from None
    finally:
        await operator.close(ended=False)
