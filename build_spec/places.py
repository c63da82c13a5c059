"""Puts a build where a user would have it, on each system, and takes it away again."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from build_spec import APP, CONSOLE_PROGRAM, DOWNLOAD, WINDOW_PROGRAM
from build_spec.packages import matches_its_checksum

_AWKWARD_NAME = "Мои программы 株価"
_NOBODY = 65534


@dataclass(frozen=True)
class Place:
    window: Path
    console: Path
    environment: dict[str, str]
    launcher: list[str] = field(default_factory=list)


def require(condition: object, claim: str) -> None:
    if not condition:
        sys.exit(f"FAILED  {claim}")
    print(f"ok      {claim}", flush=True)


def _download() -> Path:
    path = DOWNLOAD[sys.platform]
    require(matches_its_checksum(path), f"{path.name} matches its checksum")
    return path


if sys.platform == "win32":
    import winreg

    from platformdirs import user_data_path

    def _registered(key: str, name: str = "") -> str | None:
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, rf"Software\{key}") as opened:
            return str(winreg.QueryValueEx(opened, name)[0])
        return None

    @contextmanager
    def placed(scratch: Path, home: Path) -> Iterator[Place]:
        """Through the installer and its uninstaller."""
        folder, listing = scratch / _AWKWARD_NAME, r"Microsoft\Windows\CurrentVersion\Uninstall\Siftcast"
        window, console = (folder / programs["win32"].name for programs in (WINDOW_PROGRAM, CONSOLE_PROGRAM))
        shortcut = Path(os.environ["APPDATA"], r"Microsoft\Windows\Start Menu\Programs\Siftcast.lnk")
        require(not _registered(listing, "DisplayName"), "no installed Siftcast is in the way")
        # NSIS takes its folder last and unquoted.
        subprocess.run(f'"{_download()}" /S /D={folder}', check=True)
        own = [
            user_data_path("Siftcast", appauthor=False, ensure_exists=True) / "kept.txt",
            folder / "kept.txt",
        ]
        try:
            require(
                shortcut.exists() and _registered(listing, "DisplayName"),
                "the Start menu and Settings list it",
            )
            kind = _registered(r"Classes\.siftcast")
            opener = _registered(rf"Classes\{kind}\shell\open\command")
            require(opener == f'"{window}" "%1"', "it opens .siftcast files")
            for path in own:
                path.touch()
            environment = {name: value for name, value in os.environ.items() if not name.endswith("PATH")}
            yield Place(
                window, console, environment | {"PATH": str(Path(os.environ["SYSTEMROOT"], "system32"))}
            )
        finally:
            # From a copy, or it would return before it had finished.
            subprocess.run(f'"{shutil.copy(folder / "Uninstall.exe", home)}" /S _?={folder}', check=True)
        traces = shortcut.exists() or _registered(listing, "DisplayName") or _registered(r"Classes\.siftcast")
        require(not traces and set(folder.iterdir()) <= set(own), "the uninstaller removes it")
        require(all(path.exists() for path in own), "the uninstaller leaves the user's files")
        own[0].unlink()

else:

    def _offline_launcher() -> list[str]:
        """As an ordinary user and with no network, if the system allows that."""
        user = [f"--setuid={_NOBODY}", f"--setgid={_NOBODY}"] if os.geteuid() == 0 else ["--map-current-user"]
        launcher = [shutil.which("unshare") or "unshare", "--net", *user]
        with suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([*launcher, "true"], check=True, capture_output=True)
            return launcher
        print("note    the network cannot be cut here, so the app runs with it, and as you", flush=True)
        return []

    def _unpack(into: Path) -> None:
        into.mkdir()
        if not DOWNLOAD[sys.platform].exists():
            print("note    this build has no download, so its folder is checked", flush=True)
            shutil.copytree(APP[sys.platform], into / APP[sys.platform].name, symlinks=True)
        elif sys.platform == "darwin":
            subprocess.run(["ditto", "-x", "-k", _download(), into], check=True)
        else:
            subprocess.run(["tar", "--extract", "--file", _download(), "--directory", into], check=True)

    @contextmanager
    def placed(scratch: Path, home: Path) -> Iterator[Place]:
        """Unpacked from the download, and made read-only."""
        program, built = WINDOW_PROGRAM[sys.platform], APP[sys.platform]
        _unpack(scratch / _AWKWARD_NAME)
        folder = scratch / _AWKWARD_NAME / built.name
        subprocess.run(["chmod", "-R", "a+rX,a-w", folder], check=True)
        scratch.chmod(0o755)
        if launcher := _offline_launcher():
            os.chown(home, os.geteuid() or _NOBODY, -1)
        copy = folder / program.relative_to(built)
        environment = {"HOME": str(home), "PATH": str(home), "LANG": "C.UTF-8"}
        if sys.platform == "linux":
            environment["QT_QPA_PLATFORM"] = "offscreen"
        try:
            yield Place(copy, copy, environment, launcher)
        finally:
            subprocess.run(["chmod", "-R", "u+w", folder], check=True)
