"""The base of every plain value."""

import msgspec


class Value(msgspec.Struct, frozen=True, omit_defaults=True):
    """Immutable, comparable and serialisable."""
