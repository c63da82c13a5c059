"""Several downloads of one series as one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from engine.arrays import Flags, Floats
from engine.errors import InputError
from engine.market.reading.notes import count_rows, day_of, moment, row_findings
from engine.market.series import Finding, PriceSeries

_PRICES = ("open", "high", "low", "close")
_COLUMNS = ("times", *_PRICES, "volume", "quoted_close")
_DAY = 86_400
# Single precision, in which some sites store prices, differs in about the eighth digit.
_SAME = 2e-7
_SINGLE_PRECISION, _SAME_SCALE = 5e-6, 0.02
_TELLING_OVERLAP = 3


def merge_series(parts: Sequence[PriceSeries]) -> PriceSeries:
    """The same result in any order. Where files overlap, the one that reaches the latest date wins."""
    if len(parts) == 1:
        return parts[0]
    ranked = sorted(parts, key=_rank, reverse=True)
    _require_one_bar_size(ranked)
    merged = ranked[0]
    notes: list[Finding] = []
    for count, part in enumerate(ranked[1:], 1):
        merged = _join(merged, part, ranked[:count], notes)
    own = [
        replace(found, message=f"{part.name}: {found.message}")
        for part in ranked[::-1]
        for found in part.findings
    ]
    summary = Finding("merged", None, f"Merged {len(parts)} files into {count_rows(len(merged))}.")
    if len({part.adjusted for part in parts}) > 1:
        message = (
            "Only some of the files have an adjusted close, so dividends count in part of the history only."
        )
        notes.append(Finding("partly-adjusted", None, message))
    return replace(
        merged,
        name=_shared_name([part.name for part in ranked]),
        adjusted=any(part.adjusted for part in parts),
        findings=(summary, *own, *notes),
    )


def tick(prices: Floats) -> float:
    """The last decimal place that these prices use, or 0."""
    return next((10.0**-places for places in range(7) if (prices.round(places) == prices).all()), 0.0)


def continues(one: PriceSeries, other: PriceSeries) -> bool:
    """Whether the later of the two starts about when the earlier ends, and at about its price."""
    earlier, later = sorted((one, other), key=lambda part: part.times[0])
    longest = max(one, other, key=len)
    if len(longest) < 2:
        return True
    gap = abs((later.times[0] - earlier.times[-1]).astype(np.int64))
    closes = np.append(earlier.quoted_close[-60:], later.quoted_close[:60])
    usual_move = np.median(np.abs(_log_ratios(closes[1:], closes[:-1])))
    step = abs(_log_ratios(later.quoted_close[:1], earlier.quoted_close[-1:])[0])
    return bool(gap <= max(10 * _DAY, 1.6 * _spacing(longest)) and step <= max(0.02, 8 * usual_move))


def _rank(part: PriceSeries) -> tuple[object, ...]:
    return part.times[-1], len(part), part.name, *(getattr(part, column).tobytes() for column in _COLUMNS)


def _shared_name(names: list[str]) -> str:
    """The words that all the names start with, less a part of a date: "NIFTY 50" of "NIFTY 50-01-01-2016"."""
    if len(set(names)) == 1:
        return names[0]
    pieces = zip(*(re.findall(r"\d+|[^\W\d_]+|.", name) for name in names), strict=False)
    shared = "".join(same[0] for same in takewhile(lambda same: len(set(same)) == 1, pieces))
    return re.sub(r"(?:[-_.]\d\d?)*[-_. (]*$", "", shared) or names[0]


def _spacing(part: PriceSeries) -> float:
    return float(np.quantile(np.diff(part.times).astype(np.int64), 0.4, method="lower"))


def _bar_size(part: PriceSeries) -> str:
    seconds = _spacing(part)
    if seconds < _DAY:
        return f"{seconds / 60:g}-minute"
    sizes = ((5, "daily"), (20, "weekly"), (60, "monthly"), (200, "quarterly"))
    return next((size for days, size in sizes if seconds < days * _DAY), "yearly")


def _require_one_bar_size(parts: list[PriceSeries]) -> None:
    sizes = {_bar_size(part): part.name for part in parts if len(part) >= 3}
    if len(sizes) > 1:
        told = " but ".join(f"{name} has {size} bars" for size, name in list(sizes.items())[:2])
        raise InputError(f"These files cannot be merged: {told}. Open them one at a time.")


def _join(
    merged: PriceSeries, part: PriceSeries, sources: list[PriceSeries], notes: list[Finding]
) -> PriceSeries:
    """Add a part that ends no later than what is merged so far from `sources`."""
    _, ours, theirs = np.intersect1d(merged.times, part.times, assume_unique=True, return_indices=True)
    neighbour = next(
        (source for source in sources[::-1] if source.times[0] <= part.times[-1]), sources[-1]
    ).name
    columns = {column: getattr(merged, column).copy() for column in _COLUMNS}
    if len(ours):
        shared = merged.take(np.isin(np.arange(len(merged)), ours))
        part, agree = _reconcile(shared, part, theirs, neighbour, notes)
        for column in ("open", "high", "low", "volume"):
            gaps = agree & np.isnan(columns[column][ours])
            columns[column][ours[gaps]] = getattr(part, column)[theirs[gaps]]
    else:
        notes += _check_seam(merged, part, neighbour)
    new = np.ones(len(part), bool)
    new[theirs] = False
    columns = {column: np.concatenate([getattr(part, column)[new], columns[column]]) for column in _COLUMNS}
    order = np.argsort(columns["times"], kind="stable")
    return replace(merged, **{column: values[order] for column, values in columns.items()})


def _not_one_series(first: str, second: str, cause: str) -> InputError:
    return InputError(f"{first} and {second} are not one series: {cause}. Open them one at a time.")


def _check_seam(merged: PriceSeries, part: PriceSeries, neighbour: str) -> list[Finding]:
    """For a part that shares no row with the rest."""
    if len(np.unique(np.searchsorted(merged.times, part.times))) > _TELLING_OVERLAP:
        raise _not_one_series(part.name, neighbour, "they cover the same span but share no date")
    after = int(np.searchsorted(merged.times, part.times[-1]))
    gap = (merged.times[after] - part.times[-1]).astype(np.int64)
    longest = max(part, merged, key=len)
    end, start = day_of(part.times[-1]), day_of(merged.times[after])
    if len(longest) > 1 and gap > max(10 * _DAY, 1.6 * _spacing(longest)):
        return [
            Finding(
                "gap", start, f"No file covers the {(start - end).days - 1:,} days from {end} to {start}."
            )
        ]
    if continues(part, merged.take(slice(after, None))):
        return []
    message = (
        f"{part.name} ends at {part.quoted_close[-1]:.10g} and {neighbour} starts at "
        f"{merged.quoted_close[after]:.10g}. Check that they are one series."
    )
    return [Finding("conflict", start, message)]


def _log_ratios(ours: Floats, theirs: Floats) -> Floats:
    comparable = (ours > 0) & (theirs > 0)
    return np.log(np.where(comparable, ours, 1)) - np.log(np.where(comparable, theirs, 1))


def _reconcile(
    shared: PriceSeries, part: PriceSeries, rows: np.ndarray, neighbour: str, notes: list[Finding]
) -> tuple[PriceSeries, Flags]:
    """The part on the scale of the rows that it shares with the rest, and which of those rows agree."""
    ours, theirs = shared.quoted_close, part.quoted_close[rows]
    ratios = _log_ratios(ours, theirs)
    level = float(np.median(ratios))
    scatter = float(np.median(np.abs(ratios - level)))
    example = int(np.abs(ratios).argmax())
    cause = (
        f"on {moment(shared.times[example])} they close at {theirs[example]:.10g} and {ours[example]:.10g}"
    )
    usual_move = 0.0
    if len(rows) >= _TELLING_OVERLAP:
        usual_move = float(np.median(np.abs(_log_ratios(ours[1:], ours[:-1]))))
        mostly_differ = (np.abs(ratios - level) > _SAME).mean() > 0.5
        # Related indices move much alike, so on another scale only rounding may part two files of one series.
        rounding = _SINGLE_PRECISION + sum(
            tick(closes) / np.median(np.abs(closes)) for closes in (ours, theirs) if closes.all()
        )
        allowed = max(0.5 * usual_move, _SAME) if abs(level) < _SAME_SCALE else rounding
        if mostly_differ and np.median(np.abs(np.diff(ratios))) > allowed:
            raise _not_one_series(part.name, neighbour, f"they move differently, and {cause}")
    elif np.abs(ratios).min() > np.log(1.3):
        raise _not_one_series(part.name, neighbour, cause)
    rescaled = len(rows) >= _TELLING_OVERLAP and abs(level) > max(10 * scatter, 50 * _SAME)
    if rescaled:
        # Both files round their prices, so after rescaling they agree only that closely.
        agree = np.isclose(theirs * np.exp(level), ours, rtol=max(8 * scatter, usual_move / 20), atol=0)
    else:
        agree = np.isclose(theirs, ours, rtol=_SAME, atol=0)
    # Adjusted closes drift apart with every dividend; the seam is at the earliest shared rows.
    at_seam = _log_ratios(shared.close, part.close[rows])[agree][:_TELLING_OVERLAP]
    factor = float(np.exp(np.median(at_seam))) if len(at_seam) else 1.0
    if abs(factor - 1) > 50 * _SAME:
        part = replace(part, **{column: getattr(part, column) * factor for column in _PRICES})
        message = (
            f"{part.name} is adjusted unlike {neighbour}, so its prices were multiplied by {factor:.6g}."
        )
        notes.append(Finding("rescaled", None, message))
    notes += row_findings(
        "conflict",
        np.flatnonzero(~agree),
        shared.times,
        lambda row: (
            f"On {moment(shared.times[row])} {part.name} closes at {theirs[row]:.10g} but {neighbour} at "
            f"{ours[row]:.10g}. The latter wins: its file ends later, or else is longer or last by name."
        ),
        f"{part.name} and {neighbour} disagree on {{rows}}",
    )
    return part, agree
