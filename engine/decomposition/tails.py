"""The tail of a trailing window's decomposition at every bar. Nothing here looks ahead."""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.arrays import Floats
from engine.decomposition.methods import Ensemble, ceemdan, default_imfs, require_known, standardize
from engine.decomposition.noise import Noise
from engine.decomposition.sifters import make_sifter
from engine.progress import Progress
from engine.settings import Method, SiftSettings

# A window's trials are summed in batches of this many bars, which fit the processor's cache.
_BARS_PER_BATCH = 16_000
# Windows are sifted together up to this many bars, so that a thread seldom waits for Python's lock.
_BARS_AT_ONCE = 250_000


def tail_slots(window: int, sift: SiftSettings) -> int:
    """How many components each window is split into, the trend included."""
    return (sift.imfs or default_imfs(window)) + 1


def window_tails(
    log_prices: Floats,
    first: int,
    window: int,
    depth: int,
    method: Method,
    sift: SiftSettings,
    seed: int,
    progress: Progress,
) -> Floats:
    """For each bar from `first` on, the last `depth` values of each component: shape (bars, slots, depth).

    What is decomposed is the `window` bars that end at that bar, less the bar's own value. An absent IMF is
    zeros and the trend is last. A bar's result depends only on its window, its index and the settings.
    """
    require_known(method)
    if not 1 <= depth <= window <= first + 1:
        raise ValueError(f"Need 1 <= depth <= window <= first + 1, not {depth}, {window} and {first} + 1.")
    slots = tail_slots(window, sift) - 1
    tails = np.zeros((len(log_prices) - first, slots + 1, depth))
    sifter = make_sifter(window, method, sift, progress)
    noise = Noise.for_trials(seed, sift.trials, range(first - window + 1, len(log_prices)), progress)
    if method != "emd":
        noise = noise.tabulated()

    def unit_imfs(units: Floats, span: range) -> Floats:
        """Shape (windows, IMFs, bars)."""
        if method == "emd":
            return sifter.peel(units[:, np.newaxis], slots)
        ensemble = Ensemble(sifter, noise.within(span), sift.noise, max(1, _BARS_PER_BATCH // window))
        if method == "ceemdan":
            return np.reshape(list(ceemdan(units[0], slots, ensemble)), (1, -1, window))

        def noise_of(pairs: range) -> Floats:
            return sliding_window_view(sift.noise * ensemble.noise.of(pairs), window, axis=1).swapaxes(0, 1)

        trials, total = deque(ensemble.sums(units, noise_of, slots), maxlen=1).pop()
        return total / trials

    copies = 1 if method == "emd" else min(sift.trials, 2 * _BARS_PER_BATCH // window)
    together = 1 if method == "ceemdan" else max(1, _BARS_AT_ONCE // (window * (copies + slots)))
    for start in range(0, len(tails), together):
        progress.check()
        part = tails[start : start + together]
        span = range(first + start - window + 1, first + start + len(part))
        prices = sliding_window_view(log_prices[span.start : span.stop], window)
        moves = np.subtract(prices, prices[:, -1:], dtype=np.float64, order="C")
        units, scales = standardize(moves)
        imfs = unit_imfs(units, span)
        part[:, : imfs.shape[1]] = scales[:, None, None] * imfs[..., -depth:]
        part[:, -1] = moves[:, -depth:] - part[:, :-1].sum(axis=1)
    return tails
