"""EMD, EEMD and CEEMDAN of a series of unit standard deviation, on any sifter."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import get_args

import numpy as np

from engine.arrays import Floats
from engine.decomposition.noise import Noise
from engine.decomposition.rules import FEWEST_EXTREMA
from engine.decomposition.sifters import Sifter
from engine.settings import Method

# Runs work on each batch and yields the results in order: `map`, or its equal on threads.
BatchMap = Callable[[Callable[[range], Floats], Iterable[range]], Iterator[Floats]]


def require_known(method: str) -> None:
    if method not in get_args(Method):
        raise ValueError(f"There is no decomposition method {method!r}.")


def default_imfs(length: int) -> int:
    """floor(log2 length) - 1: each IMF has about twice the period of the one before."""
    return max(1, length.bit_length() - 2)


def standardize(series: Floats) -> tuple[Floats, Floats]:
    """Each series (the last axis) with mean 0 and standard deviation 1, and the scales that restore them.

    A constant one becomes zeros, with a scale of 0.
    """
    moves = series - series[..., -1:]
    reach = np.abs(moves).max(axis=-1, keepdims=True)
    if not np.isfinite(reach).all():
        raise ValueError("Only finite values can be decomposed.")
    # Dividing first keeps the squares from overflowing or vanishing.
    moves /= np.where(reach > 0, reach, 1)
    moves -= moves.mean(axis=-1, keepdims=True)
    deviation = np.sqrt(np.square(moves).mean(axis=-1, keepdims=True))
    return moves / np.where(reach > 0, deviation, 1), (reach * deviation)[..., 0]


@dataclass(frozen=True)
class Ensemble:
    """Noisy copies of a series, sifted in batches of pairs.

    Batches are summed in order, and their size must not depend on the number of threads.
    """

    sifter: Sifter
    noise: Noise
    strength: float
    pairs_per_batch: int
    map_batches: BatchMap = map

    def sums(
        self, series: Floats, noise_of: Callable[[range], Floats], slots: int
    ) -> Iterator[tuple[int, Floats]]:
        """Yield the number of trials done and the sum of their IMFs, in an array that is then reused.

        `series` may be several, one a row. The noise then has shape (series, pairs, bars).
        """
        *several, length = series.shape
        pairs = range(self.noise.pairs)
        starts = pairs[:: self.pairs_per_batch]

        def sift_batch(batch: range) -> Floats:
            noise = noise_of(batch)
            copies = np.empty((*several, 2 * len(batch), length))
            np.add(series[..., None, :], noise, out=copies[..., : len(batch), :])
            np.subtract(series[..., None, :], noise, out=copies[..., len(batch) :, :])
            return self.sifter.peel(copies, slots)

        total = np.zeros((*several, slots, length))
        batches = (pairs[start : start + self.pairs_per_batch] for start in starts)
        for start, imfs in zip(starts, self.map_batches(sift_batch, batches), strict=True):
            total += imfs
            yield 2 * min(start + self.pairs_per_batch, len(pairs)), total


def emd(series: Floats, most_imfs: int, sifter: Sifter) -> Iterator[Floats]:
    """Yield the IMFs, fastest first (Huang et al. 1998)."""
    residue = series[np.newaxis].copy()
    for _ in range(most_imfs):
        imf = sifter.peel(residue, 1)[0]
        if not imf.any():
            return
        yield imf


def eemd(series: Floats, slots: int, ensemble: Ensemble) -> Iterator[tuple[int, Floats]]:
    """Yield the number of trials done and the running sum of their IMFs (Wu and Huang 2009)."""
    return ensemble.sums(series, lambda batch: ensemble.strength * ensemble.noise.of(batch), slots)


def ceemdan(
    series: Floats, most_imfs: int, ensemble: Ensemble, on_trials: Callable[[int], None] = lambda done: None
) -> Iterator[Floats]:
    """Yield the IMFs, fastest first (Torres et al. 2011). `on_trials` hears how far the current one is."""
    modes = _NoiseModes(ensemble.noise, ensemble.sifter)
    residue = series
    for stage in range(most_imfs):
        if ensemble.sifter.count_extrema(residue) < FEWEST_EXTREMA:
            return
        noise_of = modes.scaled(stage, ensemble.strength * float(residue.std()))
        for done, total in ensemble.sums(residue, noise_of, 1):  # noqa: B007
            on_trials(done)
        imf = total[0] / done
        residue = residue - imf
        yield imf


class _NoiseModes:
    """What CEEMDAN adds at each stage: the noise itself, then its first IMF, its second, and so on."""

    def __init__(self, noise: Noise, sifter: Sifter) -> None:
        self._noise = noise
        self._sifter = sifter
        self._residues: dict[range, Floats] = {}

    def scaled(self, stage: int, scale: float) -> Callable[[range], Floats]:
        """The noise of a batch at this stage. Ask once for each batch, stage after stage."""
        return lambda batch: scale * self._mode(stage, batch)

    def _mode(self, stage: int, batch: range) -> Floats:
        if stage == 0:
            return self._noise.of(batch)
        residues = self._residues.get(batch)
        if residues is None:
            residues = self._noise.of(batch).copy()
            self._sifter.peel(residues, stage - 1)
            if self._noise.fits_in_memory:
                self._residues[batch] = residues
        before = residues.copy()
        self._sifter.peel(residues, 1)
        return before - residues
