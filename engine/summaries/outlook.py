"""The outlook in words."""

from datetime import date

from engine.studies.outlook import LEVELS, Outlook, TooShort
from engine.summaries import prices, verdicts
from engine.summaries.tables import Column, Table, counted, sentence, worded

ADVICE = "This is research on past prices, not investment advice."
CHANCE = (
    "The share of past outcomes, scaled to today's volatility and centred by the forecast, that end higher."
)


def finding(outlook: Outlook | TooShort) -> str:
    if isinstance(outlook, Outlook):
        return verdicts.reason(outlook.ruling, "the combined forecast", outlook.bars.unit)
    finer = outlook.bars.finer_size
    return (
        f"Too little data: a forecast and its ranges need {counted(outlook.for_ranges, 'bar')} and a verdict "
        f"{outlook.for_verdict:,}, but there are {len(outlook.bars):,}. "
        f"Use {f'{finer} bars or ' if finer else ''}a longer history."
    )


def caveats(outlook: Outlook, today: date) -> str:
    bars = outlook.bars
    made = worded(bars.times[-1], "date")
    quoted = bars.rows.quoted_close[bars.last_rows[-1]]
    return sentence(
        prices.staleness(bars, today),
        f"Prices are adjusted: the quoted close on {made} was {worded(quoted, 'price')}."
        if abs(quoted / bars.close[-1] - 1) > 1e-4
        else "",
        "" if outlook.has_ranges else "There are too few comparable past moves for a range.",
    )


def forecast(outlook: Outlook) -> str:
    bars = outlook.bars
    return sentence(
        f"From {worded(bars.close[-1], 'price')} on {worded(bars.times[-1], 'date')}, the forecast for "
        f"{worded(bars.next_time(), 'date')} is {worded(outlook.forecasts[-1], 'price')} "
        f"({worded(outlook.expected_move, 'return')}).",
        f"The chance of a rise is {outlook.chances[-1]:.0%}." if outlook.has_ranges else "",
        so_far(outlook),
    )


def so_far(outlook: Outlook) -> str:
    if outlook.so_far is None:
        return ""
    return f"The {outlook.bars.unit} stands at {worded(outlook.so_far, 'price')} so far."


def action(outlook: Outlook) -> str:
    """Without an edge, that comes first."""
    lead = "The" if outlook.verdict == "edge" else "With no proven edge, this is no better than a guess: the"
    return (
        f"{lead} rules say {outlook.if_holding} if you hold it, and {outlook.if_not} if you do not. "
        + costs(outlook)
    )


def costs(outlook: Outlook) -> str:
    verb = "covers" if outlook.covers_costs else "does not cover"
    return f"The expected move {verb} the {outlook.round_trip_cost:.2%} cost of a round trip."


def ranges_table(outlook: Outlook, holding: float) -> Table:
    money = "What your holding would gain or lose at that end of the range."
    columns = (
        Column("Range", meaning="The next close should land inside it this often."),
        Column("Low", "price"),
        Column("High", "price"),
        Column("Holding, low", "money", money),
        Column("Holding, high", "money", money),
        Column("Held in the test", "share", "How often the close really landed inside this range."),
    )
    held, close = outlook.held, outlook.bars.close[-1]
    rows = [
        (f"{level}%", *bounds.tolist(), *(holding * (bounds / close - 1)).tolist(), held[level])
        for level, bounds in zip(LEVELS, outlook.ranges[-1], strict=True)
    ]
    return Table(
        f"Ranges for {worded(outlook.bars.next_time(), 'date')}, with a holding of {holding:,.0f}",
        columns,
        rows,
    )
