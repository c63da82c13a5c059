"""What was read from the file."""

from collections.abc import Sequence

import numpy as np

from engine.market.bars import Bars
from engine.market.calendar import days_of
from engine.market.series import Finding
from engine.market.updating import UpdatePlan
from engine.summaries.tables import Column, Table, counted, worded

_ALERTS = ("short-file", "truncated", "unreadable", "conflict")


def finding(bars: Bars) -> str:
    size = "bar" if bars.size == "slower" else f"{bars.size} bar"
    last = f"{'stands at' if bars.running else 'closed at'} {worded(bars.close[-1], 'price')}"
    return (
        f"{counted(len(bars.complete()), size)} from {worded(bars.times[0], 'date')} to "
        f"{worded(bars.times[-1], 'date')}. The latest {bars.unit} {last}{' so far' if bars.running else ''}."
    )


def heading(bars: Bars) -> str:
    return "\n".join([f"{bars.rows.name}: {finding(bars)}", *alerts(bars)])


def alerts(bars: Bars) -> list[str]:
    """The first finding of each kind that a user should not have to look for."""
    first = {found.kind: found.message for found in reversed(bars.findings)}
    return [first[kind] for kind in _ALERTS if kind in first]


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


def revisions_table(plan: UpdatePlan) -> Table:
    times = plan.revised_times
    at_midnight = (times == days_of(times)).all()
    values = (plan.before.tolist(), plan.after.tolist())
    rows = [
        (time, column.capitalize(), None if np.isnan(old) else old, new, new / old - 1 if old else None)
        for time, column, old, new in zip(
            days_of(times) if at_midnight else times, plan.revised_columns, *values, strict=True
        )
    ]
    columns = (
        *(Column("Date", "date"), Column("Price"), Column("Stored", "price")),
        *(Column("Download", "price"), Column("Change", "return")),
    )
    return Table(
        "Revised rows", columns, rows, "Updating takes the download's values. The journal stays as written."
    )
