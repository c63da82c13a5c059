"""From a series as read to the bars that every study starts with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from engine.market.bars import Bars, make_bars
from engine.market.jumps import Answer, settle_jumps
from engine.market.series import PriceSeries
from engine.settings import BarSettings


@dataclass(frozen=True)
class JumpAnswers:
    by_date: Mapping[date, Answer] = field(default_factory=dict)
    others: Answer | None = None
    strict: bool = False
    """A typed date without a jump is a mistake. A stored one may have been mended by an update."""


def select_bars(series: PriceSeries, settings: BarSettings, jumps: JumpAnswers) -> Bars:
    """Raises `UnansweredJumps` while a suspected split, rebasing or bad tick in the chosen rows has no answer."""
    rows = settle_jumps(series, settings.start, settings.end, jumps.by_date, jumps.others, jumps.strict)
    return make_bars(rows, settings, series.times[-1])


def select_daily_bars(series: PriceSeries, settings: BarSettings, jumps: JumpAnswers) -> Bars:
    """The same for direction calls, which leave daily rows daily unless told otherwise."""
    return select_bars(series, settings.changed(bars=settings.bars or "native"), jumps)


def daily_bars(bars: Bars) -> Bars:
    """The same rows for direction calls: days where the bars are longer and the rows allow it."""
    if bars.size in ("intraday", "daily", bars.calendar.spacing):
        return bars
    daily = make_bars(bars.rows, BarSettings(bars="daily", last_bar_complete=not bars.running))
    return replace(daily, file_goes_on=bars.file_goes_on)
