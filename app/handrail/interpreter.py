"""Python's own settings, for a program that imports a lot and runs a window beside an engine."""

import atexit
import gc
import os
import sys

_OBJECTS_OF_IMPORTS = 150_000
_M_ARENA_MAX = -8  # in malloc.h


def tune() -> None:
    # Imports make many objects that last for good. They are looked through once, and never again.
    usual = gc.get_threshold()

    def after_first_collection(phase: str, _: object) -> None:
        if phase == "stop":
            gc.freeze()
            gc.set_threshold(*usual)
            gc.callbacks.remove(after_first_collection)

    gc.set_threshold(_OBJECTS_OF_IMPORTS)
    gc.callbacks.append(after_first_collection)
    atexit.register(gc.freeze)
    # The window and the engine share one lock. Neither should wait 5 ms each time that it wants it back.
    sys.setswitchinterval(0.001)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads, for algebra that nothing here does
    if sys.platform == "linux":
        import ctypes

        # With a heap for each thread, every one of them keeps room for the frames that it once decoded.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
