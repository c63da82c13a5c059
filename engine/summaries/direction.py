"""The direction board in words."""

import numpy as np

from engine.catalogue import CLASSIFIERS
from engine.studies.direction import CLASSES, TECHNICAL, Cell, DirectionBoard
from engine.summaries.tables import Column, Table, counted, warning_for, worded

DIRECTIONS = {"up": "Up", "down": "Down", "no-change": "No change"}
INPUTS = {"technical": "Technical", "fundamental": "Fundamental", "both": "Both"}
BASELINES = {"majority": "Majority", "persistence": "Persistence"}
MEANINGS = {
    "Tree": "A decision tree: a few yes-or-no questions, pruned to those that held up within its training rows.",
    "Forest": "A random forest: the mean vote of many trees, each grown on a random draw of the training rows.",
    "Bayes": "Naive Bayes: weighs each input as if the others told it nothing, so it tends to be too sure.",
    "Technical": "Ten indicators made from the prices. Walk-forward adds the last three returns.",
    "Fundamental": "The macro inputs alone, such as oil, gold or an exchange rate.",
    "Both": "The technical and the macro inputs together.",
    "Majority": "Baseline: always call the commonest move so far.",
    "Persistence": "Baseline: call the same move as the last one.",
}
NO_MACROS = "Add a macro input, such as oil, gold or an exchange rate, to run the fundamental and joint sets."
SAME_DAY = (
    "Each day is called from its own indicators. We come near the published figures only with such same-day "
    "labels, which does not prove that the authors used them."
)
_ABOUT_AS_SURE = 0.05
_FEWEST_ALIKE = 30


def name(cell: Cell) -> str:
    return f"{CLASSIFIERS[cell.model]} on {'all' if cell.inputs == 'both' else cell.inputs} inputs"


def input_label(key: str) -> str:
    return TECHNICAL[key].label if key in TECHNICAL else key


def warning(board: DirectionBoard) -> str:
    return f"{warning_for(board.protocol)} {SAME_DAY}" if board.protocol == "hindsight" else ""


def finding(board: DirectionBoard) -> str:
    """Only cells that called every tested bar can lead: a short run is the easiest to win by luck."""
    span = (
        f"{counted(board.count, board.bars.unit)} from {worded(board.bars.times[board.first_tested], 'date')}"
    )
    lead = f"With hindsight, over {span}" if board.protocol == "hindsight" else f"Over {span}"
    plain = max(board.baselines, key=lambda key: board.baselines[key].accuracy)
    bar = board.baselines[plain].accuracy
    habit = "always calling the commonest move" if plain == "majority" else "repeating the last move"
    whole = [cell for cell in board.cells if cell.count == board.count]
    if board.pending or not whole:
        return f"{lead}, the score to beat is {worded(bar, 'share')}, from {habit}."
    best = max(whole, key=lambda cell: cell.accuracy)
    if best.accuracy <= bar:
        which = "no classifier" if len(whole) == len(board.cells) else "no classifier that called them all"
        return f"{lead}, {which} beat {habit}, which was right {worded(bar, 'share')} of the time."
    return (
        f"{lead}, the best of {len(whole)} tries, {name(best)}, was right {worded(best.accuracy, 'share')} "
        f"of the time, against {worded(bar, 'share')} for {habit}."
    )


def accuracy_table(board: DirectionBoard) -> Table:
    columns = (
        Column("Model"),
        Column("Inputs"),
        Column("Accuracy", "share", "The share of tested bars called rightly."),
        *(Column(label, "share", MEANINGS[label]) for label in BASELINES.values()),
        Column("Tested", "count", "How many tested bars the model called."),
    )
    rows = [
        (*_labels(cell), cell.accuracy, *(cell.baselines[key] for key in BASELINES), cell.count)
        for cell in board.cells
    ]
    note = f"Each row's baselines are scored on the same {board.bars.unit}s as its model."
    return Table("Accuracy", columns, rows, note, MEANINGS)


def next_call_table(board: DirectionBoard) -> Table:
    columns = (Column("Model"), Column("Inputs"), Column("Call"))
    chances = (Column(DIRECTIONS[key], "share", "The model's own probability.") for key in CLASSES)
    rows = [
        (*_labels(cell), DIRECTIONS[cell.tomorrow.direction], *cell.tomorrow.probabilities.values())
        for cell in board.cells
        if cell.tomorrow
    ]
    note = "The probabilities are the models' own. Trust them no further than the accuracy above."
    title = f"Calls for {worded(board.bars.next_time(), 'date')}"
    return Table(title, (*columns, *chances), rows, note, MEANINGS)


def importance_table(board: DirectionBoard) -> Table:
    def leading(values: dict[str, float]) -> str:
        return ", ".join([input_label(key) for key, value in values.items() if value > 0][:3]) or "none"

    columns = (Column("Model"), Column("Inputs"), Column("In training"), Column("When shuffled in the test"))
    rows = [
        (*_labels(cell), leading(cell.importance), leading(cell.permutation_importance))
        for cell in board.cells
    ]
    note = "Some input always comes first, even in noise."
    return Table("Most important inputs", columns, rows, note, MEANINGS)


def track_record(board: DirectionBoard, cell: Cell) -> str:
    """What calls as sure as the next one were worth, since a model's own probability can flatter."""
    alike = np.abs(cell.confidence[board.made] - cell.confidence[-1]) <= _ABOUT_AS_SURE
    count, unit = int(alike.sum()), board.bars.unit
    if count < _FEWEST_ALIKE:
        return f"It was about this sure on {counted(count, f'tested {unit}')}: too few to say what that is worth."
    right = worded(board.hits(cell.calls)[alike].mean(), "share")
    return f"On the {counted(count, f'tested {unit}')} when it was about this sure, it was right {right} of the time."


def _labels(cell: Cell) -> tuple[str, str]:
    return CLASSIFIERS[cell.model], INPUTS[cell.inputs]
