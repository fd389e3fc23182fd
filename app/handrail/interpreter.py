"""Python's own settings, for a program that imports a lot and runs a window beside an engine."""

import atexit
import gc
import os
import sys
import threading

_STARTING_SECONDS = 1
_M_ARENA_MAX = -8  # in malloc.h


def _collect_from_now_on() -> None:
    gc.freeze()
    gc.enable()


def tune() -> None:
    if sys.platform == "linux":
        import ctypes

        # With a heap for each thread, every one of them keeps room for the frames that it once decoded.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    # Imports make many objects that last for good, and it would be a waste to look through them for garbage.
    gc.disable()
    started = threading.Timer(_STARTING_SECONDS, _collect_from_now_on)
    started.daemon = True
    started.start()
    atexit.register(gc.freeze)
    # The window and the engine share one lock. Neither should wait 5 ms each time that it wants it back.
    sys.setswitchinterval(0.001)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads, for algebra that nothing here does
