"""Sifting IMFs out of many rows, in calls of bounded length."""

from typing import Any

import numpy as np
from numba import boolean, float64, int64, void

from engine.arrays import Floats, Integers
from engine.decomposition.kernel.compiling import compiled
from engine.decomposition.kernel.extrema import MIRRORED, crosses_between_extrema, find_extrema, mirror_end
from engine.decomposition.kernel.lanes import WIDTH, Pointer, address, advance, load, spread, store
from engine.decomposition.kernel.spline import Knots, KnotsType, draw_envelope, measure_chords
from engine.decomposition.rules import FEWEST_EXTREMA, FLAT, MOST_SIFTS, SETTLED_ENERGY, UNTIL_SETTLED

# Spare places on both sides of every scratch row, for mirrored knots and for vectors that overrun.
MARGIN = 16
_SIGNAL, _EVEN_ENVELOPE, _ODD_ENVELOPE, _KNOTS = range(4)
_CACHE_LINE = 8


def new_scratch(length: int) -> Floats:
    """Working memory for signals of this length, for one thread."""
    shape = (_KNOTS + len(Knots._fields), -(-length // _CACHE_LINE) * _CACHE_LINE + 2 * MARGIN)
    memory = np.zeros(shape[0] * shape[1] + _CACHE_LINE)
    aligned = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE
    scratch = memory[aligned : aligned + shape[0] * shape[1]].reshape(shape)
    # NaN neither rises nor ties, so the scan for extrema may read past the signal's end.
    scratch[_SIGNAL, MARGIN + length :] = np.nan
    return scratch


@compiled(Pointer(float64[:, ::1], int64))
def _scratch_row(scratch: Floats, row: int) -> Any:
    return advance(address(scratch), row * scratch.shape[1] + MARGIN)


@compiled(void(Pointer, int64, KnotsType, int64, Pointer, Pointer))
def _subtract_mean_envelope(signal: Any, length: int, knots: Knots, count: int, even: Any, odd: Any) -> None:
    """One sift, given the signal's `count` extrema."""
    last = count - 1
    left_own, left_other = mirror_end(knots.times, knots.values, count, 1, 0.0, signal[0])
    right_own, right_other = mirror_end(
        advance(knots.times, last), advance(knots.values, last), count, -1, length - 1.0, signal[length - 1]
    )
    measure_chords(knots, -MIRRORED, count + MIRRORED - 2)
    for parity in range(2):
        start = 1 - 2 * left_other if parity else -2 * left_own
        stop = last + 2 * right_own if last & 1 == parity else last - 1 + 2 * right_other
        draw_envelope(knots, start, stop, odd if parity else even, length)
    bar = 0
    while bar < length:
        store(signal, bar, load(signal, bar) - spread(0.5) * (load(even, bar) + load(odd, bar)))
        bar += WIDTH


@compiled(boolean(Pointer, int64, Pointer, Pointer))
def _mean_was_small(signal: Any, length: int, even: Any, odd: Any) -> bool:
    """Whether the latest sift took next to nothing from the signal."""
    removed = kept = 0.0
    for bar in range(length):
        removed += (even[bar] + odd[bar]) ** 2
        kept += signal[bar] ** 2
    return removed / 4 <= SETTLED_ENERGY * kept


@compiled(boolean(Pointer, Pointer, int64))
def _take_up(residue: Any, signal: Any, length: int) -> bool:
    """Copy a residue for sifting, unless it is flat."""
    for bar in range(length):
        if abs(residue[bar] - residue[0]) > FLAT:
            for copied in range(length):
                signal[copied] = residue[copied]
            return True
    return False


@compiled(void(Pointer, Pointer, Pointer, int64))
def _hand_over(imf: Any, residue: Any, total: Any, length: int) -> None:
    for bar in range(length):
        residue[bar] -= imf[bar]
        total[bar] += imf[bar]


@compiled(boolean(float64[:, ::1], float64[:, :, ::1], int64, float64[:, ::1], int64[::1], int64), entry=True)
def sift_rows(
    rows: Floats, totals: Floats, sifts: int, scratch: Floats, cursor: Integers, budget: int
) -> bool:
    """Move each row's first IMFs into `totals`, one for each of its slots, and leave the residue in the row.

    `totals` has shape (groups, slots, bars), and the rows are dealt to the groups in equal runs. Returns False
    after `budget` steps; call again with the same arguments to go on. `cursor` starts as three zeros and
    keeps the place.
    """
    groups, slots, length = totals.shape
    signal = _scratch_row(scratch, _SIGNAL)
    even, odd = _scratch_row(scratch, _EVEN_ENVELOPE), _scratch_row(scratch, _ODD_ENVELOPE)
    knots = Knots(
        _scratch_row(scratch, _KNOTS),
        _scratch_row(scratch, _KNOTS + 1),
        _scratch_row(scratch, _KNOTS + 2),
        _scratch_row(scratch, _KNOTS + 3),
        _scratch_row(scratch, _KNOTS + 4),
        _scratch_row(scratch, _KNOTS + 5),
        _scratch_row(scratch, _KNOTS + 6),
    )
    row, slot, done = cursor[0], cursor[1], cursor[2]
    while row < rows.shape[0] and budget > 0:
        budget -= 1
        residue = advance(address(rows), row * length)
        count = 0
        if slot < slots and (done > 0 or _take_up(residue, signal, length)):
            count = find_extrema(signal, length, knots.times, knots.values)
        if count < FEWEST_EXTREMA:
            row, slot, done = row + 1, 0, 0
            continue

        finished = False
        if sifts == UNTIL_SETTLED and done > 0:
            finished = done == MOST_SIFTS or (
                crosses_between_extrema(signal, length, count) and _mean_was_small(signal, length, even, odd)
            )
        if not finished:
            _subtract_mean_envelope(signal, length, knots, count, even, odd)
            done += 1
        if finished or done == sifts:
            group = row * groups // rows.shape[0]
            _hand_over(signal, residue, advance(address(totals), (group * slots + slot) * length), length)
            slot, done = slot + 1, 0
    cursor[0], cursor[1], cursor[2] = row, slot, done
    return row == rows.shape[0]


@compiled(int64(float64[::1], float64[:, ::1]), entry=True)
def count_extrema(series: Floats, scratch: Floats) -> int:
    """How many extrema a sift would see; none in a flat series."""
    signal = _scratch_row(scratch, _SIGNAL)
    if not _take_up(address(series), signal, len(series)):
        return 0
    return find_extrema(signal, len(series), _scratch_row(scratch, _KNOTS), _scratch_row(scratch, _KNOTS + 1))
