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
    coins = (re.match(rf"[A-Z]{{2,5}}[-/_]?({_CODES})T?\b", each) for each in _names(name, origin))
    return written_currency(origin) or _only([coin[1] for coin in coins if coin])


def usual_currency(name: str, origin: Origin) -> str:
    """That of most prices on the exchange in a symbol such as SAP.DE. Some are in another."""
    suffixes = (re.match(r"[\w&-]+\.([A-Z]{1,2})(?![A-Z.])", each.upper()) for each in _names(name, origin))
    codes = (_BY_SUFFIX[found[1]] for found in suffixes if found and found[1] in _BY_SUFFIX)
    return next(codes, "")


def signed_currency(origin: Origin, home: str) -> str:
    """USD for prices with a bare $, unless the user's own dollar could be meant."""
    from engine.portfolio.positions.vocabulary import currencies_signed  # The window starts without Babel.

    return "USD" if origin.currency == "$" and (home == "USD" or home not in currencies_signed("$")) else ""


def _only(found: list[str]) -> str:
    codes = {known_code(code) or "" for code in found}
    return codes.pop() if len(codes) == 1 else ""


def _names(name: str, origin: Origin) -> tuple[str, ...]:
    return (origin.symbol, name) if origin.symbol else (PurePath(origin.file).stem, name)
