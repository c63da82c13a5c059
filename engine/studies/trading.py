"""What following a run of forecasts would have paid, beside buying once and holding."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.catalogue import CLASSIFIERS, MODELS
from engine.errors import InputError
from engine.market.bars import Bars
from engine.market.series import PriceSeries
from engine.settings import CostSettings, Protocol
from engine.studies.direction import DirectionBoard
from engine.studies.forecasts import Scoreboard
from engine.studies.needs import require_bars, require_positive_prices
from engine.trading.account import Account, execute
from engine.trading.rules import Order, orders_from


@dataclass(frozen=True, eq=False)
class Backtest:
    bars: Bars
    source: str
    """Whose calls were followed."""
    protocol: Protocol | None
    """None for a user's own forecasts, of which we cannot know."""
    costs: CostSettings
    rules: Account
    buy_and_hold: Account


def backtest_calls(
    bars: Bars, calls: Floats, source: str, protocol: Protocol | None, costs: CostSettings
) -> Backtest:
    """`calls` has one value a bar: above zero for a forecast rise, below for a fall, NaN outside the test."""
    first = int(np.flatnonzero(~np.isnan(calls))[0])
    return Backtest(
        bars=bars,
        source=source,
        protocol=protocol,
        costs=costs,
        rules=execute(bars, first, orders_from(bars.close, calls), costs),
        buy_and_hold=execute(bars, first, [Order(first, 1.0)], costs),
    )


def backtest_model(board: Scoreboard, model: str, costs: CostSettings) -> Backtest:
    forecasts = board.forecasts
    if model not in forecasts.returns:
        raise InputError(
            f"{MODELS[model].label} is not among the chosen models. Add it, or trade on another."
        )
    calls = forecasts.returns[model].copy()
    calls[: board.made.start] = np.nan
    return backtest_calls(forecasts.bars, calls, MODELS[model].label, forecasts.protocol, costs)


def backtest_classifier(board: DirectionBoard, model: str, costs: CostSettings) -> Backtest:
    calls = board.cell_to_trade(model).calls.copy()
    calls[: board.first_tested - 1] = np.nan
    return backtest_calls(board.bars, calls, f"the {CLASSIFIERS[model]} classifier", board.protocol, costs)


def backtest_own_forecasts(bars: Bars, own: PriceSeries, costs: CostSettings) -> Backtest:
    """Trade on a user's forecasts of the next quoted close, each dated when it was made."""
    bars = bars.complete()
    require_bars(bars, 2, "A backtest needs")
    require_positive_prices(bars)
    times = own.times.astype(bars.times.dtype)
    usable = (times >= bars.times[0]) & (times < bars.times[-1])
    if not usable.any():
        raise InputError(
            f"The forecasts run from {times[0]} to {times[-1]}, and none is dated before the end of the bars "
            f"and after their start ({bars.times[0]} to {bars.times[-1]})."
        )
    times, values = times[usable], own.close[usable]
    made_at = np.searchsorted(bars.times, times, side="right") - 1
    # A forecast from the weekend belongs to Friday's close; one from Wednesday has seen later prices.
    reopened = np.minimum(
        bars.fill_times[made_at], bars.rows.times[bars.last_rows[made_at] + 1].astype(times.dtype)
    )
    if (stray := np.flatnonzero((times >= reopened) & (times != bars.times[made_at]))).size:
        bar = made_at[stray[0]]
        raise InputError(
            f"The forecast dated {times[stray[0]]} falls between the closes of {bars.times[bar]} and "
            f"{bars.times[bar + 1]}. Date each forecast by the close at which it was made"
            + (", or use shorter bars." if bars.finer_size else "."),
            "--bars native" if bars.finer_size else "",
        )
    calls = np.full(len(bars), np.nan)
    calls[made_at] = values - bars.rows.quoted_close[bars.last_rows[made_at]]
    return backtest_calls(bars, calls, "your forecasts", None, costs)
