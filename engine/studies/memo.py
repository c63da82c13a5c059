"""Remembers slow results, so that changing the fee retrains nothing."""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from engine.market.bars import Bars

Result = TypeVar("Result")


def fingerprint(*parts: object) -> str:
    """A short hash of bars, arrays and anything whose `repr` says all about it."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Bars):
            rows = part.rows
            part = fingerprint(
                rows.times, rows.open, rows.high, rows.low, rows.close, part.last_rows, part.running
            )
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:16]


class Memo:
    """The latest result in each slot, with the key of what it was computed from."""

    def __init__(self) -> None:
        self._slots: dict[str, tuple[str, Any]] = {}

    def has(self, slot: str, key: str) -> bool:
        return slot in self._slots and self._slots[slot][0] == key

    def get(self, slot: str, key: str, compute: Callable[[], Result]) -> Result:
        if not self.has(slot, key):
            self._slots[slot] = (key, compute())
        return self._slots[slot][1]
