"""How the positions of a table would be held, for the user to check before anything is saved."""

from dataclasses import dataclass, field
from typing import Literal

from engine.market.series import Finding
from engine.portfolio.holdings import Position
from engine.portfolio.matching import Match
from engine.portfolio.owned import Holding
from engine.portfolio.price_currency import PriceCurrency, price_doubt
from engine.watchlist.quotes import WorkspaceQuotes
from engine.watchlist.revaluing import unless_lacking


@dataclass(frozen=True)
class Proposal:
    """A position of a table as a holding, with how its series was found."""

    holding: Holding
    how: Literal["name", "chosen", "cash", "ambiguous", "missing"]
    candidates: tuple[str, ...] = ()
    """The names of the rivals or near misses."""
    priced_in: PriceCurrency = field(default_factory=PriceCurrency)
    """Its series' currency, if it has a series."""
    price_doubt: Finding | None = None
    """Why the table's price does not fit the series, if it does not."""


def proposal(position: Position, match: Match, home: str, quotes: WorkspaceQuotes) -> Proposal:
    holding = _holding(position, match.series, home)
    if not match.series:
        return Proposal(holding, match.how, match.candidates)
    priced_in, doubt = quotes.currency(match.series, home, holding.claim), None
    if holding.stated_price and not priced_in.rivals:
        with unless_lacking():
            rows = quotes.bars(match.series).rows
            doubt = price_doubt(holding.stated_price, position.currency or home, priced_in.code or home, rows)
    doubt = doubt if doubt and doubt.kind != "hundredths" else None
    return Proposal(holding, match.how, match.candidates, priced_in, doubt)


def _holding(position: Position, id: int | None, home: str) -> Holding:
    currency, value_currency = position.currency, position.value_currency or position.currency or home
    if position.cash and value_currency == (currency or home):
        return Holding(position.title, position.units + position.value, None, True, currency or home)
    names = tuple(name for name in position.names if name != position.title)
    amount, price = (position.value, value_currency if position.value else ""), position.stated_price or 0.0
    return Holding(position.title, position.units, id, position.cash, currency, *amount, names, price)
