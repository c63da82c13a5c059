"""Finding a signal's extrema, and mirroring them past its ends.

Maxima and minima alternate, so one list of knots holds both: even places belong to one envelope and odd
places to the other. Which is the upper one never matters, since only their mean is used.
"""

from typing import Any

from numba import boolean, float64, int64, types

from engine.decomposition.kernel.compiling import compiled
from engine.decomposition.kernel.lanes import WIDTH, Pointer, equal_bits, greater_bits, load, lowest_bit

# Places in the list of knots that mirroring may fill beyond each end: two for each envelope.
MIRRORED = 4
_WORD = 64


@compiled(int64(Pointer, int64, Pointer, Pointer))
def _find_with_plateaus(signal: Any, length: int, times: Any, values: Any) -> int:
    """The general scan. A plateau counts once, at its middle (a half rounds to even).

    At the left end it follows EMD-signal, so that the two sifters agree on every input: a plateau from the
    second bar is ignored, and one from the first bar is taken to be entered by the signal's last step.
    """
    count = 0
    start = 0
    for end in range(length - 1):
        if signal[end + 1] == signal[end]:
            continue
        before = start - 1 if start > 0 else length - 2
        turns = (signal[before + 1] > signal[before]) != (signal[end + 1] > signal[end])
        if start == 0:
            turns = turns and end > 0 and signal[before + 1] != signal[before]
        if turns and not (start == 1 and end > 1):
            middle = (start + end) >> 1
            times[count] = middle + ((start + end) & middle & 1)
            values[count] = signal[end]
            count += 1
        start = end + 1
    return count


@compiled(int64(Pointer, int64, Pointer, Pointer))
def find_extrema(signal: Any, length: int, times: Any, values: Any) -> int:
    """List the extrema and return their count. The signal must be followed by `WIDTH` NaNs."""
    count = 0
    rose = int(signal[1] > signal[0])
    for base in range(0, length - 1, _WORD):
        steps = min(_WORD, length - 1 - base)
        rises = ties = offset = 0
        while offset < steps:
            here, after = load(signal, base + offset), load(signal, base + offset + 1)
            rises |= greater_bits(after, here) << offset
            ties |= equal_bits(after, here)
            offset += WIDTH
        if ties:
            return _find_with_plateaus(signal, length, times, values)
        turns = (rises ^ (rises << 1 | rose)) & ~(-2 << (steps - 1))
        rose = rises >> (_WORD - 1) & 1
        while turns:
            bar = base + lowest_bit(turns)
            times[count] = bar
            values[count] = signal[bar]
            count += 1
            turns &= turns - 1
    return count


@compiled(types.UniTuple(int64, 2)(Pointer, Pointer, int64, int64, float64, float64))
def mirror_end(
    times: Any, values: Any, count: int, inward: int, end_time: float, end_value: float
) -> tuple[int, int]:
    """Reflect up to two extrema of each kind past one end (Rilling, Flandrin and Gonçalves 2003).

    The pointers are at the extremum nearest that end, and `inward` is +1 or -1. Returns how many knots were
    added to that extremum's envelope, and how many to the other.
    """
    nearest, second = values[0], values[inward]
    end_is_knot = not (end_value > second if nearest > second else end_value < second)
    axis = end_time
    own_source = 0
    if not end_is_knot:
        own_reach = 2 * times[0] - times[inward * (4 if count > 4 else 2)]
        other_reach = 2 * times[0] - times[inward * (3 if count > 3 else 1)]
        # Mirror about the nearest extremum, unless the images would stop short of the end.
        if (own_reach - end_time) * inward <= 0 and (other_reach - end_time) * inward <= 0:
            axis = times[0]
            own_source = 2

    own = 2 if own_source + 2 < count else 1
    for image in range(own):
        source, target = inward * (own_source + 2 * image), -inward * (2 + 2 * image)
        times[target], values[target] = 2 * axis - times[source], values[source]

    if end_is_knot:
        times[-inward], values[-inward] = end_time, end_value
        times[-3 * inward], values[-3 * inward] = 2 * axis - times[inward], second
        return own, 2
    times[-inward], values[-inward] = 2 * axis - times[inward], second
    if count == 3:
        return own, 1
    times[-3 * inward], values[-3 * inward] = 2 * axis - times[3 * inward], values[3 * inward]
    return own, 2


@compiled(boolean(Pointer, int64, int64))
def crosses_between_extrema(signal: Any, length: int, extrema: int) -> bool:
    """Whether the counts of zero crossings and of extrema differ by at most one. A run of zeros is one."""
    crossings = int(signal[0] == 0)
    for bar in range(1, length):
        before, here = signal[bar - 1], signal[bar]
        crossings += (before * here < 0) | ((here == 0) & (before != 0))
    return abs(crossings - extrema) <= 1
