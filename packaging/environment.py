"""The Python that is frozen: Handrail and its pinned dependencies, and nothing else."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from project import PACKAGING, PROJECT, ROOT, run

PINS = PACKAGING / "pins.txt"
_TOOLS = PACKAGING / "tools.txt"
_EXTRAS = ",".join(PROJECT.get("optional-dependencies", ()))


@dataclass(frozen=True)
class Python:
    program: Path
    wine_home: Path | None = None  # the Windows Python's own folder, when it runs under Wine

    def path(self, path: Path) -> str:
        """As this Python names it."""
        return f"Z:{path.resolve()}".replace("/", "\\") if self.wine_home else str(path)

    def run(self, *arguments: str, stdout: int | None = None) -> str:
        if self.wine_home is None:
            return run(self.program, *arguments, stdout=stdout)
        # A conda Python keeps OpenSSL and SQLite in Library/bin.
        libraries = ";".join(map(self.path, (self.wine_home, self.wine_home / "Library" / "bin")))
        return run("wine", self.program, *arguments, stdout=stdout, env=os.environ | {"WINEPATH": libraries})


def create(folder: Path, wine_python: Path | None) -> Python:
    if wine_python:
        base = Python(wine_python, wine_python.parent)
        base.run("-m", "venv", "--without-pip", base.path(folder))
        python = Python(folder / "Scripts" / "python.exe", wine_python.parent)
        version = base.run("--version", stdout=subprocess.PIPE).split()[1]
        packages = folder / "Lib" / "site-packages"
        where = [f"--target={packages}"]
        system = ["--python-platform=windows", f"--python-version={version}"]
    else:
        run("uv", "venv", "--quiet", "--python", sys.executable, folder)
        python = Python(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
        where, system = [f"--python={python.program}"], []
    wanted = ("--requirement", _TOOLS, "--reinstall-package=handrail", f".[{_EXTRAS}]")
    run("uv", "pip", "install", "--quiet", *where, *system, "--constraint", PINS, *wanted, cwd=ROOT)
    installed = names_in(run("uv", "pip", "list", "--format=freeze", *where, stdout=subprocess.PIPE))
    if loose := installed - names_in(PINS.read_text(encoding="utf-8")) - {"handrail"}:
        sys.exit(f"Not pinned: {', '.join(sorted(loose))}. Run: uv run packaging/build.py pins")
    return python


def names_in(requirements: str) -> set[str]:
    return {re.sub(r"[_.]", "-", name).lower() for name in re.findall(r"^([\w.-]+)==", requirements, re.M)}


def update_pins() -> None:
    """Keeps each pin that still fits. Delete a line, or the file, to take the newest version."""
    run(
        "uv", "pip", "compile", "--quiet", "--universal", "--python-version=3.11", "--no-header",
        "--no-annotate", *(["--all-extras"] if _EXTRAS else []), ROOT / "pyproject.toml", _TOOLS,
        "--output-file", PINS,
    )  # fmt: skip
