"""Wraps the frozen program in each system's installer."""

import os
import platform
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

from elf import binaries_in, slim
from project import DIST, ICONS, PACKAGING, PROJECT, ROOT, VERSION, run, size_of

_NOTICES = Path("_internal", "THIRD-PARTY-NOTICES.txt")


def deb(program: Path, work: Path) -> Path:
    tree, sources = work / "package", PACKAGING / "linux"
    slim(program / "_internal", work)
    shutil.copytree(program, tree / "opt/handrail", symlinks=True)
    for source, place, mode in (
        (sources / "handrail.desktop", "usr/share/applications/handrail.desktop", 0o644),
        (ICONS / "handrail.svg", "usr/share/icons/hicolor/scalable/apps/handrail.svg", 0o644),
        (program / _NOTICES, "usr/share/doc/handrail/copyright", 0o644),
        (sources / "apparmor", "usr/share/handrail/apparmor", 0o644),
        (sources / "postinst", "DEBIAN/postinst", 0o755),
        (sources / "postrm", "DEBIAN/postrm", 0o755),
    ):
        (tree / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, tree / place)
        (tree / place).chmod(mode)
    (tree / "usr/bin").mkdir()
    (tree / "usr/bin/handrail").symlink_to("/opt/handrail/handrail")
    architecture = run("dpkg", "--print-architecture", stdout=subprocess.PIPE).strip()
    control = {
        "Package": "handrail",
        "Version": VERSION,
        "Architecture": architecture,
        "Maintainer": "Handrail",
        "Section": "utils",
        "Priority": "optional",
        "Installed-Size": size_of(tree) // 1024,
        "Depends": depends(_linked_packages(program)),
        "Recommends": "gnome-keyring | kwalletmanager, xdg-utils",
        "Description": PROJECT["description"].rstrip("."),
    }
    (tree / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in control.items()), encoding="utf-8")
    package = DIST / f"handrail_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "-z9", "--build", tree, package)
    return package


def depends(linked: list[str]) -> str:
    """What the binaries link to, and what the window checks for before it starts."""
    libraries = runpy.run_path(str(ROOT / "app/handrail/ui/system_libraries.py"))
    found = {each.split()[0].removesuffix("t64"): each for each in linked}
    needs = {name: name for name in (*libraries["PACKAGES"], "ca-certificates")} | found
    for name in libraries["RENAMED"]:
        # The old name is now virtual, and apt may fill it with a stand-in that lacks what Qt needs.
        needs[name] = f"{name}t64 | {name}"
    return ", ".join(sorted(needs.values()))


def _linked_packages(program: Path) -> list[str]:
    """The packages that hold the libraries that the program links to and does not bring."""
    headers = run("readelf", "--dynamic", *binaries_in(program), stdout=subprocess.PIPE)
    needed = set(re.findall(r"\(NEEDED\).*\[(.+)\]", headers)) - {file.name for file in program.rglob("*")}
    patterns = [f"*/{platform.machine()}-linux-gnu/{library}" for library in needed]
    owners = run("dpkg-query", "--search", *patterns, stdout=subprocess.PIPE)
    packages = set(re.findall(r"^([^\s:]+):", owners, re.M)) - {"libc6"}
    return [*packages, f"libc6 (>= {platform.libc_ver()[1]})"]


def windows(program: Path, work: Path, signer: str) -> Path:
    installer = DIST / f"Handrail-{VERSION}-setup.exe"
    if signer:
        for file in program.glob("*.exe"):
            run(*(word.strip('"') for word in shlex.split(signer, posix=os.name == "posix")), file)
    values = (
        {
            "PROGRAM": program,
            "OUTPUT": installer,
            "ICON": next(work.glob("analysis/*/*.ico")),  # PyInstaller made it from the PNG
            "VERSION": VERSION,
            "NUMBERS": ".".join([*re.findall(r"\d+", VERSION)[:3], "0"]),
            "KILOBYTES": size_of(program) // 1024,
        }
        | ({"SIGNER": signer} if signer else {})
    )
    defines = [f"-D{name}={value}" for name, value in values.items()]
    run("makensis", "-V2", "-WX", *defines, PACKAGING / "windows" / "installer.nsi")
    return installer


def dmg(app: Path, work: Path, identity: str) -> Path:
    image, content = DIST / f"Handrail-{VERSION}-{platform.machine()}.dmg", work / "image"
    if identity:
        hardened = ("--options=runtime", "--entitlements", PACKAGING / "macos" / "entitlements.plist")
        run("codesign", "--force", "--deep", "--timestamp", *hardened, "--sign", identity, app)
    run("ditto", app, content / app.name)
    (content / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "Handrail", "-format", "ULMO", "-srcfolder", content, image)
    if identity:
        run("codesign", "--timestamp", "--sign", identity, image)
    return image
