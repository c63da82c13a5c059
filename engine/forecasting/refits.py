"""One refit: loading the models, fitting each at a bar, and forecasting from every bar that it serves."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.arrays import Floats
from engine.catalogue import MODELS
from engine.forecasting.past import TAIL_LENGTH, Forecaster, Past, Training
from engine.progress import Progress
from engine.settings import ForecastSettings, Method

Source = Method | Literal["series"]
Tails = dict[Source, Floats]
Fit = Callable[[Past, Training], Forecaster]


def source_of(model: str) -> Source:
    return MODELS[model].method or "series"


def sliding_tails(components: Floats) -> Floats:
    """The tails of one decomposition, at each bar that has enough before it."""
    return sliding_window_view(components, TAIL_LENGTH, axis=1).transpose(1, 0, 2)


def load_fits(names: Iterable[str]) -> dict[str, Fit]:
    """Takes seconds the first time. Import nothing meanwhile: these libraries do not survive that."""
    return {name: import_module(f"engine.forecasting.models.{MODELS[name].module}").fit for name in names}


@dataclass(frozen=True, eq=False)
class Refit:
    """A bar at which the models are fitted, with the prices and tails up to the last bar that they serve."""

    bar: int
    log_prices: Floats
    tails: Tails
    most_rows: int

    def fit(
        self, name: str, fit: Fit, settings: ForecastSettings, seed: int, progress: Progress
    ) -> Forecaster:
        random = np.random.default_rng([seed, self.bar])
        return fit(self._past(source_of(name), self.bar), Training(settings, random, progress.muted()))

    def forecasts(self, name: str, forecaster: Forecaster, progress: Progress) -> list[float]:
        values, source = [], source_of(name)
        for bar in range(self.bar, len(self.log_prices)):
            progress.check()
            values.append(forecaster(self._past(source, bar)))
        return values

    def _past(self, source: Source, bar: int) -> Past:
        tails = self.tails[source]
        stop = len(tails) - (len(self.log_prices) - 1 - bar)
        return Past(self.log_prices[: bar + 1], tails[max(0, stop - self.most_rows - 1) : stop])
