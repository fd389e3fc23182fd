"""One process owns a home folder."""

from pathlib import Path

import filelock

from handrail.domain.errors import HandrailError


class Instance:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = filelock.FileLock(home / "instance.lock", mode=0o600)
        self.address_file = home / "instance.json"  # where the owner says how to reach it

    def own(self) -> bool:
        """False if another process owns the folder."""
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            self.address_file.unlink(missing_ok=True)
        except filelock.Timeout:
            return False
        except OSError as error:
            raise HandrailError(f"The home folder {self._home} cannot be used: {error.strerror}.") from None
        return True

    def release(self) -> None:
        self.address_file.unlink(missing_ok=True)
        self._lock.release()
