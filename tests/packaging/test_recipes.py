"""The parts of the build that decide something. packaging/ci.sh tests the installer itself."""

import importlib
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from handrail.ui.system_libraries import PACKAGES

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    yield importlib.import_module
    for file in ROOT.glob("packaging/*.py"):
        sys.modules.pop(file.stem, None)


def test_every_dependency_has_a_pin_that_fits_and_no_address():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for extra in project.get("optional-dependencies", {}).values() for line in extra]
    pins = [Requirement(line) for line in (ROOT / "packaging/pins.txt").read_text("utf-8").splitlines()]
    assert all(pin.url is None and str(pin.specifier).startswith("==") for pin in pins)
    for wanted in map(Requirement, project["dependencies"] + extras):
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == canonicalize_name(wanted.name)]
        fits = versions and all(version in wanted.specifier for version in versions)
        assert fits, f"{wanted} has no pin that fits. Run: uv run packaging/build.py pins"


@pytest.mark.parametrize(
    ("qt", "library"),
    [
        ("PySide6/Qt", "PySide6/Qt/lib/libQt6{0}.so.6"),
        ("PySide6", "PySide6/Qt6{0}.dll"),
        ("PySide6/Qt", "PySide6/Qt/lib/Qt{0}.framework/Versions/A/Qt{0}"),
    ],
)
def test_a_qt_library_stays_only_if_something_that_stays_links_to_it(script, qt, library):
    quick, core, sql = map(library.format, ("Quick", "Core", "Sql"))
    kept = {f"{qt}/qml/QtQuick/plugin": [quick], quick: [core], core: [], f"{qt}/plugins/tls/plugin": []}
    dropped = {f"{qt}/plugins/sqldrivers/plugin": [sql], sql: [core]}
    links = kept | dropped
    entries = [(path, path, "BINARY") for path in links]
    left = script("trimming").trim(entries, lambda path: [Path(each).name for each in links[path]])
    assert [path for path, _, _ in left] == list(kept)


def test_the_package_depends_on_all_that_the_window_checks_for(script):
    depends = script("installers").depends(["libc6 (>= 2.36)", "libasound2t64 (>= 1.0)"]).split(", ")
    assert {each.split(" | ")[-1] for each in depends} == {*PACKAGES, "ca-certificates", "libc6 (>= 2.36)"}
    assert "libasound2t64 | libasound2" in depends


def test_the_notices_hold_qts_licence_and_each_packages_own(script):
    text = script("notices").notices()
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "GNU GENERAL PUBLIC LICENSE", "NumPy Developers"):
        assert words in text


def test_the_smoke_test_fails_a_program_that_only_claims_success(script, tmp_path):
    smoke = script("smoke")
    handrail = smoke.Handrail([sys.executable, "-c", "print('The site was left right')"], tmp_path)
    for check in (smoke.version, smoke.practice, smoke.approved_mistake, smoke.embedded_webview):
        with pytest.raises(smoke.Failure):
            check(handrail)
