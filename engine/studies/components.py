"""One decomposition of all the selected bars, in price units."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.decomposition.partial import PartialComponents
from engine.forecasting.lags import choose_lags
from engine.market.bars import Bars
from engine.progress import Progress
from engine.settings import Method, RunSettings, SiftSettings
from engine.studies.needs import require_bars, require_movement

FEWEST_BARS = 8


@dataclass(frozen=True, eq=False)
class Component:
    name: str
    values: Floats
    period: float | None
    """The mean length of a cycle, in bars; None for the trend."""
    variance_share: float
    lags: int


@dataclass(frozen=True, eq=False)
class Components:
    bars: Bars
    method: Method
    parts: tuple[Component, ...]
    """The trend comes last."""
    trials_done: int | None = None
    """Set while the average is still gathering trials."""


def study_components(
    bars: Bars, method: Method, sift: SiftSettings, run: RunSettings, progress: Progress
) -> Components:
    """Publishes `Components` as trials accumulate."""
    require_bars(bars, FEWEST_BARS, "A decomposition needs")
    require_movement(bars)
    progress.report(0, "Preparing the kernel")
    from engine.decomposition.whole import decompose

    def publish(partial: object) -> None:
        assert isinstance(partial, PartialComponents)
        progress.publish(Components(bars, method, _describe(partial.values), partial.trials_done))

    inner = replace(progress, on_partial=publish if progress.on_partial else None)
    return Components(bars, method, _describe(decompose(bars.close, method, sift, run, inner)))


def _describe(rows: Floats) -> tuple[Component, ...]:
    variances = rows.var(axis=1)
    return tuple(
        Component(
            name=f"IMF {number}" if number < len(rows) else "Trend",
            values=values,
            period=_period(values) if number < len(rows) else None,
            variance_share=float(variance / variances.sum()),
            lags=choose_lags(np.diff(values)),
        )
        for number, (values, variance) in enumerate(zip(rows, variances, strict=True), start=1)
    )


def _period(values: Floats) -> float | None:
    crossings = np.count_nonzero(np.diff(values > values.mean()))
    return 2 * len(values) / crossings if crossings else None
