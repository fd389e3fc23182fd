"""Where the bundled pages, scripts and icons are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds the folder inside the package; a clone holds it at the top.
RESOURCES = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "resources"
