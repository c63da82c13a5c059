"""A newer download of a stored series: what it adds, and what history it revises."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Times
from engine.market.merging import continues, merge_series, tick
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
    shared: int
    """Rows that both have."""
    follows: bool
    """The one starts where the other ends, at about its price."""
    factor: float
    """By which the stored history was rescaled."""
    revised_times: Times
    revised_columns: tuple[str, ...]
    before: Floats
    """After rescaling; NaN for a row that was missing."""
    after: Floats

    @property
    def overlaps(self) -> bool:
        return self.shared >= _TELLING_OVERLAP

    @property
    def recognised(self) -> bool:
        """Surely the same series: the two agree on most of the rows that they share."""
        return self.overlaps and 2 * int(np.isfinite(self.before).sum()) < self.shared


def plan_update(stored: PriceSeries, download: PriceSeries) -> UpdatePlan:
    """Raises `InputError` if the two are plainly not one series. A rescaling of all history is no revision."""
    merged = merge_series([replace(part, findings=()) for part in (stored, download)])
    at, fresh_at = (np.searchsorted(merged.times, part.times) for part in (stored, download))
    before, after = np.full((2, len(_PRICES), len(merged)), np.nan)
    before[:, at], after[:, fresh_at] = _prices(stored), _prices(download)
    shared = np.intersect1d(at, fresh_at)
    factor, rounding = _rescaling(before[0, shared], after[0, shared])
    # The one that reaches the later date sets the scale.
    if download.times[-1] < stored.times[-1]:
        after, rounding, factor = after / factor, rounding / factor, 1.0
    before *= factor

    differs = np.abs(after - before) > np.clip(
        rounding, _ROUNDING * np.abs(before), _MOST_ROUNDING * np.abs(before)
    )
    differs[0, at[0] : at[-1]] |= np.isnan(before[0, at[0] : at[-1]])
    # Stored values stand wherever the download only rounds them differently, so that earlier results stay valid.
    prices: Any = np.where(differs | np.isnan(before), after, before)
    quoted = merged.quoted_close.copy()
    quoted[at] = stored.quoted_close if factor == 1 else quoted[at]
    renewed = differs[0, fresh_at] | (factor != 1)
    quoted[fresh_at[renewed]] = download.quoted_close[renewed]

    rows = np.flatnonzero(differs.any(axis=0))
    columns = differs[:, rows].argmax(axis=0)
    notes = [found for found in merged.findings if found.kind in ("gap", "partly-adjusted")]
    if len(rows):
        notes.append(Finding("revised", None, f"{download.name} revised {len(rows):,} of the earlier rows."))
    own = [found for found in stored.findings if found.kind != "gap" or not _filled(found, download)]
    findings = tuple(dict.fromkeys([*own, *download.findings, *notes]))
    merged = replace(merged, **dict(zip(_PRICES, prices, strict=True)))
    return UpdatePlan(
        series=replace(merged, name=stored.name, findings=findings, quoted_close=quoted),
        added=int(len(merged) - (at[-1] - at[0] + 1)),
        shared=len(shared),
        follows=continues(stored, download),
        factor=factor,
        revised_times=merged.times[rows],
        revised_columns=tuple(_PRICES[column] for column in columns),
        before=before[columns, rows],
        after=after[columns, rows],
    )


def _prices(series: PriceSeries) -> list[Floats]:
    return [getattr(series, column) for column in _PRICES]


def _filled(gap: Finding, download: PriceSeries) -> bool:
    """A gap is dated by the first row after it."""
    end = np.datetime64(gap.date)
    return bool(download.times[0] < end <= download.times[-1] + _LONGEST_PAUSE)


def _rescaling(stored: Floats, fresh: Floats) -> tuple[float, float]:
    """The factor from the stored closes to the fresh ones, and by how much rounding alone may part them."""
    usable = (stored != 0) & (fresh != 0)
    if usable.sum() < _TELLING_OVERLAP:
        return 1.0, 0.0
    factor, step = float(np.median(fresh[usable] / stored[usable])), tick(fresh)
    factor = factor if abs(factor - 1) > _ROUNDING else 1.0
    # Unless one of them was rescaled, now or in an earlier update, both were rounded alike.
    if factor == 1 and tick(stored) == step:
        return factor, 0.0
    return factor, step + max(step, tick(stored)) * max(1, factor)
