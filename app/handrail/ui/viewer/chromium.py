"""What QtWebEngine needs before it starts."""

import os
import sys


def allow_root() -> None:
    """As root, Chromium ends the whole process rather than start its sandbox."""
    if sys.platform == "linux" and os.geteuid() == 0:
        os.environ.setdefault("QTWEBENGINE_DISABLE_SANDBOX", "1")
