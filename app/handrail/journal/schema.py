"""The journal's tables. A change here needs a migration, and a new `layout.REVISION`."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, MetaData, Table, Text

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
    Column("session", Text, nullable=False, index=True),
    Column("body", Text, nullable=False),
    Column("hash", Text, nullable=False),
    Column("signer", Text, nullable=False),
    Column("signature", Text, nullable=False),
)

# Each session's signed head. The rest of this table and the next two are an index: see `index`.
sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("computer", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("risk", Text, nullable=False),
    Column("steps", Integer, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("practice", Boolean, nullable=False),
    Column("erased", Boolean, nullable=False),
    Column("started_at", Double, nullable=False, index=True),
    Column("closed_at", Double, index=True),
    Column("held_since", Double),
    Column("head", Text, nullable=False),
    Column("signer", Text, nullable=False),
    Column("signature", Text, nullable=False),
    Column("reviewers", Text, nullable=False),
    Column("sites", Text, nullable=False),
    Column("task", Text, nullable=False),
)

words = Table(
    "words",
    metadata,
    Column("session", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("text", Text, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("session", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("step", Integer, nullable=False),
    Column("reviewer", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Column("high_risk", Boolean, nullable=False),
    Column("shown", Double, nullable=False),
    Column("waited", Double, nullable=False),
)

# Closed sessions whose frames were compacted or removed when their record was `seq` events long.
tidied = Table(
    "tidied",
    metadata,
    Column("session", Text, primary_key=True),
    Column("seq", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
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
