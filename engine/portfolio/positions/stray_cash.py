"""Cash that a file gives above, below or beside its table of holdings."""

from collections.abc import Sequence

from engine.market.names import escaped
from engine.portfolio.currencies import known_code
from engine.portfolio.holdings import Fate
from engine.portfolio.positions.entries import Entry
from engine.portfolio.positions.figures import split_figure
from engine.portfolio.positions.grid import Row
from engine.portfolio.positions.vocabulary import is_one_of, mentions, says_only


def stray_cash(entries: Sequence[Entry], fates: Sequence[Fate]) -> dict[int, Entry]:
    """By their places, the rows that were passed over but give cash. None do where the table has cash of its own."""
    if "cash" in fates:
        return {}
    passed_over = (at for at, fate in enumerate(fates) if fate in ("note", "other table", "total"))
    found = {at: entry for at in passed_over if (entry := _as_cash(entries[at].row))}
    for preferred in (
        {at: each for at, each in found.items() if is_one_of(each.name, "all_cash")},
        {at: each for at, each in found.items() if not mentions(each.name, "available")},
    ):
        found = preferred or found
    # A statement repeats its cash, and may then part it by currency under one name in one section.
    firsts: dict[object, int] = {}
    for at, each in found.items():
        is_in_section = not says_only(each.row.cells[0], "cash", "total") and len(each.row.cells) > 3
        firsts.setdefault(
            each.name if is_in_section and each.row.cells[0] else (each.value, each.currency), at
        )
    return {at: found[at] for at in firsts.values()}


def _as_cash(row: Row) -> Entry | None:
    cells = [cell for cell in row.cells if cell]
    if len(cells) == 1:
        cells = [part.strip() for part in cells[0].split(":")]
    label = next((cell for cell in cells if says_only(cell, "cash", "total")), None)
    if label is None:
        return None
    after = cells[cells.index(label) + 1 :]
    figures = [
        cell
        for cell in after
        if (found := split_figure(cell)) and found.is_number and set(cell) & set("123456789")
    ]
    if len(set(figures)) != 1:
        return None
    return Entry(row, name=escaped(label), value=figures[0], currency=next(filter(known_code, after), ""))
