"""The first format."""

from alembic import op
from sqlalchemy import Column, Double, Integer, Text

revision = "1"
down_revision = None


def _texts(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "events", _key("session"), Column("seq", Integer, primary_key=True), *_texts("body", "hash", "texts")
    )
    op.create_table(
        "ledger", Column("seq", Integer, primary_key=True, autoincrement=False), *_texts("body", "hash")
    )
    op.create_table(
        "sessions",
        _key("id"),
        *_texts("task", "computer", "status"),
        Column("steps", Integer, nullable=False),
        Column("started_at", Double, nullable=False, index=True),
        Column("closed_at", Double, index=True),
        Column("seq", Integer, nullable=False),
        *_texts("head"),
    )
    op.create_table("checkpoints", _key("session"), _key("name"), *_texts("body"))
    op.create_table("uploads", _key("session"), _key("file_id"))
