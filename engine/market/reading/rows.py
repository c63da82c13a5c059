"""Which rows of a table count: not footers, damaged lines, other symbols' rows or repeats."""

import re

import numpy as np
import pandas as pd

from engine.arrays import Flags, Floats, Integers, Times
from engine.errors import InputError
from engine.market.reading.cells import shape_of
from engine.market.reading.choices import ImportChoices, ImportDoubt
from engine.market.reading.layout import is_number, known_roles
from engine.market.reading.notes import count_rows, moment, row_findings
from engine.market.reading.numbers import Numbers
from engine.market.reading.roles import sample_numbers
from engine.market.reading.table import Table, listing, quote
from engine.market.reading.vocabulary import key, label, words
from engine.market.series import Finding

_MOST_ROWS_EXAMINED = 200


def too_many(faults: int, rows: int) -> bool:
    """Whether faults are so common that the reading, rather than the odd row, must be wrong."""
    return faults > max(2, rows // 50) or 2 * faults >= rows


def dated_rows(
    table: Table, column: int, times: Times, choices: ImportChoices
) -> tuple[Flags, list[Finding]]:
    """The rows with a date. Others may be titles, totals and footers, but not many may look like data."""
    dated = ~np.isnat(times)
    if dated.all():
        return dated, []
    filled, numeric = np.zeros(len(table), bool), np.zeros(len(table), bool)
    undated = np.flatnonzero(~dated)
    date_like = np.zeros(len(table), bool)
    for index, cells in enumerate(table.columns):
        for shape in cells.take(~dated).shapes():
            rows = undated[shape.rows]
            filled[rows] |= bool(shape.text)
            if index == column:
                date_like[rows] = "0" in shape.text or shape.text.startswith("##")
            else:
                numeric[rows] |= is_number(shape.text)
    inside = np.arange(len(table)) < (np.flatnonzero(dated)[-1] if dated.any() else len(table))
    faulty = np.flatnonzero(numeric & (date_like | inside))
    if not dated.any() or (len(faulty) and too_many(len(faulty), len(faulty) + int(dated.sum()))):
        raise InputError(
            f"In column {quote(table.title(column))} of {table.name}, "
            f"{table.cite(column, faulty[0] if len(faulty) else 0)} is not a date"
            + (f" in the order {choices.date_order}" if choices.date_order else "")
            + (f", like {count_rows(len(faulty) - 1)} more" if len(faulty) > 1 else "")
            + ". Correct the file, or choose another date column or order.",
            "--date-column or --date-order",
        )
    _refuse_second_table(table, np.flatnonzero(filled & inside & ~numeric))
    findings = []
    if len(faulty):
        message = f"Dropped {count_rows(len(faulty))} with a faulty date: {table.cite(column, faulty[0])}."
        findings.append(Finding("unreadable", None, message))
    filled[faulty] = False
    if len(skipped := np.flatnonzero(filled)):
        text = quote(" ".join(table.row(skipped[0])).strip())
        message = (
            f"Skipped {count_rows(len(skipped))} without a date, such as {text} on {table.place(skipped[0])}."
        )
        findings.append(Finding("skipped", None, message))
    return dated, findings


def _refuse_second_table(table: Table, text_rows: Integers) -> None:
    own = [label(name).role for name in table.names]
    for row in text_rows[:_MOST_ROWS_EXAMINED]:
        cells = table.row(row)
        roles = [label(cell).role for cell in cells]
        differs = any(
            cell and mine and role != mine for cell, role, mine in zip(cells, roles, own, strict=True)
        )
        if differs and "date" in known_roles(cells) and sum(map(bool, cells)) >= 2:
            raise InputError(
                f"{table.name} has a second table with other columns from {table.place(row)}. "
                "Save each table as a file of its own."
            )


def whole_rows(table: Table, dated: Flags, close: int) -> tuple[Flags, list[Finding]]:
    """The dated rows less those whose fields have slipped, and a last line that was cut short."""
    kept, findings = dated.copy(), []
    usual = int(np.bincount(table.widths[dated]).argmax())
    slipped = np.zeros(len(table), bool)
    for cells in table.columns[table.header_width or usual :]:
        slipped |= dated & ~np.isnan(Numbers(cells).read("point")[0])
    if slipped.any():
        row = int(slipped.argmax())
        cause = f"{table.place(row)} has {table.widths[row]} fields for {table.header_width or usual} columns"
        if too_many(int(slipped.sum()), int(dated.sum())):
            raise InputError(
                f"In {table.name}, {cause}, so its values cannot be placed. Name every column, and if "
                "numbers contain the separator, save the file with semicolons or as XLSX."
            )
        kept &= ~slipped
        message = f"Dropped {count_rows(int(slipped.sum()))} with too many fields: {cause}."
        findings.append(Finding("unreadable", None, message))
    last = len(table) - 1
    if (
        table.open_ended
        and kept[last]
        and kept.sum() > 1
        and _is_cut(table, int(np.flatnonzero(kept)[-2]), close)
    ):
        kept[last] = False
        message = f"The file is cut short within {table.place(last)}, which was dropped."
        findings.append(Finding("truncated", None, message))
    return kept, findings


def _is_cut(table: Table, previous: int, close: int) -> bool:
    last = len(table) - 1
    if table.widths[last] < table.widths[previous]:
        return any(table.row(previous)[table.widths[last] :])
    if table.widths[last] != close + 1:
        return False
    # With the close last, a cut shows only as a number that has lost some of its whole part.
    before, cell = (table.columns[close][row] for row in (previous, last))
    whole = re.sub(r"[.,](\d{1,2}|\d{4,})$", "", before)
    if not (shape_of(whole).startswith(shape_of(cell)) and len(cell) < len(whole)):
        return False
    digits_before, digits = (int(re.sub(r"\D", "", text)[:18] or 0) for text in (whole, cell))
    return 3 * digits < digits_before


def symbol_rows(table: Table, kept: Flags, times: Times, wanted: str | None) -> tuple[Flags, list[Finding]]:
    """The rows of one series, where a column names several."""
    columns = [column for column, name in enumerate(table.names) if label(name).role == "symbol"]
    repeats = int(pd.Series(times[kept]).duplicated().sum())
    if wanted or too_many(repeats, int(kept.sum())):
        unnamed = [column for column, name in enumerate(table.names[:60]) if not label(name).role]
        columns += [column for column in unnamed if _holds_names(table, column)]
    findings: list[Finding] = []
    parts = [] if not wanted else [wanted, *wanted.split(",")]
    matched = False
    for column in columns:
        codes, symbols = pd.factorize(np.array(table.columns[column].cells(), dtype=object))
        present = pd.unique(codes[kept])
        chosen = [code for code in present if symbols[code] in parts]
        chosen = chosen or [
            code for code in present if key(symbols[code]) in map(key, parts) and symbols[code]
        ]
        if chosen:
            matched = True
            others = int((kept & (codes != chosen[0])).sum())
            kept = kept & (codes == chosen[0])
            if others:
                message = (
                    f"Read {quote(symbols[chosen[0]])} and left out {count_rows(others)} of other series."
                )
                findings.append(Finding("symbol", None, message))
        elif len(present) > 1:
            names = [symbols[code] for code in present]
            pairs = pd.DataFrame({"time": times[kept], "code": codes[kept]}).drop_duplicates()
            if pairs["time"].duplicated().any():
                raise ImportDoubt(
                    f"Column {quote(table.title(column))} of {table.name} names several series: "
                    f"{listing(names)}. "
                    + (f"None is {quote(wanted)}. " if wanted and not matched else "")
                    + "Which one do you want?",
                    "symbol",
                    tuple(f"{wanted},{name}" if matched else name for name in names[:5000]),
                    table.layout_key,
                )
            message = (
                f"Column {quote(table.title(column))} changes: {listing(names)} were read as one series."
            )
            findings.append(Finding("symbol", None, message))
    if wanted and not matched and not any(set(words(wanted)) <= set(words(name)) for name in table.names):
        raise InputError(f"{table.name} has no series {quote(wanted)}.", "--symbol")
    return kept, findings


def _holds_names(table: Table, column: int) -> bool:
    cell = table.columns[column][0]
    is_text = any(character.isalpha() for character in cell) and ":" not in shape_of(cell).partition("0")[2]
    return is_text and not (is_number(shape_of(cell)) and sample_numbers(table, column).mostly_numbers)


def one_row_per_time(
    table: Table, rows: Integers, stamps: Times, times: Times, close: Floats
) -> tuple[Integers, list[Finding]]:
    """Positions of the rows to keep, oldest first. Of rows for one time the latest written wins."""
    findings = []
    order = np.arange(len(times))
    steps = np.diff(stamps.astype(np.int64))
    if (steps < 0).sum() > (steps > 0).sum():
        order = order[::-1]
    if (steps < 0).any() and (steps > 0).any():
        findings.append(Finding("order", None, "The rows were not in order of time and were sorted."))
    order = order[np.lexsort((stamps[order], times[order]))]
    wins = np.append(times[order][1:] != times[order][:-1], True)
    if wins.all():
        return order, findings
    winner = np.empty(len(order), np.int64)
    winner[order] = order[wins][np.cumsum(wins) - wins]
    losers = order[~wins]
    same = np.isclose(close[losers], close[winner[losers]], rtol=1e-9, atol=0)
    clashes = losers[~same]

    def clash(row: int) -> str:
        first, second = (f"{close[at]:.10g} on {table.place(rows[at])}" for at in (row, winner[row]))
        return f"{moment(times[row])} has the close {first} and {second}"

    if len(clashes) and too_many(len(clashes), len(order)):
        raise InputError(
            f"In {table.name}, {clash(clashes[0])}, and {count_rows(len(clashes))} clash in this way. "
            "A price file has one row for each date or time."
        )
    findings += row_findings(
        "repeated",
        losers[same],
        times,
        lambda row: f"Dropped {table.place(rows[row])}, which repeats {table.place(rows[winner[row]])}.",
        "Dropped {rows} that repeat others",
    )
    findings += row_findings(
        "conflict",
        clashes,
        times,
        lambda row: f"{clash(row)}. The latter was used.",
        "Dropped {rows} whose date comes again with another close",
    )
    return order[wins], findings
