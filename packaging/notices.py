"""The licence notices of all that an installer holds. It runs in the Python that is being frozen."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from project import PACKAGING, VERSION

_BUILD_ONLY = {"handrail", "altgraph", "macholib", "pefile", "pyinstaller-hooks-contrib", "setuptools"}
_LICENCE_FILE = re.compile(
    r"(?!.*Qt-Commercial)[^/]+\.dist-info/.*(licen[cs]e|copying|notice)|imagecodecs/.*LICENSE-(libspng|zlib)",
    re.IGNORECASE,
)
_PREFACE = """\
Handrail {version} includes the software listed here, each part under its own licence.

Qt and PySide6 {qt}, copyright The Qt Company Ltd and other contributors, are used under the GNU
Lesser General Public License, version 3. That licence, and the GNU General Public License that it
builds on, follow below. They are separate shared libraries, in the PySide6 and shiboken6 folders of
the installed program. You may replace them with your own builds, and may reverse engineer Handrail
to debug such a change. Their source code, with that of the Chromium in Qt WebEngine and its
licences, is at https://download.qt.io/official_releases/. The source code of each other package is
published with it, under the name and version given here.

The notices of the third-party code inside Qt are at https://doc.qt.io/qt-6/licenses-used-in-qt.html,
and Chromium's at https://doc.qt.io/qt-6/qtwebengine-licensing.html.
"""


def _section(title: str, *texts: str) -> str:
    return "\n".join(("=" * 100, title, "=" * 100, *(text.strip() + "\n" for text in texts)))


def _texts(package: metadata.Distribution) -> Iterator[str]:
    about = package.metadata
    named = [line.split(" :: ")[-1] for line in about.get_all("Classifier", []) if line.startswith("License")]
    yield "Licence: " + (about.get("License-Expression") or ", ".join(named) or about.get("License", "below"))
    for file in package.files or ():
        if _LICENCE_FILE.match(file.as_posix()):
            yield Path(str(file.locate())).read_text(encoding="utf-8", errors="replace")


def _python_licence() -> str:
    folders = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    return next(file for folder in folders for file in folder.glob("LICENSE*.txt")).read_text("utf-8")


def notices() -> str:
    packages = sorted(metadata.distributions(), key=lambda package: package.name.lower())
    return "\n".join(
        (
            _PREFACE.format(version=VERSION, qt=metadata.version("pyside6")),
            *(_section(file.stem, file.read_text("utf-8")) for file in sorted(PACKAGING.glob("licences/*"))),
            _section(f"Python {sys.version.split()[0]}", _python_licence()),
            *(
                _section(f"{package.name} {package.version}", *_texts(package))
                for package in packages
                if package.name.lower().replace("_", "-") not in _BUILD_ONLY
            ),
        )
    )
