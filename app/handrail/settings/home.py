"""The folder for settings, journal and logs."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from handrail.domain.errors import HandrailError


def home_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_HOME") or platformdirs.user_data_path("Handrail", appauthor=False))


def make_private(home: Path) -> None:
    """Make the folder, or close an existing one to other users.

    On Windows, Python gives a new folder a private access list. An existing one keeps its own.
    """
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        mode = home.stat().st_mode
    except OSError as error:
        raise HandrailError(f"Handrail's folder, {home}, cannot be made: {error.strerror}.") from None
    # A sticky folder, such as /tmp, is meant for everyone. The record is private inside it too.
    if sys.platform != "win32" and mode & 0o077 and not mode & stat.S_ISVTX:
        with suppress(OSError):  # read-only, or someone else's
            home.chmod(stat.S_IMODE(mode) & ~0o077)
