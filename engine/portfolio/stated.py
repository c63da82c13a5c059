"""What a holding's prices are in, by the word of their file and of its table, and the table's price as a check."""

from engine.market.notes import day_of
from engine.market.series import Finding, PriceSeries
from engine.portfolio.currencies import CENTS, whole_currency

# The table and the prices may be months apart. Pence are a hundred times pounds, so more drift cannot hide them.
_USUAL_DRIFT, _LARGEST_DRIFT = 1.9, 3


def quoted_in(in_file: str, in_table: str, home: str, stated_price: float, close: float) -> str:
    """The prices' currency as far as their file or the table shows it, and otherwise empty.

    The file's word comes first. But both say pounds of prices in pence, which the table's own price shows up.
    """
    whole, size = whole_currency(in_table or in_file or home)
    ratio = close / (stated_price * size) if stated_price and whole in CENTS else 0
    if in_file not in ("", whole):
        return in_file
    if _within(ratio / 100, _LARGEST_DRIFT):
        return CENTS[whole]
    return in_file or (whole if in_table and _within(ratio, _LARGEST_DRIFT) else in_table)


def price_doubt(stated_price: float, in_table: str, currency: str, series: PriceSeries) -> Finding | None:
    """What is odd about a table's price in one currency, beside a series that is taken to be in another."""
    close, day = series.quoted_close[-1], day_of(series.times[-1])
    both = f"The table's price is {stated_price:.6g}, and {series.name} closed at {close:.6g} on {day}"
    (stated, stated_size), (taken, size) = whole_currency(in_table), whole_currency(currency)
    if not stated_price or stated != taken:
        return None
    if _within(close / stated_price, _USUAL_DRIFT) and stated_size == 1:
        return None
    if not _within(close * size / (stated_price * stated_size), _USUAL_DRIFT):
        advice = "Check that it is the right series, in the same currency, and that no split lies between"
        return Finding("other-price", None, f"{both}. {advice}.")
    if in_table != currency:
        return Finding("hundredths", None, f"{both}, so the prices are taken as {currency}, not {in_table}.")
    return None


def _within(ratio: float, drift: float) -> bool:
    return bool(1 / drift < ratio < drift)
