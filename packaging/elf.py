"""Finding and slimming the binaries of the Linux build."""

import re
import subprocess
from pathlib import Path

from project import run

# Qt asks ICU to sort, to change case, to convert encodings and to name time zones, and for none of these.
_UNREAD_BY_QT = r"(brkitr|curr|lang|rbnf|region|translit|unit)/.*|.*\.(cfu|spp)"


def binaries_in(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*") if file.is_file() and not file.is_symlink() and _is_elf(file)]


def _is_elf(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(4) == b"\x7fELF"


def slim(libraries: Path, work: Path) -> None:
    # Qt comes stripped, and strip corrupts the libraries that wheels relocate into their *.libs folders.
    plain = [file for file in binaries_in(libraries) if not re.search(r"PySide6|\.libs/", str(file))]
    run("strip", "--strip-unneeded", *plain)
    _trim_icu_data(next(libraries.glob("PySide6/Qt/lib/libicudata.so.*")), work)


def _trim_icu_data(library: Path, work: Path) -> None:
    """The library is one archive under one symbol, so it is linked again around a smaller archive."""
    name = f"icudt{library.suffix[1:]}"
    archive, unread, source = work / f"{name}l.dat", work / "unread.txt", work / f"{name}.s"
    run("objcopy", "--output-target=binary", "--only-section=.rodata", library, archive)
    items = run("icupkg", "--list", archive, stdout=subprocess.PIPE).split()
    unread.write_text("\n".join(item for item in items if re.fullmatch(_UNREAD_BY_QT, item)), "utf-8")
    run("icupkg", "--remove", unread, archive)
    source.write_text(
        f'.section .rodata\n.balign 16\n.globl {name}_dat\n{name}_dat: .incbin "{archive.name}"\n', "utf-8"
    )
    run("as", "--noexecstack", source, "-o", "icu.o", cwd=work)
    run("ld", "-shared", "-soname", library.name, "icu.o", "-o", library, cwd=work)
