import numpy as np
import pytest

from engine.direction.models import forest
from engine.progress import Progress


def test_the_plain_arrays_vote_as_scikit_learns_own_trees(monkeypatch):
    random, trees, grow = np.random.default_rng(0), [], forest.grow
    rows, fresh = random.normal(size=(2, 300, 5)).round(1).astype(np.float32)
    classes = (rows[:, 0] + random.normal(size=300) > 0).astype(int)
    monkeypatch.setattr(
        forest, "grow", lambda *given, **limits: trees.append(grow(*given, **limits)) or trees[-1]
    )
    grown = forest.fit(rows, classes, random, Progress())
    expected = np.mean([tree.nodes.predict(fresh) for tree in trees[: grown.chosen]], axis=0)
    assert grown.probabilities(fresh)[:, :2] == pytest.approx(expected)
    assert grown.errors(rows, classes) == pytest.approx(grown.train_errors)
