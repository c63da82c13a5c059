"""The tails that a walk-forward needs, sifted a stretch of bars at a time and ahead of the refits."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any

from engine.arrays import Floats
from engine.decomposition import tails
from engine.decomposition.kernel.compiling import compile_kernel
from engine.decomposition.sifters import make_sifter
from engine.forecasting.past import TAIL_LENGTH
from engine.forecasting.refits import Source, Tails, sliding_tails
from engine.parallel import Workers
from engine.progress import Progress, Workload
from engine.settings import SiftSettings


class Sifting:
    def __init__(
        self,
        log_prices: Floats,
        stretches: Sequence[range],
        sources: Sequence[Source],
        window: int,
        sift: SiftSettings,
        seed: int,
        progress: Progress,
    ) -> None:
        # Their imports must end before the models' begin.
        compile_kernel(progress)
        make_sifter(window, "emd", sift, progress)

        def tails_of(stretch: range) -> Tails:
            known, start = log_prices[: stretch.stop], stretch.start
            return {
                source: sliding_tails(known[None, start + 1 - TAIL_LENGTH :])
                if source == "series"
                else tails.window_tails(known, start, window, TAIL_LENGTH, source, sift, seed, progress)
                for source in sources
            }

        self._tails_of = tails_of
        self._waiting, self._ready = deque(stretches), deque[Tails]()

    @property
    def bars_left(self) -> int:
        return sum(map(len, self._waiting))

    def get_ahead(self, until: Future[Any]) -> None:
        """Sift on this thread while something else is being waited for."""
        while self._waiting and not wait([until], 0.001).done:
            self._ready.append(self._tails_of(self._waiting.popleft()))

    def in_order(self, workers: Workers, workload: Workload) -> Iterator[Tails]:
        """Each stretch's tails. Any lead is kept, since sifting runs well beside training and two trainings do not."""

        def timed(stretch: range) -> Tails:
            with workload.doing("sifting", len(stretch)):
                return self._tails_of(stretch)

        spare = 0
        for new in workers.in_order(timed, self._waiting):
            self._ready.append(new)
            spare += len(new["series"])
            while self._ready and spare >= len(self._ready[0]["series"]):
                spare -= len(self._ready[0]["series"])
                yield self._ready.popleft()
        yield from self._ready
