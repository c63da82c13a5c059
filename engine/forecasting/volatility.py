"""How much the price is moving, from the finest rows at hand."""

import numpy as np

from engine.arrays import Floats
from engine.market.bars import Bars
from engine.market.calendar import Spacing, days_of

# A week, a month and two years of days; slower rows need more of them before an average means anything.
_SPANS: dict[Spacing, tuple[int, int, int]] = {
    "intraday": (20, 100, 2000),
    "daily": (5, 22, 500),
    "weekly": (4, 13, 100),
    "monthly": (3, 6, 48),
    "slower": (3, 6, 48),
}


def volatility(bars: Bars) -> Floats:
    """At each bar's close, a blend of three exponential averages of squared row returns, as a deviation.

    Only its ratios are used, so it is not scaled to the bar's length. NaN until the price has moved.
    """
    import pandas as pd  # Slow to load, and the window starts without it.

    squares = np.square(np.diff(np.log(bars.rows.close), prepend=np.nan))
    spacing, at_close = bars.calendar.spacing, bars.last_rows
    if spacing == "intraday" and bars.size != "intraday":
        day_numbers = np.unique(days_of(bars.rows.times), return_inverse=True)[1]
        squares, spacing, at_close = (
            np.bincount(day_numbers, np.nan_to_num(squares)),
            "daily",
            day_numbers[at_close],
        )
    variance = np.mean([pd.Series(squares).ewm(span=span).mean() for span in _SPANS[spacing]], axis=0)[
        at_close
    ]
    return np.sqrt(np.where(variance > 0, variance, np.nan))
