"""The append-only record, and the frames and checkpoints beside it."""
