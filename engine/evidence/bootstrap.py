"""The circular block bootstrap (Politis and Romano 1992), for statistics that are made of means."""

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress

DRAWS = 2000
_BLOCKS_AT_ONCE = 200_000

Interval = tuple[float, float]


def resampled_means(columns: Floats, seed: int, progress: Progress) -> Floats:
    """The column means of many resamples of the rows, in blocks that keep neighbours together: (DRAWS, columns)."""
    rows = len(columns)
    length = max(1, round(rows ** (1 / 3)))
    totals = np.concatenate([np.zeros_like(columns[:1]), columns, columns[: length - 1]]).cumsum(axis=0)
    block_means = (totals[length:] - totals[:-length]) / length
    random, blocks = np.random.default_rng(seed), max(1, round(rows / length))
    means, at_once = [], max(1, _BLOCKS_AT_ONCE // blocks)
    for done in range(0, DRAWS, at_once):
        progress.check()
        means.append(
            block_means[random.integers(rows, size=(blocks, min(at_once, DRAWS - done)))].mean(axis=0)
        )
    return np.concatenate(means)


def ratio_interval(numerators: Floats, denominators: Floats) -> Interval | None:
    """The middle 95% of the resampled ratios; None where a resample has nothing to divide by."""
    if not (denominators > 0).all():
        return None
    low, high = np.quantile(numerators / denominators, [0.025, 0.975]).tolist()
    return low, high
