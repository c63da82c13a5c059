"""What a watched series' own file says about its currency."""

import re
from pathlib import PurePath

from engine.market.series import Origin
from engine.portfolio.currencies import EURO, Pair, known_code, pair_named

_EXCHANGES = {
    "AUD": "AX",
    "BRL": "SA",
    "CAD": "TO",
    "CHF": "SW",
    "CNY": "SS SZ",
    "DKK": "CO",
    "EUR": "AS BR DE HE LS MC MI PA VI",
    "GBX": "L UK",
    "HKD": "HK",
    "IDR": "JK",
    "ILA": "TA",
    "INR": "BO NS",
    "JPY": "JP T",
    "KRW": "KQ KS",
    "MXN": "MX",
    "NOK": "OL",
    "NZD": "NZ",
    "PLN": "WA",
    "SEK": "ST",
    "SGD": "SI",
    "TRY": "IS",
    "TWD": "TW",
    "USD": "US",
    "ZAC": "JO",
}
_BY_SUFFIX = {suffix: code for code, suffixes in _EXCHANGES.items() for suffix in suffixes.split()}
# Of all the codes, many are also tickers or words: AMD, COP, ALL.
_CODES = "|".join([*_EXCHANGES, "GBP", "GBp", "ILS", "IRR", "RUB", "ZAR"])
# Without a mark between the two, INDUSTRY would be a coin in Turkish lira.
_COIN = re.compile(rf"[A-Z]{{2,5}}[-/_]({_CODES})T?\b|[A-Z]{{3,4}}(USD|EUR|GBP|JPY)T?\b")
_SIGNS = {"€": EURO, "£": "GBP", "₹": "INR", "US$": "USD", "R$": "BRL", "₺": "TRY", "₩": "KRW", "₽": "RUB"}


def rate_pair(name: str, origin: Origin) -> Pair | None:
    """The pair that the series is a rate of. A column called USD is one only in the European Central Bank's file."""
    title = origin.columns.get("close", "")
    if (
        re.search("eurofxref|ecb", origin.file, re.IGNORECASE)
        and title != EURO
        and known_code(title) == title
    ):
        return Pair(EURO, title)
    # A security's full name, such as "Treasury Bond USD EUR Hedged", names no rate.
    pair = pair_named(origin.symbol) or (None if "security" in origin.columns else pair_named(name))
    return pair if pair and pair.base != pair.quote else None


def written_currency(origin: Origin) -> str:
    """From a column's title such as "Close (GBp)", or else from what the file says beside its prices."""
    title = origin.columns.get("close", "")
    found = re.findall(rf"(?<![A-Za-z])(?:{_CODES})(?![A-Za-z])", title) if title != origin.symbol else []
    found += [code for sign, code in _SIGNS.items() if sign in title]
    return _only(found or [_SIGNS.get(origin.currency, origin.currency)] * bool(origin.currency))


def stated_currency(name: str, origin: Origin) -> str:
    """The same, or from a pair such as EURUSD or BTC-USD. Empty if nothing says."""
    if pair := rate_pair(name, origin):
        return pair.quote
    coins = (_COIN.match(each) for each in _names(name, origin))
    return written_currency(origin) or _only([coin[1] or coin[2] for coin in coins if coin])


def exchange_currency(symbol: str) -> str:
    """That of most prices on the exchange in a symbol such as SAP.DE. Some are in another."""
    found = re.match(r"[\w&-]+\.([A-Z]{1,2})(?![A-Z.])", symbol.upper())
    return _BY_SUFFIX.get(found[1], "") if found else ""


def usual_currency(name: str, origin: Origin) -> str:
    """The same for a series, by its symbol or else its name."""
    return next(filter(None, map(exchange_currency, _names(name, origin))), "")


def signed_currencies(origin: Origin) -> list[str]:
    """Those that the sign on a series' prices may stand for."""
    if not origin.currency:
        return []
    from engine.portfolio.positions.vocabulary import currencies_signed  # The window starts without Babel.

    return currencies_signed(origin.currency)


def _only(found: list[str]) -> str:
    codes = {known_code(code) or "" for code in found}
    return codes.pop() if len(codes) == 1 else ""


def _names(name: str, origin: Origin) -> tuple[str, ...]:
    return (origin.symbol, name) if origin.symbol else (PurePath(origin.file).stem, name)
