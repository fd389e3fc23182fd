"""The frozen program's first lines."""

import builtins
import ctypes
import os
import sys

from handrail.__main__ import main

# PyInstaller has loaded PySide6 already, whose import hook reads every later module's source in search of
# a feature that Handrail does not use.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

if sys.platform == "linux":
    # PyInstaller points this at the bundle, whose Qt would break a browser or file manager started from here.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original

try:
    main()
except SystemExit as ending:
    if sys.platform == "win32" and sys.stderr is None and isinstance(ending.code, str):
        # Started from the Start menu, there is no console to say it in.
        ctypes.windll.user32.MessageBoxW(None, ending.code, "Handrail cannot start", 0x10)
    raise
