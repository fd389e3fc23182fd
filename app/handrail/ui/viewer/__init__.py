"""Watching a computer, and taking control of it."""
