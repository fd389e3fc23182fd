"""How a record becomes a link in a hash chain, with its free text beside it. No I/O."""

import hashlib
import json
import secrets
from collections.abc import Callable
from typing import Any, Literal

import msgspec
import rfc8785

from handrail.domain.events import Record
from handrail.domain.value import prepared

VERSION = 1

Kind = Literal["event", "ledger", "text", "bundle"]
Texts = dict[str, tuple[str, str]]  # hash in the chain -> salt, text

# Strings under any other key are free text, so a new field is kept out of the chain by default.
_CHAINED = frozenset({
    "type", "id", "hash", "hashes", "key", "session_id", "checkpoint", "call_id", "proposal", "checks",
    "code", "grant", "scope", "risk", "button", "computer", "practice", "outcome", "media_type", "kind", "by",
})  # fmt: skip
_TEXTS = msgspec.json.Decoder(prepared(Texts))


def digest(kind: Kind, content: str) -> str:
    return hashlib.sha256(f"{kind}\n{content}".encode()).hexdigest()


def canonical(value: dict[str, Any]) -> str:
    return rfc8785.dumps(value).decode()


def valid(text: str) -> str:
    """JSON from a model or a page can hold half a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def text_hash(salt: str, text: str) -> str:
    return digest("text", f"{len(salt)} {salt}{text}")


def salted(text: str) -> tuple[str, tuple[str, str]]:
    salt = secrets.token_hex(16)
    return text_hash(salt, text), (salt, text)


def link(session: str, record: Record, previous: str) -> tuple[str, Texts]:
    """The canonical body of a record, and the texts that it names by hash."""
    texts: Texts = {}

    def chained(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            # A person's name stays in the chain. A grant's or a rule's may hold a site.
            person = value.get("kind") == "person"
            return {name: chained(item, "by" if person else name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [chained(item, key) for item in value]
        if not (value and isinstance(value, str)):
            return value
        if key in _CHAINED:
            return valid(value)
        name, texts[name] = salted(valid(value))
        return {"$": name}

    event = chained(msgspec.to_builtins(record.event), "")
    place = {"v": VERSION, "session": session, "seq": record.seq, "at": record.at, "prev": previous}
    return canonical(place | {"event": event}), texts


def parse(body: str, text_of: Callable[[str], str]) -> dict[str, Any]:
    """A body's fields, with each text back in its place."""
    fields: dict[str, Any] = (
        json.loads(body, object_hook=lambda o: text_of(o["$"]) if "$" in o else o)
        if '"$"' in body
        else msgspec.json.decode(body)  # several times quicker
    )
    return fields


def record_of(fields: dict[str, Any]) -> Record:
    return msgspec.convert(fields, prepared(Record))


def read_texts(stored: str) -> Texts:
    return _TEXTS.decode(stored)


def write_texts(texts: Texts) -> str:
    return msgspec.json.encode(texts, order="sorted").decode()


def unlink(body: str, texts: Texts) -> Record:
    return record_of(parse(body, lambda name: texts[name][1]))


# What reading a damaged body or its texts can raise.
UNREADABLE = (ValueError, LookupError, TypeError, RecursionError, msgspec.MsgspecError)
