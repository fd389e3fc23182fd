"""The program's entry point: the command line, or one of its own child processes."""

import io
import sys

from handrail import interpreter
from handrail.children import CHILD_FLAG
from handrail.domain.errors import HandrailError


def main() -> None:
    interpreter.tune()
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe or file an old code page, which cannot hold every task's text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:] == [CHILD_FLAG, "local"]:
        from handrail.local.main import main as run
    elif sys.argv[1:] == [CHILD_FLAG, "viewer"]:
        from handrail.ui.viewer.own_window import main as run
    elif sys.argv[1:]:
        from handrail.cli.commands.main import main as run
    else:  # loading the commands would delay the window by a fifth
        from handrail.cli.window.desktop import main as run
    try:
        run()
    except HandrailError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
