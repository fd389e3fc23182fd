"""The journal's tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import Column, Double, Integer, MetaData, Table, Text

REVISION = "1"

metadata = MetaData()

events = Table(
    "events",
    metadata,
    Column("session", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("body", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Column("texts", Text, nullable=False),
)

# The journal-wide chain: each session's first and final hash.
ledger = Table(
    "ledger",
    metadata,
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),
    Column("hash", Text, nullable=False),
)

# An index for listing. The events are the authority.
sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("task", Text, nullable=False),
    Column("computer", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("steps", Integer, nullable=False),
    Column("started_at", Double, nullable=False, index=True),
    Column("closed_at", Double, index=True),
    Column("seq", Integer, nullable=False),
    Column("head", Text, nullable=False),
)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("session", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("body", Text, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("session", Text, primary_key=True),
    Column("file_id", Text, primary_key=True),
)
