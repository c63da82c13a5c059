"""Output of `backtest`."""

from cli.terminal import findings_json, iso, protocol_json, show, show_json
from engine.studies.trading import Backtest
from engine.summaries import prices, trading
from engine.summaries.tables import warning_for


def report(test: Backtest, as_json: bool) -> None:
    bars = test.bars
    if not as_json:
        show(
            f"{bars.rows.name}: {prices.finding(bars)}",
            warning_for(test.protocol),
            trading.transactions_table(test),
            trading.finding(test),
        )
        return
    trades = [
        {
            "made": iso(bars.times[trade.order.bar]),
            "date": iso(bars.fill_times[trade.order.bar]),
            "side": trade.side,
            "price": trade.price,
            "rule": trade.order.rule,
        }
        for trade in test.rules.trades
    ]
    show_json(
        protocol_json(test.protocol)
        | {
            "roi": test.rules.roi,
            "buy_and_hold_roi": test.buy_and_hold.roi,
            "trades": trades,
            "findings": findings_json(bars.findings),
        }
    )
