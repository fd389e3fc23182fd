"""A bundle verifier that follows docs/format.md step by step and shares no code with Handrail."""

import hashlib
import io
import json
import zipfile

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from PIL import Image

SUFFIXES = {
    "application/pdf": ".pdf", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif",
    "image/webp": ".webp",
}  # fmt: skip


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def digest(kind, content):
    return sha256(kind.encode() + b"\n" + content)


def check_signature(kind, head, key, signature):
    assert signature == bytes.fromhex(signature).hex()
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(
        bytes.fromhex(signature), f"handrail {kind} {head}".encode()
    )


def objects(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


def verify(path, keys):
    """Raises unless the bundle is intact. Returns the names of the people who decided."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        files = {name: archive.read(name) for name in names}
    assert len(files) == len(names)

    signed, signature = files.pop("manifest.json"), files.pop("manifest.sig")
    manifest = json.loads(signed)
    assert (manifest["format"], manifest["version"]) == ("handrail-evidence", 1)
    check_signature("bundle", digest("bundle", signed), manifest["signer"], signature.decode())
    check_signature("event", manifest["head"], manifest["head_signer"], manifest["head_signature"])
    assert {manifest["signer"], manifest["head_signer"]} <= set(keys)
    assert {name: sha256(content) for name, content in files.items()} == manifest["files"]

    previous, events = "", []
    for seq, line in enumerate(files["events.jsonl"].split(b"\n")[:-1], 1):
        body = json.loads(line)
        assert (body["v"], body["session"], body["seq"], body["prev"]) == (
            1,
            manifest["session"],
            seq,
            previous,
        )
        previous = digest("event", line)
        events.append(body["event"])
    assert (len(events), previous) == (manifest["length"], manifest["head"])

    erased = any(event["type"] == "Erased" for event in events)
    masked = dict(pair for event in events if event["type"] == "Redacted" for pair in event.get("hashes", []))
    for event, line in zip(events, files["texts.jsonl"].split(b"\n")[:-1], strict=True):
        texts = json.loads(line)
        assert texts.keys() == (set() if erased else {each["$"] for each in objects(event) if "$" in each})
        for name, (salt, text) in texts.items():
            assert digest("text", f"{len(salt)} {salt}{text}".encode()) == masked.get(name, name)

    expected = {"events.jsonl", "texts.jsonl", "report.html", "decisions.csv"}
    for each in () if erased else objects(events):
        if each.keys() == {"hash", "size"}:
            expected.add(name := f"frames/{each['hash']}.png")
            image = Image.open(io.BytesIO(files[name])).convert("RGB")
            assert sha256(f"frame {image.width}x{image.height}\n".encode() + image.tobytes()) == each["hash"]
        elif "media_type" in each:
            expected.add(name := f"attachments/{each['key']}{SUFFIXES.get(each['media_type'], '')}")
            assert sha256(files[name]) == each["key"]
    assert files.keys() == expected
    deciders = [event["by"] for event in events if event["type"] == "Decided"]
    return {decider["name"] for decider in deciders if decider["kind"] == "person"}
