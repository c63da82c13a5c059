"""Cubic spline envelopes. An envelope's knots are every second entry of the list of knots.

The unknown at each knot is its `bend`, a sixth of the second derivative. With gaps g and chord slopes s,
inner knot i has the equation  g[i-1] bend[i-1] + 2 (g[i-1] + g[i]) bend[i] + g[i] bend[i+1] = s[i] - s[i-1].
"""

from typing import Any, NamedTuple

from numba import float64, int64, types, void

from engine.decomposition.kernel.compiling import compiled
from engine.decomposition.kernel.lanes import WIDTH, Lanes, Pointer, count_up_to_zero, load, spread, store

_HUGE = 2.0**600


class Knots(NamedTuple):
    """Pointers to what is known of each knot. Gaps and slopes lead to the envelope's next knot."""

    times: Any
    values: Any
    gaps: Any
    inverse_gaps: Any
    slopes: Any
    # After elimination, bend = offset - coupling * the next knot's bend.
    offsets: Any
    couplings: Any


KnotsType = types.NamedUniTuple(Pointer, len(Knots._fields), Knots)


@compiled(void(KnotsType, int64, int64))
def measure_chords(knots: Knots, start: int, stop: int) -> None:
    """Fill in the gaps and slopes of both envelopes, for the knots from `start` to before `stop`."""
    knot = start
    while knot < stop:
        gap = load(knots.times, knot + 2) - load(knots.times, knot)
        inverse = spread(1.0) / gap
        store(knots.gaps, knot, gap)
        store(knots.inverse_gaps, knot, inverse)
        store(knots.slopes, knot, (load(knots.values, knot + 2) - load(knots.values, knot)) * inverse)
        knot += WIDTH


@compiled(float64(KnotsType, int64, int64))
def _eliminate(knots: Knots, first: int, last: int) -> float:
    """The forward half of the tridiagonal solve, with not-a-knot ends. Returns the last knot's bend.

    A pivot is the ratio of two leading minors. Their recurrence has no division, so one row need not wait
    for the division of the row before.
    """
    gaps, slopes, offsets, couplings = knots.gaps, knots.slopes, knots.offsets, knots.couplings
    outer, gap, slope = gaps[first], gaps[first + 2], slopes[first + 2]
    coupling = (gap - outer) / (outer + 2 * gap)
    offset = (slope - slopes[first]) * gap / ((outer + gap) * (outer + 2 * gap))
    offsets[first + 2], couplings[first + 2] = offset, coupling

    knot = first + 4
    while knot < last - 2:
        # Minors grow without bound. Rescaling in a loop of its own keeps that off the inner loop's path.
        minor, coupled_minor = 1.0, coupling
        while knot < last - 2 and minor < _HUGE:
            next_gap, next_slope = gaps[knot], slopes[knot]
            next_minor = 2 * (gap + next_gap) * minor - gap * coupled_minor
            inverse_pivot = minor / next_minor
            offset = (next_slope - slope) * inverse_pivot - gap * inverse_pivot * offset
            coupling = next_gap * inverse_pivot
            offsets[knot], couplings[knot] = offset, coupling
            minor, coupled_minor = next_minor, next_gap * minor
            gap, slope = next_gap, next_slope
            knot += 2

    outer = gaps[knot]
    turn = (slopes[knot] - slope) * gap / (gap + outer)
    bend = (turn - (gap - outer) * offset) / (2 * gap + outer - (gap - outer) * coupling)
    offsets[knot], couplings[knot] = bend, 0.0

    # Not-a-knot: an end's bend continues the line through the two bends beside it.
    return bend + outer * knots.inverse_gaps[knot - 2] * (bend - (offset - coupling * bend))


@compiled(void(KnotsType, int64, float64, float64, Pointer, int64, int64, Lanes))
def _draw_segment(
    knots: Knots, knot: int, bend: float, right_bend: float, envelope: Any, bar: int, stop: int, near: Any
) -> None:
    """Draw the cubic that starts at `knot`, from `bar` down to after `stop` and a little beyond.

    `near` is how far the first vector's bars lie from the cubic's right knot.
    """
    constant = spread(knots.values[knot + 2])
    linear = spread(knots.slopes[knot] + knots.gaps[knot] * (2 * right_bend + bend))
    square = spread(3 * right_bend)
    cubic = spread((right_bend - bend) * knots.inverse_gaps[knot])
    while True:
        far = near - spread(WIDTH)
        store(envelope, bar + 1 - WIDTH, constant + near * (linear + near * (square + near * cubic)))
        store(envelope, bar + 1 - 2 * WIDTH, constant + far * (linear + far * (square + far * cubic)))
        bar -= 2 * WIDTH
        if bar <= stop:
            return
        near = far - spread(WIDTH)


@compiled(void(KnotsType, int64, int64, Pointer, int64))
def draw_envelope(knots: Knots, first: int, last: int, envelope: Any, length: int) -> None:
    """Evaluate the spline through knots `first` to `last` at every bar.

    It goes from right to left, solving as it draws. Whole vectors are stored and may overrun to the left,
    where the next segment overwrites them, so `envelope` needs `2 * WIDTH` spare places before it.
    """
    # Three knots cannot fix a not-a-knot spline; the natural one has no bend at its ends.
    natural = last - first == 4
    if natural:
        span = knots.times[last] - knots.times[first]
        knots.offsets[first + 2] = (knots.slopes[first + 2] - knots.slopes[first]) / (2 * span)
        knots.couplings[first + 2] = right_bend = 0.0
    else:
        right_bend = _eliminate(knots, first, last)

    further_bend = 0.0
    right = int(knots.times[last])
    knot = last - 2
    while knot >= first and right >= 0:
        left = int(knots.times[knot])
        # Most segments lie wholly within the signal; only those at its ends need clipping.
        while right < length and left >= 0 and knot > first:
            bend = knots.offsets[knot] - knots.couplings[knot] * right_bend
            _draw_segment(knots, knot, bend, right_bend, envelope, right, left, count_up_to_zero())
            further_bend, right_bend, right = right_bend, bend, left
            knot -= 2
            left = int(knots.times[knot])
        if knot > first:
            bend = knots.offsets[knot] - knots.couplings[knot] * right_bend
        else:
            ratio = knots.gaps[first] * knots.inverse_gaps[first + 2]
            bend = 0.0 if natural else right_bend + ratio * (right_bend - further_bend)
            left = -1
        if left < length - 1:
            bar = min(right, length - 1)
            near = count_up_to_zero() + spread(bar - right)
            _draw_segment(knots, knot, bend, right_bend, envelope, bar, max(left, -1), near)
        further_bend, right_bend, right = right_bend, bend, left
        knot -= 2
