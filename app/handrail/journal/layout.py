"""Where a home folder's journal is, and the format that this release writes."""

FILE_NAME = "journal.db"
REVISION = "1"
