"""Where an administrator puts the settings that hold for everyone on a machine."""

import sys
from pathlib import Path


def machine_file() -> Path:
    """No environment variable has a say in this, or a user could point it at an empty folder."""
    if sys.platform == "win32":
        import winreg

        folders = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders"
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, folders) as key:
            folder = Path(winreg.QueryValueEx(key, "Common AppData")[0], "Handrail")
    elif sys.platform == "darwin":
        folder = Path("/Library/Application Support/Handrail")
    else:
        folder = Path("/etc/handrail")
    return folder / "settings.toml"
