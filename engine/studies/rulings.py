"""Verdicts on the models of a study. Baselines and hindsight get none."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from engine.arrays import Floats
from engine.catalogue import BASELINES
from engine.evidence.significance import Significance, pesaran_timmermann
from engine.evidence.verdicts import FEWEST_TESTED, Judgement, judge
from engine.progress import Progress
from engine.settings import CostSettings
from engine.studies import direction, forecasts
from engine.studies.direction import Cell, DirectionBoard
from engine.studies.forecasts import Scoreboard
from engine.studies.needs import bars_to_test
from engine.studies.trading import Backtest, backtest_classifier, backtest_model, lead_over_holding

Board = TypeVar("Board", Scoreboard, DirectionBoard)


@dataclass(frozen=True)
class Ruling:
    judgement: Judgement
    timing: Significance | None
    """Pesaran-Timmermann, on the direction of the calls."""
    lead: float | None
    """For a model with an edge: its return less buy-and-hold's, after costs."""
    bars_needed: int | None
    """For too little data: how many bars would give a verdict."""


@dataclass(frozen=True, eq=False)
class Judged(Generic[Board]):
    board: Board
    rulings: dict[str, Ruling]
    """By model, or for direction calls by `cell_key`."""


def cell_key(cell: Cell) -> str:
    return f"{cell.model}/{cell.inputs}"


def judge_forecasts(
    board: Scoreboard, costs: CostSettings, seed: int, progress: Progress
) -> Judged[Scoreboard]:
    """Errors count in log returns, and every model that was run is allowed for, shown or not."""
    run = board.forecasts
    if run.protocol == "hindsight":
        return Judged(board, {})
    outcomes = np.diff(run.log_prices[board.made.start :])
    losses = {name: np.square(returns[board.made] - outcomes) for name, returns in run.returns.items()}
    baselines = {name: losses.pop(name) for name in BASELINES}
    rulings = {
        name: _ruling(board, judgement, board.calls(name), forecasts.TEST_SHARE, costs)
        for name, judgement in judge(losses, baselines, seed, progress).items()
        if name in board.scores
    }
    return Judged(board, rulings)


def judge_directions(
    board: DirectionBoard, costs: CostSettings, seed: int, progress: Progress
) -> Judged[DirectionBoard]:
    if board.protocol == "hindsight":
        return Judged(board, {})
    calls = {cell_key(cell): cell.calls for cell in board.cells}
    losses = {key: 1 - board.hits(values) for key, values in calls.items()}
    baselines = {name: 1 - board.hits(plain.calls) for name, plain in board.baselines.items()}
    rulings = {
        key: _ruling(board, judgement, calls[key], direction.TEST_SHARE, costs)
        for key, judgement in judge(losses, baselines, seed, progress).items()
    }
    return Judged(board, rulings)


def _ruling(
    board: Board, judgement: Judgement, calls: Floats, test_share: float, costs: CostSettings
) -> Ruling:
    bars = board.bars
    moves = bars.close[board.tested] - bars.close[board.made]
    called = np.nan_to_num(calls[board.made]) * moves != 0
    needed = None
    if judgement.verdict == "too-little-data":
        needed = len(bars) + FEWEST_TESTED - judgement.tested
        # A span that is a share of the bars moves on as they grow, so most new bars add nothing to it.
        if len(bars) < bars_to_test(FEWEST_TESTED, test_share):
            needed = max(needed, bars_to_test(FEWEST_TESTED, test_share))
    return Ruling(
        judgement=judgement,
        timing=pesaran_timmermann(calls[board.made][called] > 0, moves[called] > 0) if called.any() else None,
        lead=lead_over_holding(bars, calls, costs) if judgement.verdict == "edge" else None,
        bars_needed=needed,
    )


def trade_on(
    judged: Judged[Scoreboard] | Judged[DirectionBoard], model: str, costs: CostSettings
) -> Backtest:
    board = judged.board
    if isinstance(board, Scoreboard):
        test, key = backtest_model(board, model, costs), model
    else:
        test, key = backtest_classifier(board, model, costs), cell_key(board.cell_to_trade(model))
    return replace(test, has_edge=key in judged.rulings and judged.rulings[key].judgement.verdict == "edge")
