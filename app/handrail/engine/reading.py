"""The part of a `Desk` that only reads the record, which is the same alone and in a team."""

import asyncio

from handrail.domain.events import Record
from handrail.journal.journal import Journal


class RecordReader:
    _journal: Journal

    async def records(self, session: str, after: int = 0) -> list[Record]:
        return await asyncio.to_thread(self._journal.records, session, after)

    async def png(self, session: str, frame_hash: str) -> bytes:
        return await asyncio.to_thread(self._journal.frames.get, session, frame_hash)

    async def file(self, session: str, key: str) -> bytes:
        return await asyncio.to_thread(self._journal.frames.get_file, session, key)
