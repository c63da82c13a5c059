"""How close a model's forecasts came."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats


@dataclass(frozen=True)
class Scores:
    rmse: float
    mae: float
    relative_rmse: float | None
    direction_accuracy: float | None


def root_mean_square(errors: Floats) -> float:
    return float(np.sqrt(np.square(errors).mean()))


def score(forecast: Floats, actual: Floats, last_close: Floats) -> Scores:
    rmse, no_change = root_mean_square(forecast - actual), root_mean_square(last_close - actual)
    calls = np.sign(forecast - last_close)
    return Scores(
        rmse=rmse,
        mae=float(np.abs(forecast - actual).mean()),
        relative_rmse=rmse / no_change if no_change else None,
        direction_accuracy=float((calls == np.sign(actual - last_close)).mean()) if calls.any() else None,
    )
