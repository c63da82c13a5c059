"""What a decomposition shows while it runs."""

from dataclasses import dataclass

from engine.arrays import Floats


@dataclass(frozen=True)
class PartialComponents:
    """The components so far, shape (imfs + 1, bars), trend last. Later ones may have more rows.

    EEMD gives the mean of the trials done. EMD (one trial) and CEEMDAN give the IMFs finished so far,
    and the last row holds all the rest.
    """

    values: Floats
    trials_done: int
    trials: int
