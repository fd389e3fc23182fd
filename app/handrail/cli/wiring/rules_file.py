"""Reads the rules file."""

from pathlib import Path

from handrail.domain.errors import HandrailError
from handrail.review.rules import MAX_CHARACTERS, NO_RULES, Rules, parse_rules


def read_rules(path: Path) -> Rules:
    """No file means no rules. A file that cannot be read is an error, so that its rules are not skipped."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            return parse_rules(file.read(MAX_CHARACTERS + 1))
    except FileNotFoundError:
        if path.is_symlink():
            raise HandrailError(f"The rules file {path} is a link to a file that is missing.") from None
        return NO_RULES
    except UnicodeDecodeError:
        raise HandrailError(f"The rules file {path} must be saved as UTF-8 text.") from None
    except OSError as error:
        raise HandrailError(f"The rules file {path} cannot be read: {error.strerror}.") from None
