"""What a study needs of its bars, checked before any work is done."""

from datetime import date

import numpy as np

from engine.errors import InputError
from engine.market.bars import Bars


def require_bars(bars: Bars, needed: int, purpose: str) -> None:
    if len(bars) >= needed:
        return
    help, option = "Use a longer date range or a longer history.", ""
    if finer := bars.finer_size:
        help = f"Use {finer} bars, a longer date range or a longer history."
        option = f"--bars {'native' if finer == 'intraday' else finer}"
    size = "" if bars.size == "slower" else f" {bars.size}"
    raise InputError(
        f"{purpose} at least {needed:,} bars, and these rows make {len(bars):,}{size}. {help}", option
    )


def bars_to_test(tested: int, share: float) -> int:
    """The fewest bars of which the last `share` are this many."""
    return int(round((tested - 1) / share, 6)) + 1


def require_movement(bars: Bars) -> None:
    if np.ptp(bars.close) == 0:
        raise InputError(
            f"The price is flat at {bars.close[0]:g} in these dates, so there is nothing to analyse. "
            "Check that the right column is read, or choose other dates."
        )


def require_positive_prices(bars: Bars) -> None:
    if (wrong := np.flatnonzero(bars.rows.close <= 0)).size:
        day = bars.rows.times[wrong[0]].astype("datetime64[D]")
        raise InputError(
            f"The close on {day} is {bars.rows.close[wrong[0]]:g}, and returns need prices above zero. "
            "Repair it, or choose dates without it.",
            "--jumps repair",
        )


def first_tested(bars: Bars, test_from: date | None, share: float, earliest: int) -> int:
    """The first bar whose outcome is scored: from that date, or else the last `share` of the bars."""
    if test_from is None:
        return max(earliest, int(round(len(bars) * (1 - share), 6)))
    first = int(np.searchsorted(bars.times, np.datetime64(test_from)))
    if first >= len(bars):
        raise InputError(
            f"The test span starts on {test_from}, after the last complete bar ({bars.times[-1]}). "
            "Start it earlier.",
            "--test-from",
        )
    return max(earliest, first)
