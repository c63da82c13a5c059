"""Output of `forecast`."""

from dataclasses import asdict
from typing import Any

from cli.terminal import (
    findings_json,
    iso,
    protocol_json,
    records,
    show,
    show_json,
    shown_progress,
)
from engine.market.bars import Bars
from engine.settings import ForecastSettings, RunSettings, ScoreSettings, SiftSettings
from engine.studies.forecasts import Scoreboard, make_forecasts, score_forecasts
from engine.summaries import forecasts, prices
from engine.summaries.tables import warning_for


def scoreboard(
    bars: Bars, settings: ForecastSettings, scoring: ScoreSettings, sift: SiftSettings, run: RunSettings
) -> Scoreboard:
    with shown_progress() as progress:
        return score_forecasts(make_forecasts(bars, settings, scoring, sift, run, progress), scoring)


def report(board: Scoreboard, as_json: bool) -> None:
    bars, protocol = board.forecasts.bars, board.forecasts.protocol
    if not as_json:
        show(
            f"{bars.rows.name}: {prices.finding(bars)}",
            warning_for(protocol),
            forecasts.finding(board),
            forecasts.score_table(board),
            forecasts.wilcoxon_table(board),
        )
        return
    show_json(
        protocol_json(protocol)
        | {
            "bars": bars.size,
            "test_from": iso(bars.times[board.first_tested]),
            "tested": board.count,
            "models": {name: _model_json(board, name) for name in board.scores},
            "wilcoxon": [asdict(pair) for pair in board.comparisons],
            "findings": findings_json(bars.findings),
        }
    )


def _model_json(board: Scoreboard, name: str) -> dict[str, Any]:
    bars = board.forecasts.bars
    return asdict(board.scores[name]) | {
        "verdict": None,
        "forecasts": records(
            made=iso(bars.times[board.made]),
            date=iso(bars.times[board.tested]),
            value=board.forecasts.values(name)[board.made].tolist(),
            actual=bars.close[board.tested].tolist(),
        ),
    }
