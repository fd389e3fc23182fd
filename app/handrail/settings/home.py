"""The folder for settings, journal and logs."""

import os
from pathlib import Path

import platformdirs


def home_folder() -> Path:
    return Path(os.environ.get("HANDRAIL_HOME") or platformdirs.user_data_path("Handrail", appauthor=False))
