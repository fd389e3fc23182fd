"""Settings as nested tables: reading them, writing them, and laying one over another."""

import os
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from handrail.domain.errors import HandrailError
from handrail.domain.value import prepared
from handrail.settings.model import Settings

Table = dict[str, Any]
Key = tuple[str, ...]  # ("w365", "pool"), ("profiles", "default", "budget", "steps")

_LARGEST_FILE = 2**20


def read_table(path: Path) -> Table:
    """The file's settings, checked for names and types. A missing file holds none."""
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise ValueError("it is larger than 1 MB")
        table = tomllib.loads(content.decode("utf-8-sig"))
        msgspec.convert(table, prepared(Settings))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = str(error).replace("`$.", "`")
        raise HandrailError(f"The settings in {path} cannot be read: {cause}.") from None
    return table


def write_table(path: Path, table: Table) -> None:
    """Replace the file in one step, so that a crash leaves the old settings or the new."""
    import tomli_w

    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with draft.open("wb") as file:
                tomli_w.dump(table, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except (OSError, UnicodeError) as error:
        raise HandrailError(f"The settings cannot be saved in {path}: {error}.") from None


def leaves(table: Table, above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


def get(table: Table, key: Key) -> Any:
    """The value, or None, which TOML cannot hold."""
    for name in key[:-1]:
        table = table.get(name, {})
    return table.get(key[-1])


def put(table: Table, key: Key, value: Any) -> None:
    """Set the value; None removes it."""
    if value is None and get(table, key) is None:
        return
    for name in key[:-1]:
        table = table.setdefault(name, {})
    if value is None:
        del table[key[-1]]
    else:
        table[key[-1]] = value
