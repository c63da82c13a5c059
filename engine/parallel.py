"""Spreading work over threads without letting their number change a result."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from engine.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None, progress: Progress
) -> Iterator[Result]:
    """Yield `work(item)` in the items' order, holding only a few results at once. None means all cores."""
    workers = threads or os.cpu_count() or 1
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="siftcast")
    try:
        for item in items:
            progress.check()
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            progress.check()
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
