"""Gaussian noise that is a pure function of seed, stream and bar."""

import math
from typing import Any

import numpy as np
from numba import float64, int64, uint64, void

from engine.arrays import Floats
from engine.decomposition.kernel.compiling import compiled

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@compiled(uint64(uint64, int64))
def _draw(key: Any, counter: int) -> Any:
    """Output number `counter` of the SplitMix64 generator that starts at `key`."""
    bits = key + np.uint64(counter + 1) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled(void(float64[:, ::1], int64, int64, int64), entry=True)
def fill_gaussian(noise: Floats, seed: int, first_stream: int, first_bar: int) -> None:
    """Fill `noise[stream, bar]` by Marsaglia's polar method, whose two values go to neighbouring bars."""
    streams, bars = noise.shape
    for stream in range(streams):
        key = _draw(_draw(_GOLDEN, seed), first_stream + stream)
        for couple in range(first_bar >> 1, (first_bar + bars + 1) >> 1):
            bits = _draw(key, couple)
            while True:
                # The half keeps the point off the origin.
                x = (np.int32(bits >> np.uint64(32)) + 0.5) / 2.0**31
                y = (np.int32(bits) + 0.5) / 2.0**31
                square = x * x + y * y
                if square < 1:
                    break
                bits = _draw(bits, 0)
            stretch = math.sqrt(-2 * math.log(square) / square)
            place = 2 * couple - first_bar
            if place >= 0:
                noise[stream, place] = x * stretch
            if place + 1 < bars:
                noise[stream, place + 1] = y * stretch
