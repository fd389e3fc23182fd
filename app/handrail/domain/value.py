"""The base of every plain value, and reading values safely from any thread."""

import threading
from typing import TypeVar

import msgspec

Kind = TypeVar("Kind")

_preparing = threading.Lock()
_prepared: set[object] = set()


class Value(msgspec.Struct, frozen=True, omit_defaults=True):
    """Immutable, comparable and serialisable."""


def prepared(kind: Kind) -> Kind:
    """Wrap each type that is given to msgspec to decode or convert.

    msgspec studies a struct at its first use. Another thread that uses it meanwhile crashes the process.
    """
    if kind not in _prepared:
        with _preparing:
            msgspec.json.Decoder(kind)
            _prepared.add(kind)
    return kind
