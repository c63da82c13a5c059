"""A random forest, grown tree by tree so that it can be cancelled and scored at every size."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Integers
from engine.direction.classes import CLASSES, one_hot
from engine.direction.inputs import Rows
from engine.direction.models.tree import Grown, grow
from engine.progress import Progress

MOST_TREES = 200
_SIZES = np.arange(25, MOST_TREES + 1, 25)
_SMALLEST_LEAF = 5
# The forest keeps the fewest trees whose out-of-bag squared error is this close to the best.
_CLOSE_ENOUGH = 1.005


@dataclass(frozen=True, eq=False)
class Forest:
    trees: tuple[Grown, ...]
    chosen: int
    """Only this many vote. The rest show what more trees would have done."""
    out_of_bag_errors: Floats
    progress: Progress

    def probabilities(self, rows: Rows) -> Floats:
        votes = np.zeros((len(rows), len(CLASSES)))
        for tree in self.trees[: self.chosen]:
            votes += self._vote(tree, rows)
        return votes / self.chosen

    def errors(self, rows: Rows, classes: Integers) -> Floats:
        """The share of these rows called wrongly by the first 1, 2, 3... trees."""
        votes, errors = np.zeros((len(rows), len(CLASSES))), []
        for tree in self.trees:
            votes += self._vote(tree, rows)
            errors.append(np.mean(votes.argmax(axis=1) != classes))
        return np.array(errors)

    @property
    def importance(self) -> Floats:
        voters = self.trees[: self.chosen]
        return np.mean([tree.importance(tree.nodes.children_left >= 0) for tree in voters], axis=0)

    def _vote(self, tree: Grown, rows: Rows) -> Floats:
        self.progress.check()
        return tree.shares.take(tree.leaves(rows), axis=0)


def fit(rows: Rows, classes: Integers, random: np.random.Generator, progress: Progress) -> Forest:
    count, truth = len(rows), one_hot(classes)
    votes, voters = np.zeros(truth.shape), np.zeros(count)
    trees, errors, squared_errors = [], [], []
    for size in range(1, MOST_TREES + 1):
        progress.check()
        drawn = np.bincount(random.integers(count, size=count), minlength=count).astype(float)
        seed = int(random.integers(2**31))
        tree = grow(rows, classes, seed, drawn, max_features="sqrt", min_samples_leaf=_SMALLEST_LEAF)
        trees.append(tree)
        left_out = np.flatnonzero(drawn == 0)
        votes[left_out] += tree.shares[tree.leaves(rows[left_out])]
        voters[left_out] += 1
        judged = voters > 0
        errors.append(np.mean((votes.argmax(axis=1) != classes)[judged]))
        if size in _SIZES:
            squared_errors.append(np.square(votes[judged] / voters[judged, None] - truth[judged]).mean())
    good_enough = np.array(squared_errors) <= _CLOSE_ENOUGH * min(squared_errors)
    return Forest(tuple(trees), int(_SIZES[good_enough.argmax()]), np.array(errors), progress)
