"""How far the next bar may move: past surprises, scaled to today's volatility and centred by a forecast."""

import numpy as np

from engine.arrays import Floats
from engine.progress import Progress

LEVELS = (50, 80, 95)
QUANTILES = np.array([(0.5 - level / 200, 0.5 + level / 200) for level in LEVELS])
FEWEST_SURPRISES = 50
MOST_SURPRISES = 1000
# A move after a dead calm is a huge multiple of that calm, and says nothing about the next one.
_LARGEST_SURPRISE = 10


def next_bar_ranges(
    log_prices: Floats, centre: Floats, volatility: Floats, first: int, progress: Progress
) -> tuple[Floats, Floats]:
    """For each bar from `first` on, the log return's bounds (bars, levels, 2) and the chance of a rise.

    Both are NaN before `first`, and wherever the price has moved too seldom to tell.
    """
    bounds, chance = np.full((len(log_prices), *QUANTILES.shape), np.nan), np.full(len(log_prices), np.nan)
    moves = np.diff(log_prices)
    surprises = (moves - np.nan_to_num(centre[:-1])) / volatility[:-1]
    surprises = surprises.clip(-_LARGEST_SURPRISE, _LARGEST_SURPRISE)
    for bar in range(first, len(log_prices)):
        progress.check()
        recent = slice(max(0, bar - MOST_SURPRISES), bar)
        known = ~np.isnan(surprises[recent])
        past, moved = surprises[recent][known], moves[recent][known] != 0
        if len(past) < FEWEST_SURPRISES or not moved.any() or np.isnan(volatility[bar]):
            continue
        # A price that moves in coarse ticks often does not move at all, and no forecast shifts those bars.
        outcomes = np.sort(moved * (centre[bar] + volatility[bar] * (past - past[moved].mean())))
        # The k-th of n past outcomes has, on average, k / (n + 1) of future ones below it.
        bounds[bar] = np.interp(QUANTILES * (len(past) + 1) - 1, np.arange(len(past)), outcomes)
        chance[bar] = (np.count_nonzero(outcomes > 0) + 0.5) / (len(past) + 1)
    return bounds, chance
