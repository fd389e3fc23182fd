"""Secrets in the operating system's keyring, and nowhere else."""

from typing import TYPE_CHECKING

from handrail.domain.errors import HandrailError

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_SERVICE = "Handrail"
# Back ends that keep secrets in ordinary files, or drop them.
_UNFIT = ("keyrings.alt", "keyring.backends.fail", "keyring.backends.null")


def _backend() -> "KeyringBackend | None":
    import keyring

    try:
        chosen = keyring.get_keyring()
    except Exception:  # a configured back end that does not load
        return None
    members: list[KeyringBackend] = getattr(chosen, "backends", [chosen])
    for member in members:
        kind = type(member)
        if not kind.__module__.startswith(_UNFIT) and "plaintext" not in kind.__name__.lower():
            return member
    return None


def _refusal(error: Exception) -> HandrailError:
    # Back ends raise their platform's own errors, whose text may quote the secret.
    return HandrailError(f"The system's keyring refused ({type(error).__name__}). Unlock it and try again.")


def keyring_name() -> str:
    """Empty if there is none."""
    backend = _backend()
    return str(backend.name) if backend else ""


def read_secret(name: str) -> str:
    """Empty if it was never saved, or there is no keyring."""
    backend = _backend()
    try:
        return (backend.get_password(_SERVICE, name) or "") if backend else ""
    except Exception as error:
        raise _refusal(error) from None


def write_secret(name: str, secret: str) -> None:
    """An empty secret removes the saved one."""
    if secret == read_secret(name):
        return
    backend = _backend()
    if backend is None:
        raise HandrailError(
            "This machine has no keyring, and Handrail never keeps a secret in a plain file. "
            "Install GNOME Keyring or KWallet, or give the secret in an environment variable."
        )
    try:
        if secret:
            backend.set_password(_SERVICE, name, secret)
        else:
            backend.delete_password(_SERVICE, name)
    except Exception as error:
        raise _refusal(error) from None
