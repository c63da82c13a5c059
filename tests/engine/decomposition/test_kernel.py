"""The kernel checks no bounds and keeps state between calls: test that neither shows."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.decomposition.kernel.compiling import compile_kernel
from engine.decomposition.kernel.sift import MARGIN, new_scratch, sift_rows
from engine.progress import Progress

GUARD = 12345.678


def sift(rows, scratch, sifts, budget=10**9):
    compile_kernel(Progress())
    rows, totals, cursor = rows.copy(), np.zeros((1, 4, rows.shape[1])), np.zeros(3, np.int64)
    while not sift_rows(rows, totals, sifts, scratch, cursor, budget):
        pass
    return np.vstack([rows, totals[0]])


@pytest.mark.parametrize("sifts", [0, 10])
def test_pausing_after_every_step_changes_no_bit(sifts):
    rows = np.random.default_rng(0).normal(size=(3, 90))
    assert np.array_equal(sift(rows, new_scratch(90), sifts, budget=1), sift(rows, new_scratch(90), sifts))


@settings(max_examples=300)
@given(st.lists(st.integers(-3, 3) | st.floats(-3, 3), min_size=1, max_size=140), st.sampled_from([0, 1, 10]))
def test_stale_scratch_is_never_used_and_its_margins_hold(values, sifts):
    rows = np.array([values], dtype=float)
    length = len(values)
    poisoned = np.full_like(new_scratch(length), np.nan)
    poisoned[:, :4] = poisoned[:, -4:] = GUARD
    result = sift(rows, poisoned, sifts)
    assert np.isfinite(result).all()
    assert np.array_equal(result, sift(rows, new_scratch(length), sifts))
    assert (poisoned[:, :4] == GUARD).all()
    assert (poisoned[:, -4:] == GUARD).all()
    assert np.isnan(poisoned[0, MARGIN + length : -4]).all()


def test_the_cache_is_reused_until_any_kernel_file_changes(tmp_path):
    shutil.copytree(Path(engine.__file__).parent, tmp_path / "engine", ignore=shutil.ignore_patterns("__py*"))
    script = (
        "from engine.decomposition.kernel import compiling, gaussian; from engine.progress import Progress;"
        "compiling.compile_kernel(Progress()); print(len(gaussian.fill_gaussian.stats.cache_hits))"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def cache_hits():
        return int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment))

    assert [cache_hits(), cache_hits()] == [0, 1]
    with (tmp_path / "engine/decomposition/kernel/lanes.py").open("a") as source:
        source.write("# edited\n")
    assert cache_hits() == 0
