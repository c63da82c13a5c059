"""Several series' outlooks side by side."""

from collections.abc import Sequence
from datetime import date

from engine.evidence.verdicts import LEVEL
from engine.studies.glance import Glance
from engine.summaries import verdicts
from engine.summaries.tables import Column, Table


def chance_edges(glances: Sequence[Glance | None]) -> tuple[int, int, float]:
    """How many series have an edge, how many have a verdict, and how many edges luck could give those."""
    given = [glance.verdict for glance in glances if glance and glance.verdict in ("edge", "no-edge")]
    return given.count("edge"), len(given), LEVEL * len(given)


def finding(glances: Sequence[Glance | None]) -> str:
    edges, judged, by_chance = chance_edges(glances)
    if not judged:
        return ""
    return f"{edges} of {judged} judged show an edge. Luck alone gives up to 1 in 20, or {by_chance:.2g} in this list."


def standing(glance: Glance | None) -> str:
    if glance is None:
        return "Not studied yet"
    return verdicts.LABELS[glance.verdict] if glance.verdict else "Problem"


def is_stale(glance: Glance, today: date) -> bool:
    return bool(glance.due and glance.due[:10] < today.isoformat())


def table(rows: Sequence[tuple[str, Glance | None]], today: date) -> Table:
    columns = (
        Column("Series"),
        Column("For", "date", "The close that the outlook is about."),
        Column("Last close", "price"),
        Column("Forecast", "return"),
        Column("80% low", "price"),
        Column("80% high", "price"),
        Column("Chance of a rise", "share"),
        verdicts.COLUMN,
        Column("Note"),
    )

    def cells(name: str, known: Glance | None) -> tuple[object, ...]:
        glance = known or Glance()
        note = glance.error or ("Out of date" if is_stale(glance, today) else "")
        low, high = glance.range80 or (None, None)
        return name, glance.due, glance.close, glance.move, low, high, glance.p_up, standing(known), note

    return Table(
        "Watchlist",
        columns,
        [cells(*row) for row in rows],
        finding([glance for _, glance in rows]),
        verdicts.MEANINGS,
    )
