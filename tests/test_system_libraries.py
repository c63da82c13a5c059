import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from build_spec import ROOT
from gui import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt's wheels need nothing more")


def run_without(libraries, folder, *arguments):
    """The loader takes an empty file of a library's name for that library, and fails on it."""
    for library in libraries:
        (folder / library).touch()
    (folder / "apt-get").touch(0o755)
    environment = dict.fromkeys(("LD_LIBRARY_PATH", "SIFTCAST_HOME", "PATH"), str(folder))
    # Not a display's name, so that no real one is tried.
    environment |= {"QT_QPA_PLATFORM": "xcb", "DISPLAY": "none"}
    command = [sys.executable, ROOT / "main.py", *arguments]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


@pytest.mark.parametrize(
    ("arguments", "packages"),
    [
        ((), "libegl1 libxcb-icccm4"),
        (("selftest",), "libegl1 libxcb-icccm4"),
        (("report", "--out", "report.pdf"), "libegl1"),
    ],
)
def test_only_the_missing_libraries_that_a_command_needs_are_named(tmp_path, arguments, packages):
    run = run_without(["libEGL.so.1", "libxcb-icccm.so.4"], tmp_path, *arguments)
    assert run.returncode == 2
    assert run.stderr.startswith("siftcast: ")
    assert run.stderr.endswith(f"sudo apt-get install {packages}\n")


def test_a_window_that_lacks_an_x11_library_does_not_abort(tmp_path):
    run = run_without(["libxcb-util.so.1"], tmp_path)
    assert run.returncode == 2
    assert run.stderr.endswith("sudo apt-get install libxcb-util1\n")
    assert "libxcb-cursor" not in run.stderr


def test_a_display_that_does_not_answer_is_not_blamed_on_a_library(tmp_path):
    run = run_without([], tmp_path)
    assert (run.returncode, "could not connect to display" in run.stderr) == (2, True)
    assert "libxcb" not in run.stderr


def test_commands_that_draw_nothing_need_none_of_them(tmp_path):
    assert run_without(system_libraries.TO_DRAW, tmp_path, "inspect", "--json").returncode == 0


def test_another_failed_import_is_left_to_be_raised(monkeypatch, capsys):
    monkeypatch.setattr(system_libraries, "missing_libraries", lambda _: {"libEGL.so.1": "libegl1"})
    system_libraries.explain_failed_import(ImportError("No module named 'numba'"), True)
    assert not capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("objdump"), reason="needs binutils")
def test_the_lists_hold_what_qt_links_to():
    qt = Path(PySide6.__file__).parent / "Qt"
    files = [qt / "lib" / f"libQt6{name}.so.6" for name in ("Core", "DBus", "Gui", "XcbQpa")]
    linked = set(re.findall(r"NEEDED +(\S+)", subprocess.check_output(["objdump", "-p", *files], text=True)))
    # Qt's own, what every system has, and libxcb, which comes with libX11.
    elsewhere = r"ld-|lib(Qt6|icu|(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z|zstd|xcb)\.)"
    listed = system_libraries.TO_DRAW | system_libraries.FOR_A_WINDOW
    assert {name for name in linked if not re.match(elsewhere, name)} == set(listed)
