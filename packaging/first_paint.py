"""Times the first paint of the installed app against the source's. It needs a display.

python packaging/first_paint.py /usr/bin/handrail .venv/bin/handrail
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

_ROUNDS = 15


def milliseconds_to_paint(program: str) -> float:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = os.environ | {"HANDRAIL_HOME": home, "QT_LOGGING_RULES": "qt.widgets.painting=true"}
        started = time.perf_counter()
        with subprocess.Popen([program], env=environment, stderr=subprocess.PIPE) as app:
            assert app.stderr
            painted = any(b"Flushing" in line for line in app.stderr)
            elapsed = time.perf_counter() - started
            app.kill()
    if not painted:
        sys.exit(f"{program} ended without painting a window.")
    return elapsed * 1000


def main(installed: str, source: str) -> None:
    # Turn about, so that the machine's load weighs on both alike.
    rounds = [(milliseconds_to_paint(installed), milliseconds_to_paint(source)) for _ in range(_ROUNDS)]
    frozen, plain = map(statistics.median, zip(*rounds, strict=True))
    print(f"installed {frozen:6.0f} ms\nsource    {plain:6.0f} ms\nratio     {frozen / plain:6.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
