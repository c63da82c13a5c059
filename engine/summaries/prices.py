"""What was read from the file."""

from collections.abc import Sequence

from engine.market.bars import Bars
from engine.market.series import Finding
from engine.summaries.tables import Column, Table, counted, worded


def finding(bars: Bars) -> str:
    size = "bar" if bars.size == "slower" else f"{bars.size} bar"
    last = f"{'stands at' if bars.running else 'closed at'} {worded(bars.close[-1], 'price')}"
    return (
        f"{counted(len(bars.complete()), size)} from {worded(bars.times[0], 'date')} to "
        f"{worded(bars.times[-1], 'date')}. The latest {bars.unit} {last}{' so far' if bars.running else ''}."
    )


def heading(bars: Bars) -> str:
    return f"{bars.rows.name}: {finding(bars)}"


def source_table(bars: Bars) -> Table:
    rows = bars.rows
    extras = {"open": rows.open, "high": rows.high, "low": rows.low, "volume": rows.volume}
    present = [name for name, values in extras.items() if (values > 0).any()]
    facts = [
        ("Rows used", f"{len(rows):,}, {bars.calendar.spacing.replace('slower', 'over a month apart')}"),
        ("Columns", ", ".join(["close", *present])),
        (
            "Close",
            "adjusted for splits and dividends"
            if rows.includes_dividends
            else "price only, without dividends",
        ),
        ("Lowest close", worded(rows.close.min(), "price")),
        ("Highest close", worded(rows.close.max(), "price")),
    ]
    return Table("What was read", (Column("Item"), Column("Value")), facts)


def findings_table(findings: Sequence[Finding]) -> Table:
    return Table(
        "What was dropped or changed",
        (Column("Date", "date"), Column("Finding")),
        [(found.date, found.message) for found in findings],
        "Your file itself is never changed." if findings else "Nothing: every row was used as it stands.",
    )
