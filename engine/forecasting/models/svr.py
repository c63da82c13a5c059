"""A support vector regression on the series' own latest returns."""

import numpy as np

from engine.arrays import Floats
from engine.forecasting.inputs import Scaling
from engine.forecasting.past import Forecaster, Past, Training
from engine.forecasting.support_vectors import likeness_of, solve

_PENALTIES = (0.03, 0.3, 3.0)
_MARGIN = 0.3
# The solver's time and memory grow with the square of the rows.
_MOST_ROWS = 1000


def fit(past: Past, training: Training) -> Forecaster:
    tails, steps = (part[-_MOST_ROWS:] for part in past.examples())
    scaling = Scaling.learn(tails, steps)
    inputs, targets = _rounded(scaling.inputs(tails)[:, 0]), _rounded(scaling.targets(steps)[:, 0])
    gamma = 0.25 / max(1, int(np.count_nonzero(scaling.input_factors)))
    likeness, learned = likeness_of(inputs, gamma), len(inputs) * 4 // 5

    def held_out_error(penalty: float) -> float:
        training.progress.check()
        weights, offset = solve(likeness, targets[:learned], penalty, _MARGIN)
        return np.square(
            (likeness[learned:, :learned] * weights).sum(axis=1) + offset - targets[learned:]
        ).sum()

    weights, offset = solve(likeness, targets, min(_PENALTIES, key=held_out_error), _MARGIN)
    vectors, weights = inputs[weights != 0].T.copy(), weights[weights != 0]

    def forecast(now: Past) -> float:
        distances = np.square(vectors - scaling.inputs(now.tails[-1]).T).sum(axis=0)
        return ((weights * np.exp(-gamma * distances)).sum() + offset) * scaling.target_units[0]

    return forecast


def _rounded(values: Floats) -> Floats:
    """The solver stops at a tolerance, so last-digit noise from rescaled prices would move its answer."""
    return values.astype(np.float32).astype(np.float64)
