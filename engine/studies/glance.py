"""One series' outlook in brief, for a row of the watchlist."""

from dataclasses import dataclass

from engine.evidence.verdicts import Verdict
from engine.studies.memo import METHODS_VERSION
from engine.studies.outlook import LEVELS, Outlook, TooShort


@dataclass(frozen=True)
class Glance:
    methods_version: int = METHODS_VERSION
    due: str | None = None
    close: float | None = None
    move: float | None = None
    range80: tuple[float, float] | None = None
    p_up: float | None = None
    verdict: Verdict | None = None
    error: str | None = None


def glance_at(result: object) -> Glance:
    """`result` is an outlook, or the error that stands in its place."""
    if not isinstance(result, Outlook | TooShort):
        return Glance(error=str(result))
    due, close = str(result.bars.next_time()), float(result.bars.close[-1])
    if isinstance(result, TooShort):
        return Glance(due=due, close=close, verdict="too-little-data")
    low, high = result.ranges[-1, LEVELS.index(80)].tolist()
    return Glance(
        due=due,
        close=close,
        move=result.expected_move,
        range80=(low, high) if result.has_ranges else None,
        p_up=float(result.chances[-1]) if result.has_ranges else None,
        verdict=result.verdict,
    )
