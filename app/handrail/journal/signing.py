"""Ed25519 signatures on chain heads, and the keys that this home folder knows."""

import re
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from handrail.domain.errors import HandrailError, JournalError
from handrail.journal.chain import Kind
from handrail.settings import vault

KEY = re.compile("[0-9a-f]{64}")
_SIGNATURE = re.compile("[0-9a-f]{128}")
_KEY_NAME = "signing key"
_KEYRING_SECONDS = 10


class Signer:
    def __init__(self, home: Path) -> None:
        self.list_path = home / "signers.txt"
        self._key_path = home / "signing.key"
        self._lock = threading.Lock()
        self._loaded: tuple[str, Callable[[bytes], bytes]] | None = None

    def load(self) -> str:
        """Returns the public key. The first call may wait for the keyring, so make it on a thread."""
        return self._key()[0]

    def sign(self, kind: Kind, head: str) -> dict[str, str]:
        public, sign = self._key()
        return {"signer": public, "signature": sign(_message(kind, head)).hex()}

    def known(self) -> set[str]:
        """Every key that has signed here, and any that someone has added to the list."""
        try:
            return set(KEY.findall(self.list_path.read_text(encoding="ascii", errors="replace")))
        except FileNotFoundError:
            return set()
        except OSError as error:
            raise JournalError(f"{self.list_path} cannot be read: {error.strerror}.") from None

    def _key(self) -> tuple[str, Callable[[bytes], bytes]]:
        with self._lock:
            self._loaded = self._loaded or self._fetch()
            return self._loaded

    def _fetch(self) -> tuple[str, Callable[[bytes], bytes]]:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        try:
            key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(_from_keyring() or self._from_file()))
            public = key.public_key().public_bytes_raw().hex()
            if public not in self.known():
                with self.list_path.open("a", encoding="ascii") as file:
                    file.write(f"\n{public}\n")
        except OSError as error:
            raise JournalError(f"The signing key cannot be kept: {error.strerror}.") from None
        except ValueError:
            raise JournalError(f"{self._key_path} is damaged. Delete it to have a new key made.") from None
        return public, key.sign

    def _from_file(self) -> str:
        from filelock import FileLock

        with FileLock(self._key_path.with_suffix(".lock")):
            self._key_path.touch(mode=0o600)
            if not self._key_path.stat().st_size:
                self._key_path.write_text(secrets.token_hex(32), encoding="ascii")
            return self._key_path.read_text(encoding="ascii")


def _from_keyring() -> str:
    """Empty if there is none or it stays locked: Cloud PCs must be given back all the same."""
    found: list[str] = []

    def ask() -> None:
        with suppress(HandrailError):
            if not vault.read_secret(_KEY_NAME):
                vault.write_secret(_KEY_NAME, secrets.token_hex(32))
            found.extend(KEY.findall(vault.read_secret(_KEY_NAME)))

    asking = threading.Thread(target=ask, name="keyring", daemon=True)
    asking.start()
    asking.join(_KEYRING_SECONDS)
    return found[0] if found else ""


def _message(kind: Kind, head: str) -> bytes:
    return f"handrail {kind} {head}".encode()


def is_signed(kind: Kind, head: str, signer: str, signature: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    if not (KEY.fullmatch(str(signer)) and _SIGNATURE.fullmatch(str(signature))):
        return False
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signer))
    try:
        key.verify(bytes.fromhex(signature), _message(kind, head))
    except InvalidSignature:
        return False
    return True
