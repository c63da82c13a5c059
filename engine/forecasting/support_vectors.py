"""Support vector regression by sequential minimal optimisation (Fan, Chen and Lin 2005).

It is written out because scikit-learn takes longer to import than all of a study's regressions take to solve, and
because the fits of one refit can share their kernel matrix. The tests hold it to scikit-learn's.
"""

import numpy as np
from numba import float32, float64, void

from engine.arrays import Floats
from engine.decomposition.kernel.compiling import compile_kernel, compiled
from engine.progress import Progress

_TOLERANCE = 1e-3
# Far more than a fit needs; it only keeps rounding from making one endless.
_MOST_STEPS = 200_000


def likeness_of(inputs: Floats, gamma: float) -> np.ndarray:
    """The Gaussian kernel of every pair of rows."""
    likeness = np.empty((len(inputs), len(inputs)), np.float32)
    _fill_likeness(likeness, np.ascontiguousarray(inputs), gamma)
    return likeness


def solve(likeness: np.ndarray, targets: Floats, penalty: float, margin: float) -> tuple[Floats, float]:
    """Each row's weight, and the offset. Only the first `len(targets)` rows of `likeness` are learned from."""
    weights, shifts = np.zeros(len(targets)), np.full(len(targets), margin)
    return weights, _optimise(likeness, targets.copy(), weights, -shifts, shifts, penalty, margin)


@compiled(void(float32[:, ::1], float64[:, ::1], float64), entry=True)
def _fill_likeness(likeness: np.ndarray, inputs: Floats, gamma: float) -> None:
    for row in range(len(inputs)):
        for other in range(row + 1):
            distance = 0.0
            for column in range(inputs.shape[1]):
                distance += (inputs[row, column] - inputs[other, column]) ** 2
            likeness[row, other] = likeness[other, row] = np.exp(-gamma * distance)


@compiled(
    float64(float32[:, ::1], float64[::1], float64[::1], float64[::1], float64[::1], float64, float64),
    entry=True,
)
def _optimise(
    likeness: np.ndarray,
    errors: Floats,
    weights: Floats,
    up: Floats,
    down: Floats,
    penalty: float,
    margin: float,
) -> float:
    """Move weight from one row to another until no move gains. Returns the offset.

    A row's error plus its `up` is what raising its weight gains, and plus its `down` what lowering it costs.
    """
    rising = falling = 0
    step = gain = least_cost = 0.0
    for _ in range(_MOST_STEPS):
        risen, fallen, gain = likeness[rising], likeness[falling], -np.inf
        for row in range(len(errors)):
            errors[row] -= step * (np.float64(risen[row]) - fallen[row])
        for row in range(len(errors)):
            if errors[row] + up[row] > gain:
                gain, rising = errors[row] + up[row], row

        near, best, least_cost = likeness[rising], 0.0, np.inf
        for row in range(len(errors)):
            cost, curvature = errors[row] + down[row], 2.0 - 2.0 * near[row] + 1e-12
            least_cost = min(least_cost, cost)
            if (gain - cost) * abs(gain - cost) > best * curvature:
                best, step, falling = (gain - cost) ** 2 / curvature, (gain - cost) / curvature, row
        if gain - least_cost < _TOLERANCE:
            break

        # The loss has a corner at zero, so a weight stops there before it changes sign.
        ceiling = 0.0 if weights[rising] < 0 else penalty
        floor = 0.0 if weights[falling] > 0 else -penalty
        step = min(step, ceiling - weights[rising], weights[falling] - floor)
        for row, move, bound in ((rising, step, ceiling), (falling, -step, floor)):
            weights[row] = bound if bound - weights[row] == move else weights[row] + move
            up[row] = -np.inf if weights[row] >= penalty else margin if weights[row] < 0 else -margin
            down[row] = np.inf if weights[row] <= -penalty else -margin if weights[row] > 0 else margin
    return (gain + least_cost) / 2


compile_kernel(Progress())
