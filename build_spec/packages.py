"""The one file a user downloads, and its checksum."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from build_spec import APP, DIST, DOWNLOAD, ROOT, VERSION

MOST_UNPACKED_MIB, MOST_DOWNLOAD_MB = 900, 230
# Most of a build is machine code, which this filter makes easier to compress.
_XZ = "xz --threads=0 --x86 --lzma2=preset=6,dict=32MiB"


def package(system: str) -> None:
    path = DOWNLOAD[system]
    {"linux": _archive, "win32": _installer, "darwin": _zipped_app}[system](path)
    hold_to_size(path)
    _checksum_file(path).write_bytes(_checksum(path))


def remove_download(system: str) -> None:
    """An earlier build's would be checked, or handed out, in place of this one."""
    for path in (DOWNLOAD[system], _checksum_file(DOWNLOAD[system])):
        path.unlink(missing_ok=True)


def hold_to_size(path: Path) -> None:
    """Say how large an app's folder or a download is, and fail if that is too large."""
    if path.is_dir():
        size, unit, most = (
            sum(part.lstat().st_size for part in path.rglob("*")) / 2**20,
            "MiB",
            MOST_UNPACKED_MIB,
        )
    else:
        size, unit, most = path.stat().st_size / 1e6, "MB", MOST_DOWNLOAD_MB
    print(f"{path}: {size:.1f} {unit}", flush=True)
    if size > most:
        sys.exit(f"That is over the limit of {most} {unit}.")


def matches_its_checksum(path: Path) -> bool:
    return _checksum_file(path).exists() and _checksum_file(path).read_bytes() == _checksum(path)


def removals(folder: Path) -> str:
    """NSIS lines that remove what was installed, and nothing that a user has put beside it."""
    return "".join(
        f'{"RMDir /r" if path.is_dir() else "Delete"} "$INSTDIR\\{path.name}"\n'
        for path in sorted(folder.iterdir())
    )


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _checksum(path: Path) -> bytes:
    """In the form that `sha256sum --check` reads."""
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n".encode()


def _archive(path: Path) -> None:
    tar = ["tar", "--create", "--owner=0", "--group=0", "--numeric-owner", "--sort=name", "-I", _XZ]
    subprocess.run([*tar, "--file", path, "--directory", DIST, "siftcast"], check=True)


def _installer(path: Path) -> None:
    makensis = shutil.which("makensis") or shutil.which("makensis", path=_nsis_folder())
    if not makensis:
        sys.exit("The app is built, but its installer needs NSIS. Install that, or build with --no-package.")
    folder, work = APP["win32"], ROOT / "build" / "win32"
    (work / "removals.nsh").write_text(removals(folder), "utf-8")
    names = {
        "VERSION": VERSION,
        "FILES": folder / "*",
        "ICON": work / "siftcast.ico",
        "REMOVALS": work / "removals.nsh",
        "OUT": path,
    }
    defines = [f"-D{name}={value}" for name, value in names.items()]
    if sys.platform == "linux":
        # 64-bit Wine cannot run the usual 32-bit installer, and only Linux's NSIS comes with the other kind.
        defines.append("-XTarget amd64-unicode")
    subprocess.run([makensis, "-V2", *defines, ROOT / "build_spec" / "installer.nsi"], check=True)


def _nsis_folder() -> Path:
    """NSIS does not put itself on the path."""
    return Path(os.environ.get("PROGRAMFILES(X86)", "")) / "NSIS"


def _zipped_app(path: Path) -> None:
    # Unlike zip, ditto keeps the links that the signature covers.
    subprocess.run(["ditto", "-c", "-k", "--keepParent", APP["darwin"], path], check=True)
