"""Tables in text: CSV, TSV, aligned columns and whatever was pasted."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import charset_normalizer
import numpy as np

from engine.errors import InputError
from engine.market.reading.layout import HEAD_ROWS, Layout, Rows, find_layout
from engine.market.reading.table import (
    BATCH_ROWS,
    MOST_ROWS,
    Table,
    fit_names,
    gather,
    no_prices,
    quote,
    too_many_rows,
)
from engine.market.reading.vocabulary import label
from engine.progress import Progress

# Unicode, and what Windows saves in the languages whose column names are known.
ENCODINGS = (
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("cp1252", "cp1250", "cp1251", "cp1254", "cp1256", "gb18030", "big5", "cp932"),
)
_WIDE_GAP = "  "
_SEPARATORS = ("\t", ";", ",", "|", _WIDE_GAP, " ")
_HEAD_CHARACTERS = 400_000
_BLOCK_CHARACTERS = 1 << 20


def decode(name: str, data: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"{name} cannot be read in the encoding {quote(encoding)}.", "--encoding"
            ) from None
    match = charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS), threshold=1.0).best()
    if match is None:
        raise _not_text(name)
    return str(match)


def text_table(name: str, text: str, progress: Progress, unwrap: bool = True) -> Table:
    text = (
        text.lstrip("\ufeff")
        .rstrip("\0\x1a")
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )
    if not text or text.isspace():
        raise InputError(f"{name} is empty.")
    if text.count("\n") > MOST_ROWS + HEAD_ROWS:
        raise too_many_rows(name)
    head = text[:_HEAD_CHARACTERS]
    if len(re.findall("[\0-\x08\x0e-\x1f]", head)) > len(head) // 50:
        raise _not_text(name)
    if re.match(r"\s*(<(!doctype|html|\?xml|table|head|meta)|\{\s*\"|\[\s*[\[{])", head, re.IGNORECASE):
        raise InputError(f"{name} holds a web page, XML or JSON, not a table. Save it as CSV or XLSX.")
    found = _find_separator(head)
    if found:
        return _split(name, text, *found, progress)
    if unwrap and re.search('^".*[,;\t].*";*$', head, re.MULTILINE):
        # A spreadsheet that expected another separator saved each whole line as one quoted cell.
        unwrapped = re.sub('^"(.*)";*$', lambda line: line[1].replace('""', '"'), text, flags=re.MULTILINE)
        return text_table(name, unwrapped, progress, unwrap=False)
    raise no_prices(name)


def _not_text(name: str) -> InputError:
    return InputError(
        f"{name} is neither text nor a workbook. Siftcast opens CSV, TSV, TXT, XLSX, XLS and ODS."
    )


def _lines(text: str, separator: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        block = text[start:stop]
        if separator.startswith(" "):
            block = re.sub(f"{separator} *", "\t", re.sub("^ +| +$", "", block, flags=re.MULTILINE))
        yield from re.findall("[^\n]*\n|[^\n]+", block)
        start = stop


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    delimiter = "\t" if separator.startswith(" ") else separator
    return csv.reader(_lines(text, separator), delimiter=delimiter, skipinitialspace=True)


def _find_separator(head: str) -> tuple[str, Layout, Rows] | None:
    """The separator under which most rows have a date and a number."""
    found = []
    for separator in (separator for separator in _SEPARATORS if separator in head):
        rows: list[list[str]] = []
        # The rows before a fault still tell the separator; the full reading reports the fault.
        with suppress(csv.Error):
            rows.extend(islice(_reader(head, separator), HEAD_ROWS))
        if layout := find_layout(rows):
            found.append((separator, layout, rows))
            if layout.written_dates and layout.dated_rows >= 0.9 * len(rows):
                break
    most = max((layout.dated_rows for _, layout, _ in found), default=0)
    good = [option for option in found if option[1].dated_rows >= 0.6 * most]
    return max(good, key=lambda option: option[1].written_dates, default=None)


def _split(name: str, text: str, separator: str, layout: Layout, head: Rows, progress: Progress) -> Table:
    reader = _reader(text, separator)
    line = 1 + sum(1 + "".join(row).count("\n") for row in islice(reader, layout.first_row))
    has_quotes = '"' in text
    lines: list[np.ndarray] = []

    def batches() -> Iterator[Rows]:
        nonlocal line
        while batch := list(islice(reader, BATCH_ROWS)):
            heights = np.ones(len(batch), np.int64)
            if has_quotes:
                heights += ["".join(row).count("\n") for row in batch]
            lines.append(line + np.cumsum(heights) - heights)
            for row in np.flatnonzero(heights > 1):
                swallowed = "\n".join(cell.partition("\n")[2] for cell in batch[row] if "\n" in cell)
                if _find_separator(swallowed[:10_000].replace('"', "")):
                    raise _open_quote(name, f"on line {lines[-1][row]}")
            line += int(heights.sum())
            yield batch

    try:
        columns, widths = gather(name, batches(), progress)
    except csv.Error:
        raise _open_quote(name, f"on line {line} or soon after") from None
    last_line = text[text.rfind("\n") + 1 :]
    if last_line.count('"') % 2:
        # Cut inside a quoted field, which therefore does not count.
        widths[-1] -= 1
    names = _aligned(layout.names, head[layout.first_row :], separator)
    return Table(
        name,
        fit_names(names, len(columns)),
        columns,
        np.concatenate(lines),
        widths,
        len(names),
        separator,
        quoted=has_quotes and bool(re.search(r'"\d{1,3}\.\d{3}"', text[:_HEAD_CHARACTERS])),
        open_ended=bool(last_line),
    )


def _aligned(names: tuple[str, ...], rows: Rows, separator: str) -> tuple[str, ...]:
    """The names over their own columns, where the header has fewer or more fields than the rows."""
    width = Counter(len(row) for row in rows if row).most_common(1)[0][0]
    if separator == " ":
        joined = re.sub(r"(?i)\b(adj\.?|adjusted)\t", r"\1 ", "\t".join(names))
        names = tuple(filter(None, joined.split("\t")))
    filled = any(len(row) == width and row[-1].strip() for row in rows)
    if names and len(names) == width - 1 and filled:
        first = next(row for row in rows if len(row) == width)
        # R and pandas leave the column of row names out of the header.
        if not any(label(name).role in ("date", "time") for name in names) or re.fullmatch(
            r"\d{1,3}", first[0]
        ):
            return ("", *names)
        if separator == " " and ":" in first[1]:
            return (names[0], "", *names[1:])
    return () if separator.startswith(" ") and len(names) != width else names


def _open_quote(name: str, place: str) -> InputError:
    return InputError(
        f'{name} has a quotation mark (") {place} that is never closed. Remove it and try again.'
    )
