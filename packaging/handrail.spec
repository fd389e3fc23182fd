"""PyInstaller's recipe for all three systems. build.py runs it."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata, get_package_paths

sys.path.insert(0, SPECPATH)
from notices import notices
from project import ICONS, PACKAGING, VERSION
from trimming import UNUSED_MODULES, trim

ICON = str(ICONS / "handrail.png")
PACKAGE = Path(get_package_paths("handrail")[1])
SOURCES = [file.relative_to(PACKAGE.parent) for file in PACKAGE.rglob("*.py")]
# For users' own function modules, which may import what Handrail does not.
STANDARD_LIBRARY = [
    *(
        name
        for name in sys.stdlib_module_names - {*UNUSED_MODULES, "distutils"}
        if name[0] != "_" and find_spec(name)
    ),
    *(name for package in ("email", "html", "http", "urllib", "xml") for name in collect_submodules(package)),
]
NOTICES = Path(DISTPATH, "THIRD-PARTY-NOTICES.txt")
NOTICES.write_text(notices(), encoding="utf-8")

analysis = Analysis(
    [str(PACKAGING / "launcher.py")],
    hiddenimports=[
        *(".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in SOURCES),
        # Agent Framework imports its own parts by name.
        *collect_submodules("agent_framework", lambda name: name.startswith("agent_framework._")),
        "agent_framework_foundry",
        "agent_framework_openai",
        # SQLAlchemy imports this by name.
        "sqlalchemy.dialects.postgresql.psycopg",
        *STANDARD_LIBRARY,
    ],
    datas=[
        (str(NOTICES), "."),
        *collect_data_files("handrail"),
        *collect_data_files("procrastinate", includes=["sql/*.sql"]),
        # Alembic loads migrations from their files.
        *((str(PACKAGE.parent / file), str(file.parent)) for file in SOURCES if "migrations" in file.parts),
        *(
            entry
            for name in ("handrail", "agent-framework-core", "procrastinate")
            for entry in copy_metadata(name)
        ),
    ],
    excludes=UNUSED_MODULES,
    hookspath=[str(PACKAGING / "hooks")],
)
if sys.platform == "linux":
    # The package depends on these instead, so they get the system's security updates.
    analysis.exclude_system_libraries()
files = trim(analysis.binaries + analysis.datas, lambda binary: [name for name, _ in get_imports(binary)])
modules = PYZ(analysis.pure)
# This hook imports multiprocessing before the first paint, for processes that Handrail never starts.
scripts = [entry for entry in analysis.scripts if entry[0] != "pyi_rth_multiprocessing"]


def program(name, **options):
    return EXE(modules, scripts, exclude_binaries=True, name=name, upx=False, **options)


def version_information(name):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, re.findall(r"\d+", VERSION)[:3]), 0)
    texts = {
        "ProductName": "Handrail",
        "FileDescription": "Handrail",
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
        "OriginalFilename": f"{name}.exe",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*each) for each in texts.items()])
    language = info.VarStruct("Translation", [0x409, 0x4B0])
    return info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), info.VarFileInfo([language])]
    )


if sys.platform == "win32":
    # As with python.exe and pythonw.exe: one for the command line, and one that opens no console.
    programs = [
        program(name, console=console, icon=ICON, version=version_information(name))
        for name, console in (("handrail", True), ("handrailw", False))
    ]
else:
    programs = [program("handrail", console=sys.platform == "linux")]
folder = COLLECT(*programs, files, name="handrail", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Handrail.app",
        icon=ICON,
        bundle_identifier="app.handrail.Handrail",
        version=VERSION,
        info_plist={"LSMinimumSystemVersion": "14.0", "NSHighResolutionCapable": True},
    )
