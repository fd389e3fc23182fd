"""The program's entry point: the command line, or one of its own child processes."""

import sys

from handrail.children import CHILD_FLAG


def main() -> None:
    if sys.argv[1:] == [CHILD_FLAG, "local"]:
        from handrail.local.main import main as run
    elif sys.argv[1:] == [CHILD_FLAG, "viewer"]:
        from handrail.ui.viewer.own_window import main as run
    else:
        from handrail.cli.commands import main as run
    run()


if __name__ == "__main__":
    main()
