import numpy as np
import pytest
from scipy import stats

from engine.evidence.scores import score_all
from engine.evidence.wilcoxon import compare_pairs
from engine.progress import Progress


def test_worked_scores():
    last, actual = np.array([10.0, 12, 11, 11]), np.array([12.0, 11, 11, 14])
    scores, plain = score_all(
        {"model": np.array([11.0, 13, 12, 12]), "plain": last}, actual, last, 0, Progress()
    ).values()
    assert scores.rmse == pytest.approx(np.sqrt((1 + 4 + 1 + 4) / 4))
    assert scores.mae == 1.5
    assert scores.relative_rmse == pytest.approx(np.sqrt(10 / 14))
    assert scores.direction_accuracy == 0.5
    assert plain.direction_accuracy is None


def test_wilcoxon_counts_ties_and_equal_errors_as_scipy_does():
    a, b = np.random.default_rng(1).integers(0, 6, (2, 60)).astype(float)
    theirs = stats.wilcoxon(b, a, alternative="greater", method="asymptotic")
    assert compare_pairs({"a": a, "b": b})[0].z == pytest.approx(theirs.zstatistic)


def test_wilcoxon_favours_the_smaller_errors():
    random = np.random.default_rng(0)
    small, large = random.normal(0, 1, 80), random.normal(0, 2, 80)
    pair, twins, reverse = compare_pairs({"a": small, "b": large, "c": small})
    assert pair.z == pytest.approx(-reverse.z)
    assert pair.z > 2
    assert pair.p == pytest.approx(stats.wilcoxon(abs(small), abs(large), method="asymptotic").pvalue)
    assert (twins.z, twins.p) == (0, 1)
