"""Paper A's comparison: the Wilcoxon signed-rank test on each pair of models' absolute errors."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.arrays import Floats


@dataclass(frozen=True)
class Comparison:
    """`z` is positive when model `a` has the smaller errors; `p` is two-sided."""

    a: str
    b: str
    z: float
    p: float


def compare_pairs(errors: Mapping[str, Floats]) -> tuple[Comparison, ...]:
    return tuple(_compare(a, b, np.abs(errors[b]) - np.abs(errors[a])) for a, b in combinations(errors, 2))


def _compare(a: str, b: str, advantage: Floats) -> Comparison:
    from scipy import stats  # Slow to load, and the window starts without it.

    if not advantage.any():
        return Comparison(a, b, 0.0, 1.0)
    z = float(stats.wilcoxon(advantage, alternative="greater", method="asymptotic").zstatistic)
    return Comparison(a, b, z, float(2 * stats.norm.sf(abs(z))))
