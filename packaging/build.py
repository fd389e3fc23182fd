# /// script
# requires-python = ">=3.11,<3.15"
# ///
"""Builds an installer into dist/: `uv run packaging/build.py deb|windows|macos`."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import environment
import installers
from project import DIST, MEGABYTE, PACKAGING, ROOT, size_of

SYSTEMS = {"deb": "linux", "windows": "win32", "macos": "darwin"}
LARGEST_INSTALLER, LARGEST_INSTALLED = 150 * MEGABYTE, 350 * MEGABYTE


def freeze(python: environment.Python, work: Path) -> Path:
    """Returns the folder that holds the program and its notices."""
    frozen = work / "frozen"
    folders = ("--distpath", python.path(frozen), "--workpath", python.path(work / "analysis"))
    python.run("-m", "PyInstaller", "--log-level=WARN", *folders, python.path(PACKAGING / "handrail.spec"))
    return frozen


def build(target: str, wine: Path | None, signer: str) -> None:
    work = ROOT / "build" / target
    shutil.rmtree(work, ignore_errors=True)
    DIST.mkdir(exist_ok=True)
    os.umask(0o022)  # every user of the machine must be able to read what is installed
    frozen = freeze(environment.create(work / "venv", wine), work)
    shutil.copy(frozen / "THIRD-PARTY-NOTICES.txt", DIST / f"THIRD-PARTY-NOTICES-{target}.txt")
    if target == "deb":
        program = frozen / "handrail"
        installer = installers.deb(program, work)
    elif target == "windows":
        program = frozen / "handrail"
        installer = installers.windows(program, work, signer)
    else:
        program = frozen / "Handrail.app"
        installer = installers.dmg(program, work, signer)
    for what, path, most in (
        (installer.name, installer, LARGEST_INSTALLER),
        ("Installed", program, LARGEST_INSTALLED),
    ):
        over = f", over the target of {most // MEGABYTE} MB" if size_of(path) > most else ""
        print(f"{what}: {size_of(path) / MEGABYTE:.1f} MB{over}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=[*SYSTEMS, "pins"], help="`pins` brings pins.txt up to date")
    parser.add_argument("--wine", type=Path, metavar="PYTHON.EXE", help="build for Windows under Wine")
    parser.add_argument(
        "--sign",
        default="",
        metavar="HOW",
        help="Windows: a command that signs the file named after it. macOS: a signing identity",
    )
    options = parser.parse_args()
    if options.wine and options.target != "windows":
        parser.error("--wine is for the Windows installer")
    if options.sign and options.target not in ("windows", "macos"):
        parser.error("--sign is for the Windows and macOS installers")
    try:
        if options.target == "pins":
            environment.update_pins()
        elif SYSTEMS[options.target] == sys.platform or options.wine:
            build(options.target, options.wine, options.sign)
        else:
            parser.error(f"PyInstaller builds only for the system it runs on, so not {options.target} here")
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed, so nothing was built. Its own words are above.")


if __name__ == "__main__":
    main()
