"""The scoreboard in words."""

from engine.catalogue import BASELINES, MODELS
from engine.studies.forecasts import Scoreboard
from engine.summaries.tables import Column, Table, counted, worded

SCORES = {
    "rmse": Column("RMSE", "price", "Root mean squared error: the typical miss, in price units."),
    "mae": Column("MAE", "price", "Mean absolute error, in price units."),
    "relative_rmse": Column(
        "vs no change", "ratio", "RMSE divided by that of repeating the last close. Under 1 is better."
    ),
    "direction_accuracy": Column(
        "Direction", "share", "How often the forecast and the outcome lay on the same side of the last close."
    ),
}
_ROW_LABELS = {name: model.label + " (baseline)" * model.baseline for name, model in MODELS.items()}
_MEANINGS = {_ROW_LABELS[name]: model.meaning for name, model in MODELS.items()}


def finding(board: Scoreboard) -> str:
    bars = board.forecasts.bars
    span = f"Over {counted(board.count, bars.unit)} from {worded(bars.times[board.first_tested], 'date')}"
    no_change = board.scores["no-change"].rmse
    rivals = [name for name in board.scores if name not in BASELINES]
    if not rivals or not no_change:
        return f"{span}, repeating the last close missed by {worded(no_change, 'price')} (RMSE)."
    best = min(rivals, key=lambda name: board.scores[name].rmse)
    gain = 1 - board.scores[best].rmse / no_change
    lead = "With hindsight, o" + span[1:] if board.forecasts.protocol == "hindsight" else span
    if gain <= 0:
        return f"{lead}, no model beat simply repeating the last close."
    return f"{lead}, the best model, {MODELS[best].label}, missed by {worded(gain, 'share')} less than no change."


def score_table(board: Scoreboard) -> Table:
    rows = [
        (_ROW_LABELS[name], *(getattr(scores, key) for key in SCORES))
        for name, scores in board.scores.items()
    ]
    close = board.forecasts.bars.close
    rose = float((close[board.tested] > close[board.made]).mean())
    note = f"The price rose in {worded(rose, 'share')} of the tested {board.forecasts.bars.unit}s."
    return Table("Scoreboard", (Column("Model"), *SCORES.values()), rows, note, _MEANINGS)


def wilcoxon_table(board: Scoreboard) -> Table:
    def cell(z: float, p: float) -> str:
        return f"{worded(z, 'number')} {'=' if p >= board.significance else '+' if z > 0 else '−'}"

    cells = {(pair.a, pair.b): cell(pair.z, pair.p) for pair in board.comparisons}
    cells |= {(pair.b, pair.a): cell(-pair.z, pair.p) for pair in board.comparisons}
    meaning = "The Wilcoxon signed-rank z for the row's absolute errors against this model's."
    return Table(
        "Wilcoxon test",
        (Column("Model"), *(Column(MODELS[name].label, "number", meaning) for name in board.scores)),
        [(MODELS[a].label, *(cells.get((a, b)) for b in board.scores)) for a in board.scores],
        f"+ the row's errors are smaller than the column's, − larger, = no clear difference at the "
        f"{board.significance * 100:g}% level. Each pair is tested alone, so a few differ by chance.",
    )
