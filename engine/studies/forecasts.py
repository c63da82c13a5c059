"""Paper A's forecasts: making them, which is slow, and scoring them over a test span, which is not."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.evidence.scores import Scores, score
from engine.evidence.wilcoxon import Comparison, compare_pairs
from engine.forecasting import protocols
from engine.market.bars import Bars
from engine.progress import Progress
from engine.settings import ForecastSettings, Protocol, RunSettings, ScoreSettings, SiftSettings
from engine.studies.needs import first_tested, require_bars, require_movement, require_positive_prices

TEST_SHARE = 0.3
FEWEST_TESTED = 10


@dataclass(frozen=True, eq=False)
class Forecasts:
    bars: Bars
    """Complete bars only."""
    protocol: Protocol
    first: int
    """The bar at which the first forecast was made."""
    returns: dict[str, Floats]
    """For each model, the log return forecast at each bar's close for the next; NaN where none was made."""

    def values(self, model: str) -> Floats:
        """The same as prices."""
        return self.bars.close * np.exp(self.returns[model])


@dataclass(frozen=True, eq=False)
class Scoreboard:
    forecasts: Forecasts
    first_tested: int
    """The first bar whose outcome is scored. Its forecast was made one bar earlier."""
    scores: dict[str, Scores]
    comparisons: tuple[Comparison, ...]
    significance: float

    @property
    def made(self) -> slice:
        """The bars at which the tested forecasts were made."""
        return slice(self.first_tested - 1, -1)

    @property
    def tested(self) -> slice:
        return slice(self.first_tested, None)

    @property
    def count(self) -> int:
        return len(self.forecasts.bars) - self.first_tested

    def lead(self, model: str) -> Floats:
        """At each bar, the squared error saved so far, as a share of no change's over the whole test span."""
        close = self.forecasts.bars.close
        plain = np.square(close[self.made] - close[self.tested])
        saved = plain - np.square(self.forecasts.values(model)[self.made] - close[self.tested])
        return np.concatenate([np.full(self.made.start, np.nan), [0], saved.cumsum() / (plain.sum() or 1)])


def bars_needed(settings: ForecastSettings) -> int:
    return protocols.first_forecast(settings) + 1 + FEWEST_TESTED


def make_forecasts(
    bars: Bars,
    settings: ForecastSettings,
    scoring: ScoreSettings,
    sift: SiftSettings,
    run: RunSettings,
    progress: Progress,
) -> Forecasts:
    """Publishes `Forecasts` as they grow. Only hindsight depends on `scoring`, since it trains up to the split."""
    bars = bars.complete()
    require_bars(bars, bars_needed(settings), "Forecasts need")
    require_positive_prices(bars)
    require_movement(bars)
    first = protocols.first_forecast(settings)
    split = first_tested(bars, scoring.test_from, TEST_SHARE, first + 1) - 1
    # Relative to the first close, so that the unit of the prices plays no part.
    log_prices = np.log(bars.close / bars.close[0])
    if settings.protocol == "hindsight":
        returns = protocols.hindsight(log_prices, split, settings.models, settings, sift, run, progress)
        return Forecasts(bars, "hindsight", split, returns)
    for _, returns in protocols.walk_forward(log_prices, settings.models, settings, sift, run, progress):
        if progress.on_partial:
            so_far = {name: values.copy() for name, values in returns.items()}
            progress.publish(Forecasts(bars, "walk-forward", first, so_far))
    return Forecasts(bars, "walk-forward", first, returns)


def score_forecasts(forecasts: Forecasts, scoring: ScoreSettings) -> Scoreboard:
    close = forecasts.bars.close
    start = first_tested(forecasts.bars, scoring.test_from, TEST_SHARE, forecasts.first + 1)
    values = {name: forecasts.values(name)[start - 1 : -1] for name in forecasts.returns}
    return Scoreboard(
        forecasts=forecasts,
        first_tested=start,
        scores={name: score(value, close[start:], close[start - 1 : -1]) for name, value in values.items()},
        comparisons=compare_pairs({name: value - close[start:] for name, value in values.items()}),
        significance=scoring.significance,
    )
