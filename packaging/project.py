"""What every step of a build needs to know."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
DIST = ROOT / "dist"
ICONS = ROOT / "resources" / "icons"
MEGABYTE = 10**6

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = PROJECT["version"]


def run(program: str | Path, *arguments: str | Path, **options: Any) -> str:
    """Returns the output, if `stdout` is a pipe."""
    found = shutil.which(str(program))
    if found is None:
        sys.exit(f"The build needs {program}, which is not on the PATH. See docs/installing.md.")
    return subprocess.run([found, *arguments], check=True, text=True, **options).stdout or ""


def size_of(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file() and not file.is_symlink())
