"""What is left out of the frozen app. PyInstaller takes all of Qt, which is twice what Handrail uses."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePath

# PyInstaller's own: the path in the bundle, the path of the source, and the kind.
Entry = tuple[str, str, str]

UNUSED_MODULES = [
    *("tkinter", "turtle", "turtledemo", "idlelib", "antigravity", "this", "pydoc_data", "ensurepip", "venv"),
    *("readline", "curses", "dbm", "shelve", "nis", "crypt", "lib2to3"),
    *("setuptools", "PyInstaller", "pygments", "rich"),
    *("numpy.f2py", "numpy.testing", "numpy.random", "numpy.fft", "numpy.polynomial"),
    *(f"PIL.{name}" for name in ("_avif", "_imagingft", "_imagingcms", "_imagingtk", "ImageQt")),
    *(f"PySide6.{name}" for name in ("QtDataVisualization", "QtOpenGLWidgets", "QtTest", "QtUiTools")),
]

_QT = r"PySide6/(Qt/)?"
# Each folder, and all that is kept of it.
_ONLY = {
    "qtawesome/fonts/": r"materialdesignicons6-.*",
    _QT + "translations/": r"qtwebengine_locales/en-US\.pak",
    r".*/qtwebengine_locales/": r"en-US\.pak",
    _QT + "plugins/": (
        r"platforms/(lib)?q(windows|cocoa|xcb|wayland|offscreen)\..*"
        r"|imageformats/(lib)?q(jpeg|gif|ico|svg|webp)\..*"
        r"|platformthemes/libqxdgdesktopportal\.so"
        r"|platforminputcontexts/lib(compose|ibus).*"
        r"|wayland-shell-integration/libxdg-shell\.so"
        r"|wayland-graphics-integration-client/libqt-plugin-wayland-egl\.so"
        r"|(styles|tls|iconengines|xcbglintegrations|wayland-decoration-client)/.*"
    ),
}
_NEVER = "|".join(
    (
        r".*devtools_resources\.pak",  # Chromium's developer tools
        r".*\.debug\.(pak|bin)",  # for debug builds of Qt
        r".*opengl32sw\.dll",  # Qt draws with Direct3D
        r".*(ucrtbase|api-ms-win-.*)\.dll",  # Windows has them
        r"lib\w+\.chk",  # checksums of libraries that Linux has
        r".*direct_url\.json",  # it would give away the folder that the build ran in
    )
)
# Libraries that are there only for what links to them.
_LINKED = r"(.*/)?((lib)?Qt6\w+\.(so\.6|dll)|Qt\w+\.framework/.*)"


def _posix(entry: Entry) -> str:
    return PurePath(entry[0]).as_posix()


def _is_wanted(path: str) -> bool:
    return not re.fullmatch(_NEVER, path) and all(
        re.fullmatch(kept, path[start.end() :])
        for folder, kept in _ONLY.items()
        if (start := re.match(folder, path))
    )


def _library(path: str) -> str:
    """The name that others link to it by. A macOS framework is a whole folder."""
    framework = re.search(r"(\w+)\.framework/", path)
    return (framework[1] if framework else PurePath(path).name).lower()


def trim(entries: Iterable[Entry], links_of: Callable[[str], Iterable[str]]) -> list[Entry]:
    """`links_of` names the libraries that a binary needs."""
    wanted = [entry for entry in entries if _is_wanted(_posix(entry))]
    files = [entry for entry in wanted if entry[2] != "SYMLINK"]
    spare = {_library(_posix(entry)) for entry in files if re.fullmatch(_LINKED, _posix(entry))}
    binaries = [entry for entry in files if entry[2] in ("BINARY", "EXTENSION")]
    # A helper program inside a framework counts as a part of it.
    unread = [entry for entry in binaries if _library(_posix(entry)) not in spare]
    while unread:
        needed = spare & {_library(name) for name in links_of(unread.pop()[1])}
        spare -= needed
        unread += [entry for entry in binaries if _library(_posix(entry)) in needed]
    return [entry for entry in wanted if _library(_posix(entry)) not in spare]
