"""The first format."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text

revision = "1"
down_revision = None


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _seq() -> Column[int]:
    return Column("seq", Integer, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table("events", _key("session"), _seq(), *_required(Text, "body", "hash", "texts"))
    op.create_table(
        "ledger",
        _seq(),
        Column("session", Text, nullable=False, index=True),
        *_required(Text, "body", "hash", "signer", "signature"),
    )
    op.create_table(
        "sessions",
        _key("id"),
        *_required(Text, "computer", "status", "risk"),
        *_required(Integer, "steps", "seq"),
        *_required(Boolean, "practice", "erased"),
        Column("started_at", Double, nullable=False, index=True),
        Column("closed_at", Double, index=True),
        Column("held_since", Double),
        *_required(Text, "head", "signer", "signature", "reviewers", "sites", "task"),
    )
    op.create_table("words", _key("session"), _seq(), *_required(Text, "text"))
    op.create_table(
        "decisions",
        _key("session"),
        _seq(),
        Column("at", Double, nullable=False, index=True),
        *_required(Integer, "step"),
        *_required(Text, "reviewer", "verdict"),
        *_required(Boolean, "by_person", "high_risk"),
        *_required(Double, "shown", "waited"),
    )
    op.create_table("tidied", _key("session"), *_required(Integer, "seq"), *_required(BigInteger, "size"))
    op.create_table("checkpoints", _key("session"), _key("name"), *_required(Text, "body"))
    op.create_table("uploads", _key("session"), _key("file_id"))
