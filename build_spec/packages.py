"""The one file a user downloads, and its checksum."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from build_spec import DIST, INSTALLER, ROOT, VERSION, WINDOW_PROGRAM

_MOST_INSTALLER_BYTES = 320_000_000


def package(system: str) -> None:
    path = {"linux": _archive, "win32": _installer, "darwin": _zipped_app}[system]()
    write_checksum(path)
    print(f"{path}: {path.stat().st_size / 1e6:.0f} MB")


def write_checksum(path: Path) -> None:
    """In the form that `sha256sum --check` reads."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    path.with_name(f"{path.name}.sha256").write_bytes(f"{digest}  {path.name}\n".encode())


def removals(folder: Path) -> str:
    """NSIS lines that remove what was installed, and nothing that a user has put beside it."""
    return "".join(
        f'{"RMDir /r" if path.is_dir() else "Delete"} "$INSTDIR\\{path.name}"\n'
        for path in sorted(folder.iterdir())
    )


def _archive() -> Path:
    path = DIST / f"siftcast-{VERSION}-linux-{platform.machine()}.tar.xz"
    tar = ["tar", "--create", "--owner=0", "--group=0", "--numeric-owner", "--use-compress-program=xz -T0"]
    subprocess.run([*tar, "--file", path, "--directory", DIST, "siftcast"], check=True)
    return path


def _installer() -> Path:
    makensis = shutil.which("makensis") or shutil.which("makensis", path=_nsis_folder())
    if not makensis:
        sys.exit("The app is built, but its installer needs NSIS. Install that, or build with --no-package.")
    folder, work = WINDOW_PROGRAM["win32"].parent, ROOT / "build" / "win32"
    (work / "removals.nsh").write_text(removals(folder), "utf-8")
    names = {
        "VERSION": VERSION,
        "FILES": folder / "*",
        "ICON": work / "siftcast.ico",
        "REMOVALS": work / "removals.nsh",
        "OUT": INSTALLER,
    }
    defines = [f"-D{name}={value}" for name, value in names.items()]
    if sys.platform == "linux":
        # 64-bit Wine cannot run the usual 32-bit installer, and only Linux's NSIS comes with the other kind.
        defines.append("-XTarget amd64-unicode")
    subprocess.run([makensis, "-V2", *defines, ROOT / "build_spec" / "installer.nsi"], check=True)
    if INSTALLER.stat().st_size > _MOST_INSTALLER_BYTES:
        sys.exit(f"{INSTALLER} is over {_MOST_INSTALLER_BYTES / 1e6:.0f} MB.")
    return INSTALLER


def _nsis_folder() -> Path:
    """NSIS does not put itself on the path."""
    return Path(os.environ.get("PROGRAMFILES(X86)", "")) / "NSIS"


def _zipped_app() -> Path:
    path = DIST / f"Siftcast-{VERSION}-macos-{platform.machine()}.zip"
    # Unlike zip, ditto keeps the links that the signature covers.
    subprocess.run(["ditto", "-c", "-k", "--keepParent", DIST / "Siftcast.app", path], check=True)
    return path
