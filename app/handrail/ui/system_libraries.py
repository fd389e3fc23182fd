"""Whether Qt can start on this Linux. Where it cannot, Qt aborts, so this asks first and imports no Qt."""

import ctypes
import os
import sys

# Each Debian and Ubuntu package, and the library that shows it is there.
_ALWAYS = {
    "libglib2.0-0": "libglib-2.0.so.0",
    "libgl1": "libGL.so.1",
    "libegl1": "libEGL.so.1",
    "libdbus-1-3": "libdbus-1.so.3",
    "libfontconfig1": "libfontconfig.so.1",
    "libxkbcommon0": "libxkbcommon.so.0",
    "libgssapi-krb5-2": "libgssapi_krb5.so.2",
    "libnss3": "libnss3.so",
    "libasound2": "libasound.so.2",
    "libgbm1": "libgbm.so.1",
    "libxcomposite1": "libXcomposite.so.1",
    "libxdamage1": "libXdamage.so.1",
    "libxfixes3": "libXfixes.so.3",
    "libxrandr2": "libXrandr.so.2",
    "libxtst6": "libXtst.so.6",
    "libxkbfile1": "libxkbfile.so.1",
}
_X11 = {
    "libxcb-cursor0": "libxcb-cursor.so.0",
    "libxcb-icccm4": "libxcb-icccm.so.4",
    "libxcb-keysyms1": "libxcb-keysyms.so.1",
    "libxcb-shape0": "libxcb-shape.so.0",
    "libxkbcommon-x11-0": "libxkbcommon-x11.so.0",
}
_WAYLAND = {"libwayland-cursor0": "libwayland-cursor.so.0"}
PACKAGES = (*_ALWAYS, *_X11, *_WAYLAND)

# Ubuntu 24.04 and Debian 13 renamed these, and came with this C library or a later one.
RENAMED = ("libglib2.0-0", "libasound2")
_RENAMED_FROM_GLIBC = (2, 39)


def _platforms() -> list[str]:
    """The Qt platform plugins that may be used, in the order that Qt tries them."""
    usual = "xcb;wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    names = [each.split(":")[0] for each in (os.environ.get("QT_QPA_PLATFORM") or usual).split(";")]
    return [name for name in names if name != "xcb" or os.environ.get("DISPLAY")]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library, os.RTLD_LAZY)
    except OSError:
        return False
    return True


def package_name(package: str) -> str:
    import platform

    glibc = tuple(int(part) for part in platform.libc_ver()[1].split(".") if part)
    return f"{package}t64" if package in RENAMED and glibc >= _RENAMED_FROM_GLIBC else package


def missing_library_advice() -> str | None:
    """What to install for the window and its web engine, or None if nothing is missing."""
    if sys.platform != "linux":
        return None
    needed = _ALWAYS | {"xcb": _X11, "wayland": _WAYLAND}.get(next(iter(_platforms()), ""), {})
    missing = [library for library in needed.values() if not _loads(library)]
    if not missing:
        return None
    sudo = "sudo " if os.geteuid() else ""
    packages = " ".join(map(package_name, PACKAGES))
    return (
        f"Handrail needs system libraries that are not installed: {', '.join(missing)}.\n"
        "On Debian or Ubuntu, this installs them:\n\n"
        f"  {sudo}apt-get update && {sudo}apt-get install -y --no-install-recommends {packages}"
    )


def _connects(platform: str) -> bool:
    """The connection is left open, since an X server may restart when its last client leaves."""
    if platform == "xcb":
        xcb = ctypes.CDLL("libxcb.so.1")
        xcb.xcb_connect.restype = ctypes.c_void_p
        return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
    if platform == "wayland":
        if not _loads("libwayland-client.so.0"):
            return False
        wayland = ctypes.CDLL("libwayland-client.so.0")
        wayland.wl_display_connect.restype = ctypes.c_void_p
        return bool(wayland.wl_display_connect(None))
    return True


def missing_display_advice() -> str | None:
    """Ask once no library is missing."""
    if sys.platform != "linux" or any(map(_connects, _platforms())):
        return None
    named = [f"{name}={os.environ[name]}" for name in ("DISPLAY", "WAYLAND_DISPLAY") if os.environ.get(name)]
    cause = f"it cannot connect to {' or '.join(named)}" if named else "DISPLAY names none"
    return (
        f"Handrail needs a desktop for its window, and {cause}.\n"
        "Run it from a desktop session, or over `ssh -X`."
    )
