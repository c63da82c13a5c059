"""The two ways of running the models: walk-forward, which hands them only the past, and the paper's hindsight."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.arrays import Floats
from engine.catalogue import MODELS
from engine.forecasting.past import EDGE_DEPTH, Forecaster, Past, Training
from engine.parallel import map_in_order
from engine.progress import Progress
from engine.settings import ForecastSettings, Method, RunSettings, SiftSettings

FEWEST_ROWS = 52
MOST_ROWS = 1000
MOST_HINDSIGHT_ROWS = 20_000

Returns = dict[str, Floats]
"""For each model, the log return forecast at each bar's close for the next bar; NaN where none was made."""


def first_forecast(settings: ForecastSettings) -> int:
    """The earliest bar at which a forecast can be made: it takes one window, then the rows to learn from."""
    lead_in = settings.window if settings.protocol == "walk-forward" else EDGE_DEPTH
    return lead_in - 1 + FEWEST_ROWS


def refit_bars(first: int, bars: int) -> list[int]:
    """Refit whenever the training rows have grown or turned over by an eighth, counting from the first bar."""
    refits = [first]
    while (following := refits[-1] + max(13, min(refits[-1] - first + FEWEST_ROWS, MOST_ROWS) // 8)) < bars:
        refits.append(following)
    return refits


def walk_forward(
    log_prices: Floats,
    names: Sequence[str],
    settings: ForecastSettings,
    sift: SiftSettings,
    run: RunSettings,
    progress: Progress,
) -> Iterator[tuple[int, Returns]]:
    """After each refit's bars, yield how many bars are done and the forecasts so far (the same arrays each time)."""
    from engine.decomposition.edges import right_edges  # Loads numba.

    bars, first = len(log_prices), first_forecast(settings)
    returns = {name: np.full(bars, np.nan) for name in names}
    edges: dict[Method | None, Floats] = {}
    seen = settings.window - 1
    progress.report(0, "Forecasting")
    for refit, stop in pairwise([*refit_bars(first, bars), bars]):
        known = log_prices[:stop]
        for method in dict.fromkeys(MODELS[name].method for name in names):
            if method is None:
                new = _sliding_edges(known[None, seen + 1 - EDGE_DEPTH :])
            else:
                new = right_edges(known, seen, settings.window, EDGE_DEPTH, method, sift, run, progress)
            edges[method] = np.concatenate([edges[method][-MOST_ROWS:], new]) if method in edges else new
        for name, values in _forecast(known, edges, refit, MOST_ROWS, names, settings, run, progress):
            returns[name][refit:stop] = values
        seen = stop
        progress.report((stop - settings.window) / (bars - settings.window), "Forecasting")
        yield stop, returns


def hindsight(
    log_prices: Floats,
    split: int,
    names: Sequence[str],
    settings: ForecastSettings,
    sift: SiftSettings,
    run: RunSettings,
    progress: Progress,
) -> Returns:
    """Decompose all the bars, future included, train on those up to `split` and forecast from there on."""
    from engine.decomposition.whole import decompose  # Loads numba.

    methods = list(dict.fromkeys(MODELS[name].method for name in names))
    *sifting, fitting = progress.split(*(0 if method in (None, "emd") else 1 for method in methods), 2)
    edges = {
        method: _sliding_edges(
            decompose(log_prices, method, sift, run, part.without_partials()) if method else log_prices[None]
        )
        for method, part in zip(methods, sifting, strict=True)
    }
    returns = {}
    fitting.report(0, "Training")
    for name, values in _forecast(
        log_prices, edges, split, MOST_HINDSIGHT_ROWS, names, settings, run, progress
    ):
        returns[name] = np.append(np.full(split, np.nan), values)
        fitting.report(len(returns) / len(names), "Training")
    return returns


def _sliding_edges(components: Floats) -> Floats:
    return sliding_window_view(components, EDGE_DEPTH, axis=1).transpose(1, 0, 2)


def _forecast(
    log_prices: Floats,
    edges: Mapping[Method | None, Floats],
    refit: int,
    most_rows: int,
    names: Sequence[str],
    settings: ForecastSettings,
    run: RunSettings,
    progress: Progress,
) -> Iterator[tuple[str, list[float]]]:
    """Fit each model at bar `refit` and forecast from every bar since. The edges end where the prices end."""
    # Imported here, on one thread: these libraries do not survive being imported side by side.
    fits = {name: import_module(f"engine.forecasting.models.{MODELS[name].module}").fit for name in names}

    def run_model(name: str) -> tuple[str, list[float]]:
        own_edges = edges[MODELS[name].method]

        def past_at(bar: int) -> Past:
            stop = len(own_edges) - (len(log_prices) - 1 - bar)
            return Past(log_prices[: bar + 1], own_edges[max(0, stop - most_rows - 1) : stop])

        training = Training(settings, np.random.default_rng([run.seed, refit]), progress.muted())
        forecaster: Forecaster = fits[name](past_at(refit), training)
        values = []
        for bar in range(refit, len(log_prices)):
            progress.check()
            values.append(forecaster(past_at(bar)))
        return name, values

    return map_in_order(run_model, names, run.threads, progress)
