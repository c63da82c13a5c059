"""Builds the standalone app for this system into dist/."""

import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from build_spec import DIST, ROOT, VERSION, WINDOW_PROGRAM
from build_spec.packages import package

_SPECS = ROOT / "build_spec"
_MOST_MIB = 950


def _finish_linux(folder: Path, work: Path) -> None:
    for file in (work / "siftcast.png", _SPECS / "siftcast.desktop", _SPECS / "add-to-menu"):
        shutil.copy(file, folder)
    # Only these: stripping breaks the libraries that numpy's and scipy's wheels have patched.
    large = [*folder.glob("_internal/torch/lib/libtorch_*.so"), *folder.glob("_internal/llvmlite/*/*.so")]
    subprocess.run(["strip", "--strip-unneeded", *large], check=True)


def main() -> None:
    parser = ArgumentParser(prog="python tasks.py build", description=__doc__)
    parser.add_argument(
        "--no-package", action="store_true", help="skip the archive or installer, which is slow"
    )
    options = parser.parse_args()
    work = ROOT / "build" / sys.platform
    work.mkdir(parents=True, exist_ok=True)
    freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN"]
    print(f"Building Siftcast {VERSION}. This takes a few minutes.", flush=True)
    if subprocess.call([*freeze, "--workpath", work, "--distpath", DIST, _SPECS / "siftcast.spec"], cwd=ROOT):
        sys.exit("The build failed.")
    folder = DIST / WINDOW_PROGRAM[sys.platform].relative_to(DIST).parts[0]
    if sys.platform == "linux":
        _finish_linux(folder, work)
    mib = sum(path.lstat().st_size for path in folder.rglob("*")) / 2**20
    print(f"{folder}: {mib:.0f} MiB", flush=True)
    if mib > _MOST_MIB:
        sys.exit(f"That is over the limit of {_MOST_MIB} MiB.")
    if not options.no_package:
        package(sys.platform)


if __name__ == "__main__":
    main()
