"""Collects only the QML modules in use. PyInstaller's own hook examines every one, which takes minutes."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies, pyside6_library_info

_MODULES = (
    *("QtQml", "QtQml/Models", "QtQml/WorkerScript", "QtQuick", "QtQuick/Window", "QtWebEngine"),
    # The web engine draws a field's list of suggestions with these.
    *("QtWebEngine/ControlsDelegates", "QtQuick/Templates", "QtQuick/Controls", "QtQuick/Controls/impl"),
    *("QtQuick/Controls/Basic", "QtQuick/Controls/Basic/impl"),
)

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
# PyInstaller tells the plugins among these from the data.
datas += [
    (str(file), f"{pyside6_library_info.qt_rel_dir}/qml/{module}")
    for module in _MODULES
    for file in Path(pyside6_library_info.location["QmlImportsPath"], module).iterdir()
    if file.is_file() and file.suffix != ".qmltypes"
]
