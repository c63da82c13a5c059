"""What a holding's prices are in. The window and the command both go by this rule, and ask where it cannot tell."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.market.notes import day_of
from engine.market.series import Finding, Origin, PriceSeries
from engine.portfolio.currencies import CENTS, EURO, whole_currency
from engine.portfolio.quoting import exchange_currency, signed_currencies, stated_currency, usual_currency

HUNDREDFOLD = "hundredfold"
"""The kind of finding that no drift or usual split explains, so that the holding is not valued unasked."""
# The table and the prices may be months apart. Pence are a hundred times pounds, so more drift cannot hide them.
_USUAL_DRIFT, _LARGEST_DRIFT = 1.9, 3
_COINS = {"GBX": "pence", "GBP": "pounds", "ZAC": "cents", "ZAR": "rand", "ILA": "agorot", "ILS": "shekels"}
_HUNDREDTHS_DOUBT = {
    "GBP": "London quotes shares in pence, even where a file says GBP, but many funds in pounds or dollars.",
    "ZAR": "Johannesburg's prices come in either, and ZAR is written for both.",
    "ILS": "Tel Aviv's prices come in either, and ILS is written for both.",
}


@dataclass(frozen=True)
class Claim:
    """What a table of holdings says of one of them. Any of it may be missing."""

    name: str = ""
    currency: str = ""
    price: float = 0.0


@dataclass(frozen=True)
class PriceCurrency:
    """A `code`, or else the `rivals` that the user must choose from. It has neither where nothing says."""

    code: str = ""
    rivals: tuple[str, ...] = ()
    """The likeliest first."""
    doubt: str = ""
    """Why there are rivals."""
    by_exchange: bool = False
    """Only a symbol such as SAP.DE gives the code."""

    @property
    def likeliest(self) -> str:
        """The code, or else the first of the rivals. Empty where nothing says."""
        return self.rivals[0] if self.rivals else self.code


def price_currency(
    name: str, origin: Origin, claim: Claim, home: str, close: Callable[[], float]
) -> PriceCurrency:
    """By the word of the series' file, then of the table, then of its exchange. `close` is seldom needed."""
    in_file = stated_currency(name, origin)
    # Portfolio Performance's own worth rests on the currency that it gives a security.
    if in_file and (in_file not in CENTS or "security" in origin.columns):
        return PriceCurrency(in_file)
    exchange = usual_currency(name, origin) or exchange_currency(claim.name)
    if not in_file and (signed := signed_currencies(origin)):
        return _by_sign(origin.currency, signed, (claim.currency, exchange), home)
    in_table, on_exchange = whole_currency(claim.currency)[0], whole_currency(exchange)[0]
    if not in_file and in_table and on_exchange and in_table != on_exchange:
        # London lists funds in dollars too. Elsewhere the table is about another listing, or in the account's currency.
        if (
            exchange == "GBX" == exchange_currency(claim.name)
            and claim.price
            and _within(close() / claim.price, _USUAL_DRIFT)
        ):
            return PriceCurrency(claim.currency)
        doubt = f"The table says {claim.currency}, but that exchange quotes mostly in {exchange}."
        return PriceCurrency("", (exchange, claim.currency), doubt)
    whole = in_file or in_table or on_exchange or home
    if whole in CENTS and (found := _whole_or_hundredths(whole, in_file, exchange, claim, close)):
        return found
    code = in_file or claim.currency
    return PriceCurrency(code or exchange, by_exchange=bool(exchange and not code))


def _by_sign(sign: str, signed: list[str], named: tuple[str, ...], home: str) -> PriceCurrency:
    """A bare $ is USD, unless the table or the exchange names another dollar, or the user's own could be meant."""
    likely = [code for code in named if code in signed][:1]
    likely = likely or [code for code in dict.fromkeys((home, "USD")) if code in signed] or signed
    if len(likely) == 1:
        return PriceCurrency(likely[0])
    return PriceCurrency("", tuple(likely), f"The prices have the sign {sign}, which currencies share.")


def _whole_or_hundredths(
    whole: str, in_file: str, exchange: str, claim: Claim, close: Callable[[], float]
) -> PriceCurrency | None:
    """Files and brokers say pounds of prices in pence. None where nothing speaks of pence."""
    cents, (in_table, size) = CENTS[whole], whole_currency(claim.currency or whole)
    if claim.price and in_table == whole:
        ratio = close() / (claim.price * size)
        if _within(ratio / 100, _LARGEST_DRIFT):
            return PriceCurrency(cents)
        if claim.currency and _within(ratio, _LARGEST_DRIFT):
            return PriceCurrency(whole)
    if claim.currency == cents and not in_file:
        return PriceCurrency(cents)
    if cents not in (exchange, claim.currency):
        return None
    others = ("USD", EURO) if whole == "GBP" and not (in_file or claim.currency) else ()
    return PriceCurrency("", (cents, whole, *others), _HUNDREDTHS_DOUBT[whole])


def either(rivals: tuple[str, ...]) -> str:
    """The two likeliest, such as "pence (GBX) or pounds (GBP)"."""
    is_same_money = len({whole_currency(code)[0] for code in rivals[:2]}) == 1
    return " or ".join(f"{_COINS[code]} ({code})" if is_same_money else code for code in rivals[:2])


def lack_of_currency(rivals: tuple[str, ...]) -> str:
    """The end of a sentence that starts with "Its prices"."""
    return f"could be in {either(rivals)}" if rivals else "name no currency"


def price_doubt(stated_price: float, in_table: str, currency: str, series: PriceSeries) -> Finding | None:
    """What is odd about a table's price in one currency, beside a series that is taken to be in another."""
    close, day = series.quoted_close[-1], day_of(series.times[-1])
    both = f"The table values a unit at {stated_price:.6g}, and {series.name} closed at {close:.6g} on {day}"
    (stated, stated_size), (taken, size) = whole_currency(in_table), whole_currency(currency)
    if not stated_price or stated != taken:
        return None
    if _within(close / stated_price, _USUAL_DRIFT) and stated_size == 1:
        return None
    times = abs(close * size / (stated_price * stated_size))
    if times and _within(max(times, 1 / times) / 100, _USUAL_DRIFT):
        advice = "Check the series and its currency. A bond's units are its face value divided by 100"
        return Finding(HUNDREDFOLD, None, f"{both}, so its worth would be out about 100 times. {advice}.")
    if not _within(times, _USUAL_DRIFT):
        advice = "Check that it is the right series, in the same currency, and that no split lies between"
        return Finding("other-price", None, f"{both}. {advice}.")
    if in_table != currency:
        return Finding("hundredths", None, f"{both}, so the prices are taken as {currency}, not {in_table}.")
    return None


def _within(ratio: float, drift: float) -> bool:
    return bool(1 / drift < ratio < drift)
