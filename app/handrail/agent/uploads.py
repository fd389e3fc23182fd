"""Screenshots as files at the model's provider, each of which is deleted when its session ends.

The store gets `NAME/` before a file is sent and `NAME/ID` after. So a file whose id was lost, to a crash or
a broken connection, can still be found by its name.
"""

import asyncio
import uuid

import openai

from handrail.domain.ports import AgentStore
from handrail.settings.model import Profile

_DELETES_AT_ONCE = 8
_EXPIRY_SECONDS = 30 * 86_400


async def upload(png: bytes, sdk: openai.AsyncOpenAI, store: AgentStore, profile: Profile) -> str:
    name = f"screen-{uuid.uuid4().hex}.png"
    store.add_upload(f"{name}/")
    file = (name, png, "image/png")
    if profile.provider == "openai":  # only it takes an expiry, which covers a journal that is lost
        uploaded = await sdk.files.create(
            file=file, purpose="vision", expires_after={"anchor": "created_at", "seconds": _EXPIRY_SECONDS}
        )
    else:
        uploaded = await sdk.files.create(file=file, purpose="assistants")
    store.add_upload(f"{name}/{uploaded.id}")
    return uploaded.id


async def delete_uploads(sdk: openai.AsyncOpenAI, uploads: list[str]) -> None:
    entries = [entry.rpartition("/") for entry in uploads]
    await _delete(sdk, [file_id for _, _, file_id in entries if file_id])
    if lost := {name for name, _, _ in entries} - {name for name, _, file_id in entries if file_id}:
        await _delete(sdk, [file.id async for file in sdk.files.list() if file.filename in lost])


async def _delete(sdk: openai.AsyncOpenAI, file_ids: list[str]) -> None:
    for start in range(0, len(file_ids), _DELETES_AT_ONCE):
        deletes = map(sdk.files.delete, file_ids[start : start + _DELETES_AT_ONCE])
        for outcome in await asyncio.gather(*deletes, return_exceptions=True):
            if isinstance(outcome, BaseException) and not isinstance(outcome, openai.NotFoundError):
                raise outcome
