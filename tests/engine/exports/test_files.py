import errno
import os
from pathlib import PureWindowsPath

import pytest

from engine.errors import InputError
from engine.exports.files import save, suggested_name


@pytest.mark.parametrize(
    "series", ["../../x", "C:\\x", "<b>", "..", "NUL.x", "~", "شاخص" * 200, "a\0b", "\udcff"]
)
def test_a_suggested_name_is_a_plain_file_name(series, tmp_path):
    name = suggested_name(series, "Tests", ".csv")
    assert PureWindowsPath(name).name == name and not PureWindowsPath(name).is_reserved()
    assert not name.startswith((".", "~")) and name.endswith("Tests.csv")
    save(tmp_path / name, b"x")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "report.pdf"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"report\.pdf was not saved: no space left"):
        save(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_source_is_safe_under_another_name_too(tmp_path):
    source, alias = tmp_path / "prices.csv", tmp_path / "alias.csv"
    source.write_bytes(b"prices")
    alias.hardlink_to(source)
    with pytest.raises(InputError, match="never overwritten"):
        save(alias, b"table", [tmp_path / "gone.csv", source])
    assert alias.read_bytes() == b"prices"


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/a.csv", "no folder"), ("", "not a file"), ("x" * 300, "x" * 300)]
)
def test_impossible_places_are_refused_plainly(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        save(tmp_path / name, b"x")
