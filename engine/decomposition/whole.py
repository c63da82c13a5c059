"""Decomposing a whole series at once. Every value of the result depends on later bars too."""

import os
import time
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.decomposition.methods import (
    Ensemble,
    ceemdan,
    default_imfs,
    eemd,
    emd,
    require_known,
    standardize,
)
from engine.decomposition.noise import Noise
from engine.decomposition.partial import PartialComponents
from engine.decomposition.sifters import make_sifter
from engine.parallel import map_in_order
from engine.progress import Progress
from engine.settings import Method, RunSettings, SiftSettings

# Plain EMD ends by itself long before this; the bound only makes that certain.
_MOST_IMFS = 100
# Small enough that a short series still spreads over threads, large enough to hide Python's share.
_BARS_PER_BATCH = 5700
_BYTES_IN_FLIGHT = 1_000_000_000
_SECONDS_BETWEEN_NEWS = 0.05


def decompose(
    series: Floats, method: Method, sift: SiftSettings, run: RunSettings, progress: Progress
) -> Floats:
    """The IMFs, fastest first, and then the trend: shape (imfs + 1, bars). The rows sum to the series."""
    require_known(method)
    series = np.asarray(series, dtype=np.float64)
    progress.report(0.0, "Preparing to decompose")
    unit, scale = standardize(series)
    watcher = _Watcher(series, float(scale), progress)
    imfs: Floats | list[Floats]
    if scale == 0:
        imfs = []
    elif method == "emd":
        imfs = _run_emd(unit, sift, watcher)
    elif method == "eemd":
        imfs = _run_eemd(unit, sift, run, watcher)
    else:
        imfs = _run_ceemdan(unit, sift, run, watcher)
    progress.report(1.0, "Decomposed")
    return watcher.components(imfs)


class _Watcher:
    """Turns IMFs of the standardized series into components, and paces the news of them."""

    def __init__(self, series: Floats, scale: float, progress: Progress) -> None:
        self.progress = progress
        self._series = series
        self._scale = scale
        self._quiet_until = {"report": 0.0, "publish": 0.0}

    def components(self, imfs: Floats | list[Floats], summed: int = 1) -> Floats:
        present = [imf for imf in imfs if imf.any()]
        values = np.empty((len(present) + 1, len(self._series)))
        values[-1] = self._series
        for row, imf in zip(values, present, strict=False):
            self.progress.check()
            np.multiply(imf, self._scale / summed, out=row)
            values[-1] -= row
        return values

    def report(self, share: float, doing: str) -> None:
        if self._is_due("report"):
            self.progress.report(share, doing)

    def publish(self, imfs: Floats | list[Floats], trials_done: int, trials: int, summed: int = 1) -> None:
        if self.progress.on_partial and self._is_due("publish"):
            started = time.monotonic()
            values = self.components(imfs, summed)
            # A very long series is shown less often, so that showing stays a small share of the work.
            self._quiet_until["publish"] += 10 * (time.monotonic() - started)
            self.progress.publish(PartialComponents(values, trials_done, trials))

    def _is_due(self, news: str) -> bool:
        now = time.monotonic()
        if now < self._quiet_until[news]:
            return False
        self._quiet_until[news] = now + _SECONDS_BETWEEN_NEWS
        return True


def _run_emd(unit: Floats, sift: SiftSettings, watcher: _Watcher) -> list[Floats]:
    sifter = make_sifter(len(unit), "emd", sift, watcher.progress)
    expected = sift.imfs or default_imfs(len(unit))
    imfs: list[Floats] = []
    for imf in emd(unit, sift.imfs or _MOST_IMFS, sifter):
        imfs.append(imf)
        watcher.report(len(imfs) / (max(expected, len(imfs)) + 1), f"Sifting cycle {len(imfs) + 1}")
        watcher.publish(imfs, 1, 1)
    return imfs


def _run_eemd(unit: Floats, sift: SiftSettings, run: RunSettings, watcher: _Watcher) -> Floats:
    slots = sift.imfs or default_imfs(len(unit))
    ensemble = _ensemble(len(unit), slots, "eemd", sift, run, watcher.progress)
    trials = 2 * ensemble.noise.pairs
    for done, total in eemd(unit, slots, ensemble):
        watcher.report(done / trials, f"Decomposing: trial {done:,} of {trials:,}")
        watcher.publish(total, done, trials, summed=done)
    return total / trials


def _run_ceemdan(unit: Floats, sift: SiftSettings, run: RunSettings, watcher: _Watcher) -> list[Floats]:
    slots = sift.imfs or default_imfs(len(unit))
    ensemble = _ensemble(len(unit), 1, "ceemdan", sift, run, watcher.progress)
    trials = 2 * ensemble.noise.pairs
    imfs: list[Floats] = []

    def report(done: int) -> None:
        doing = f"Sifting cycle {len(imfs) + 1}: trial {done:,} of {trials:,}"
        watcher.report((len(imfs) + done / trials) / slots, doing)

    for imf in ceemdan(unit, slots, ensemble, report):
        imfs.append(imf)
        watcher.publish(imfs, trials, trials)
    return imfs


def _ensemble(
    length: int, slots: int, method: Method, sift: SiftSettings, run: RunSettings, progress: Progress
) -> Ensemble:
    # A thread holds its scratch rows and copies, and has up to two results waiting.
    bytes_per_thread = 8 * length * (16 + 2 * slots)
    threads = max(1, min(run.threads or os.cpu_count() or 1, _BYTES_IN_FLIGHT // bytes_per_thread))
    return Ensemble(
        make_sifter(length, method, sift, progress),
        Noise.for_trials(run.seed, sift.trials, range(length), progress),
        sift.noise,
        max(1, _BARS_PER_BATCH // length),
        map if threads == 1 else partial(map_in_order, threads=threads, progress=progress),
    )
