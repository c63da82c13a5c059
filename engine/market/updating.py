"""A newer download of a stored series: what it adds, and what history it revises."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Times
from engine.market.merging import merge_series
from engine.market.series import Finding, PriceSeries

_PRICES = ("close", "open", "high", "low")
# Sites compute adjusted closes in single precision, so two downloads differ in about the seventh digit.
_ROUNDING = 5e-6
_MOST_ROUNDING = 0.01
_TELLING_OVERLAP = 3
_LONGEST_PAUSE = np.timedelta64(10, "D")


@dataclass(frozen=True, eq=False)
class UpdatePlan:
    series: PriceSeries
    added: int
    """Rows before the stored ones or after them."""
    recognised: bool
    """The download overlaps the stored rows enough to be surely the same series."""
    follows: bool
    """It starts where they end, at about their last price."""
    revised_times: Times
    revised_columns: tuple[str, ...]
    before: Floats
    """On the download's scale; NaN for a row that was missing."""
    after: Floats


def plan_update(stored: PriceSeries, download: PriceSeries) -> UpdatePlan:
    """Raises `InputError` if the two are plainly not one series. A rescaling of all history is no revision."""
    merged = merge_series([stored, download], prefer=download)
    at = np.searchsorted(merged.times, stored.times)
    shared = np.isin(stored.times, download.times)
    factor, rounding = _rescaling(stored.close[shared], merged.close[at[shared]])

    before = np.full((len(_PRICES), len(merged)), np.nan)
    before[:, at] = [getattr(stored, column) * factor for column in _PRICES]
    after = np.array([getattr(merged, column) for column in _PRICES])
    differs = np.zeros(before.shape, dtype=bool)
    tolerance = np.clip(rounding, _ROUNDING * np.abs(before), _MOST_ROUNDING * np.abs(before))
    differs[:, at[shared]] = (np.abs(after - before) > tolerance)[:, at[shared]]
    differs[0, at[0] : at[-1]] |= np.isnan(before[0, at[0] : at[-1]])
    # Stored values stand wherever the download only rounds them differently, so that earlier results stay valid.
    prices = np.where(differs | np.isnan(before), after, before)

    rows = np.flatnonzero(differs.any(axis=0))
    columns = differs[:, rows].argmax(axis=0)
    notes = [
        Finding(
            "revised", None, f"An update to {str(merged.times[-1])[:10]} revised {len(rows):,} earlier rows."
        )
    ]
    gaps = [found for found in merged.findings if found.kind == "gap" and found.message.startswith("No file")]
    findings = dict.fromkeys([*stored.findings, *download.findings, *gaps, *notes[: len(rows)]])
    pause = download.times[0] - stored.times[-1]
    return UpdatePlan(
        series=replace(
            merged, name=stored.name, findings=tuple(findings), **dict(zip(_PRICES, prices, strict=True))
        ),
        added=int(len(merged) - (at[-1] - at[0] + 1)),
        recognised=int(shared.sum()) >= _TELLING_OVERLAP,
        follows=bool(
            abs(pause) <= _LONGEST_PAUSE and np.isclose(download.close[0], stored.close[-1], rtol=0.1)
        ),
        revised_times=merged.times[rows],
        revised_columns=tuple(_PRICES[column] for column in columns),
        before=before[columns, rows],
        after=after[columns, rows],
    )


def _rescaling(stored: Floats, fresh: Floats) -> tuple[float, float]:
    """The factor from the stored closes to the fresh ones, and by how much rounding alone may part them."""
    usable = (stored != 0) & (fresh != 0)
    if usable.sum() < _TELLING_OVERLAP:
        return 1.0, 0.0
    factor, tick = float(np.median(fresh[usable] / stored[usable])), _tick(fresh)
    factor = factor if abs(factor - 1) > _ROUNDING else 1.0
    # Unless one of them was rescaled, now or in an earlier update, both were rounded alike.
    if factor == 1 and _tick(stored) == tick:
        return factor, 0.0
    return factor, tick + max(tick, _tick(stored)) * max(1, factor)


def _tick(prices: Floats) -> float:
    """The last decimal place that these prices use, or 0."""
    return next((10.0**-places for places in range(7) if (prices.round(places) == prices).all()), 0.0)
