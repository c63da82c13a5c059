"""The next close equals the last."""

from engine.forecasting.past import Forecaster, Past, Training


def fit(past: Past, training: Training) -> Forecaster:
    return lambda now: 0.0
