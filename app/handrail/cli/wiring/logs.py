"""The rotating log."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path


def start_logging(home: Path) -> None:
    folder = home / "logs"
    folder.mkdir(mode=0o700, exist_ok=True)
    handler = RotatingFileHandler(folder / "handrail.log", maxBytes=2**20, backupCount=3, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    handler.addFilter(_without_content)
    logging.basicConfig(level=logging.WARNING, handlers=[handler])


def _without_content(record: logging.LogRecord) -> bool:
    """Libraries quote requests and replies in their messages, so of theirs only the place is kept."""
    if not record.name.startswith("handrail"):
        error = record.exc_info and record.exc_info[1]
        places = traceback.format_tb(error.__traceback__) if error else []
        record.msg = f"{type(error).__name__ if error else 'A message'} at {record.module}:{record.lineno}"
        record.msg += "".join(("\n", *places)).rstrip()
        record.args, record.exc_info, record.exc_text = (), None, None
    return True
