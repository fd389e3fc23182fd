"""What QtWebEngine needs before it starts."""

import os
import sys


def prepare_webengine() -> None:
    # To draw a webview with the GPU, Qt would close and reopen the main window under the reviewer's hands.
    os.environ.setdefault("QT_QUICK_BACKEND", "software")
    # As root, Chromium ends the whole process rather than start its sandbox.
    if sys.platform == "linux" and os.geteuid() == 0:
        os.environ.setdefault("QTWEBENGINE_DISABLE_SANDBOX", "1")
