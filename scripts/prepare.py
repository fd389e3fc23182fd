"""Gets a fresh machine ready, with nothing but Python. Run by itself, it prints uv's path."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "app"))

from handrail.ui.system_libraries import PACKAGES, missing_library_advice, package_name  # noqa: E402


def install(packages: list[str], advice: str) -> None:
    """Install Debian packages as root. Anyone else is given the advice, which has the exact line."""
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        sys.exit(advice)
    quietly = {"check": True, "stdout": sys.stderr, "env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}}
    subprocess.run(["apt-get", "update", "-qq"], **quietly)
    subprocess.run(["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages], **quietly)


def find_uv() -> str:
    own = ROOT / ".uv" / ("Scripts" if os.name == "nt" else "bin")
    if not (shutil.which("uv") or shutil.which("uv", path=own)):
        venv.create(own.parent, with_pip=True)
        subprocess.run([own / "python", "-m", "pip", "install", "-q", "uv"], check=True, stdout=sys.stderr)
    return shutil.which("uv") or shutil.which("uv", path=own)


def prepare() -> str:
    if advice := missing_library_advice():
        install([package_name(package) for package in PACKAGES], advice)
    return find_uv()


def run(*command: str) -> None:
    """Run a command in the project's environment, which uv makes and keeps up to date."""
    uv_run = [prepare(), "run", "--project", str(ROOT), "--compile-bytecode", "--all-extras", *command]
    if os.name == "nt":
        sys.exit(subprocess.call(uv_run))
    os.execv(uv_run[0], uv_run)


if __name__ == "__main__":
    print(prepare())
