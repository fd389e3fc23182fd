"""What one session's agent keeps beside the record."""

import sqlalchemy as sa

from handrail.journal.database import Database
from handrail.journal.frames import Frames
from handrail.journal.schema import checkpoints, uploads


class JournalAgentStore:
    def __init__(self, database: Database, frames: Frames, session: str) -> None:
        self._database = database
        self._frames = frames
        self._session = session

    def _named(self, name: str) -> sa.ColumnElement[bool]:
        return (checkpoints.c.session == self._session) & (checkpoints.c.name == name)

    def png(self, frame_hash: str) -> bytes:
        return self._frames.get(self._session, frame_hash)

    def file(self, key: str) -> bytes:
        return self._frames.get_file(self._session, key)

    def save_checkpoint(self, name: str, text: str) -> None:
        with self._database.writing() as connection:
            connection.execute(checkpoints.delete().where(self._named(name)))
            connection.execute(checkpoints.insert(), {"session": self._session, "name": name, "body": text})

    def load_checkpoint(self, name: str) -> str | None:
        with self._database.reading() as connection:
            body: str | None = connection.scalar(sa.select(checkpoints.c.body).where(self._named(name)))
        return body

    def add_upload(self, file_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(uploads.insert(), {"session": self._session, "file_id": file_id})

    def uploads(self) -> list[str]:
        with self._database.reading() as connection:
            return list(
                connection.scalars(sa.select(uploads.c.file_id).where(uploads.c.session == self._session))
            )
