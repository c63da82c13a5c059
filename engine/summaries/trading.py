"""A backtest in words."""

from engine.studies.trading import Backtest
from engine.summaries.tables import Column, Table, counted, worded
from engine.trading.rules import RULES


def finding(test: Backtest) -> str:
    lead = "With hindsight, trading" if test.protocol == "hindsight" else "Trading"
    rules, held = test.rules.roi, test.buy_and_hold.roi
    relation = "ahead of" if rules > held else "behind" if rules < held else "level with"
    return (
        f"{lead} on {test.source} returned {worded(rules, 'return')} after costs in "
        f"{counted(len(test.rules.trades), 'trade')}, {relation} buy-and-hold at {worded(held, 'return')}."
    )


def transactions_table(test: Backtest) -> Table:
    bars, trades = test.bars, test.rules.trades
    rows = [
        (
            bars.times[trade.order.bar],
            bars.fill_times[trade.order.bar],
            trade.side.capitalize(),
            trade.price,
            trade.worth_after / trades[number - 1].worth_before - 1 if trade.side == "sell" else None,
            f"{trade.order.rule}: {RULES[trade.order.rule or 0]}",
        )
        for number, trade in enumerate(trades)
    ]
    columns = (
        Column("Signal", "date", "The close at which the rule fired."),
        Column("Filled", "date", "Orders fill at the next open, never at the close that caused them."),
        Column("Side"),
        Column("Price", "price", "The fill, after slippage."),
        Column("Result", "return", "What the round trip returned, after costs."),
        Column("Rule", meaning="Which of the three trading rules applied."),
    )
    return Table("Transactions", columns, rows, "" if rows else "The rules never called for a trade.")
