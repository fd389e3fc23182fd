"""`handrail assess`: Handrail's warnings for actions listed in a file."""

import json
from pathlib import Path
from typing import Annotated

import typer


def assess(
    file: Annotated[
        Path, typer.Argument(help="JSON lines with url, title, action, role, name, text and context.")
    ],
) -> None:
    """Rate each action in a file as safe, low or high risk, with reasons."""
    from handrail.domain.errors import HandrailError
    from handrail.review.rows import assess_row, parse_rows

    try:
        with file.open(encoding="utf-8-sig") as lines:
            rows = parse_rows(lines)
    except UnicodeDecodeError:
        raise HandrailError(f"{file} must be saved as UTF-8 text.") from None
    except OSError as error:
        raise HandrailError(f"{file} cannot be read: {error.strerror}.") from None
    for row in rows:
        found = assess_row(row)
        named = {} if row.id is None else {"id": row.id}
        print(json.dumps({**named, "risk": found.risk, "reasons": found.reasons}))
