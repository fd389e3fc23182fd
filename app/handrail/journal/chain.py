"""How a record becomes a link in a hash chain, with its free text beside it. No I/O."""

import hashlib
import json
import secrets
from collections.abc import Callable
from typing import Any, Literal

import msgspec
import rfc8785

from handrail.domain.events import Event, Record

VERSION = 1

Texts = dict[str, tuple[str, str]]  # hash in the chain -> salt, text

# Strings under any other key are free text, so a new field is kept out of the chain by default.
_CHAINED = frozenset({
    "type", "id", "hash", "hashes", "key", "session_id", "checkpoint", "call_id", "proposal", "checks", "code",
    "grant", "scope", "risk", "button", "computer", "practice", "outcome",
})  # fmt: skip


def digest(kind: Literal["event", "ledger", "text"], content: str) -> str:
    return hashlib.sha256(f"{kind}\n{content}".encode(errors="surrogatepass")).hexdigest()


def canonical(value: dict[str, Any]) -> str:
    return rfc8785.dumps(value).decode()


def text_hash(salt: str, text: str) -> str:
    return digest("text", f"{len(salt)} {salt}{text}")


def salted(text: str) -> tuple[str, tuple[str, str]]:
    salt = secrets.token_hex(16)
    return text_hash(salt, text), (salt, text)


def _map_texts(value: Any, change: Callable[[str], str], key: str = "") -> Any:
    if key == "by":
        return value
    if isinstance(value, dict):
        return {name: _map_texts(item, change, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_texts(item, change, key) for item in value]
    return change(value) if isinstance(value, str) and value and key not in _CHAINED else value


def link(session: str, record: Record, previous: str) -> tuple[str, Texts]:
    """The canonical body of a record, and the texts that it names by hash."""
    texts: Texts = {}

    def set_aside(text: str) -> str:
        name, entry = salted(text)
        texts[name] = entry
        return name

    event = _map_texts(msgspec.to_builtins(record.event), set_aside)
    body = {
        "v": VERSION,
        "session": session,
        "seq": record.seq,
        "at": record.at,
        "prev": previous,
        "event": event,
    }
    return canonical(body), texts


def unlink(body: str, texts: Texts) -> Record:
    fields = json.loads(body)
    event = msgspec.convert(_map_texts(fields["event"], lambda name: texts[name][1]), Event)
    return Record(fields["seq"], fields["at"], event)
