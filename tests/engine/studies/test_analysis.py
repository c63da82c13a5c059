"""The window's run: what it reuses, and that reuse changes no result."""

from dataclasses import replace

import numpy as np
import pytest

from engine.decomposition import edges
from engine.direction.fitting import Fitter
from engine.errors import InputError
from engine.progress import Progress
from engine.settings import CostSettings, Settings
from engine.studies.analysis import AUTOMATIC, Request, collect, with_test_spans_pinned
from engine.studies.memo import Memo
from engine.studies.outlook import TooShort
from engine.studies.presets import PRESETS
from tests.series import QUICK_SIFT, business_days, random_walk, series_of

SERIES = series_of(business_days(1105), random_walk(1105, volatility=0.01))
QUICK = Settings(sift=QUICK_SIFT)


def run(request, memo=None):
    return collect(request, memo or Memo(), Progress(), AUTOMATIC)


@pytest.fixture
def work(monkeypatch):
    """Counts the windows sifted and the classifiers fitted."""
    done, sift, fit = {"windows": 0, "fits": 0}, edges.right_edges, Fitter.run

    def sifting(prices, first, *rest):
        done["windows"] += len(prices) - first
        return sift(prices, first, *rest)

    def fitting(self, job):
        done["fits"] += 1
        return fit(self, job)

    monkeypatch.setattr(edges, "right_edges", sifting)
    monkeypatch.setattr(Fitter, "run", fitting)
    return done


def test_the_fee_and_the_shown_models_retrain_nothing(work):
    memo = Memo()
    before = run(Request(SERIES, settings=QUICK), memo)
    work.update(windows=0, fits=0)
    other = QUICK.changed(
        costs=CostSettings(fee_bps=50), forecast=QUICK.forecast.changed(models=("eemd-ann",))
    )
    after = run(Request(SERIES, settings=other), memo)
    assert work == {"windows": 0, "fits": 0}
    assert after["trading"].rules.roi < before["trading"].rules.roi
    assert (
        after["forecasts"].rulings["eemd-ann"].judgement == before["forecasts"].rulings["eemd-ann"].judgement
    )


@pytest.mark.parametrize("change", ["nothing", "a dividend", "a revised close"])
def test_a_new_week_costs_only_itself_and_equals_a_fresh_run(work, change):
    old = Request(SERIES.take(slice(1100)), settings=QUICK)
    close = SERIES.close * (0.98 if change == "a dividend" else 1)
    if change == "a revised close":
        close[1099] *= 1.01
    new = Request(replace(SERIES, close=close), settings=with_test_spans_pinned(old))
    memo = Memo()
    first = run(old, memo)
    work.update(windows=0, fits=0)
    added = run(new, memo)
    assert work == {"windows": 4 if change == "a revised close" else 2, "fits": 3}
    fresh = run(new)
    for study in ("forecasts", "direction"):
        assert added[study].board.first_tested == first[study].board.first_tested
    for name, returns in fresh["forecasts"].board.forecasts.returns.items():
        assert added["forecasts"].board.forecasts.returns[name] == pytest.approx(
            returns, abs=1e-11, nan_ok=True
        )
    for ours, theirs in zip(added["direction"].board.cells, fresh["direction"].board.cells, strict=True):
        assert np.array_equal(ours.calls, theirs.calls, equal_nan=True)
        assert ours.permutation_importance == theirs.permutation_importance


def test_one_year_runs_on_daily_bars_and_says_so():
    results = run(Request(SERIES.take(slice(250)), settings=QUICK))
    assert results["prices"].size == "daily"
    assert "weekly forecasts need 166 weeks" in results["prices"].findings[0].message
    assert results["trading"].rules.trades


def test_a_few_weeks_still_show_prices_and_components():
    results = run(Request(SERIES.take(slice(40)), settings=QUICK))
    assert len(results["components"].parts) > 1
    assert isinstance(results["outlook"], TooShort)
    assert all(isinstance(results[study], InputError) for study in ("forecasts", "direction", "trading"))


def test_the_outlook_ignores_hindsight():
    honest = run(Request(SERIES, settings=QUICK))
    preset = next(iter(PRESETS.values())).settings_for(SERIES).changed(sift=QUICK_SIFT)
    paper = run(Request(SERIES, settings=preset))
    assert paper["trading"].protocol == "hindsight"
    assert paper["forecasts"].rulings == paper["direction"].rulings == {}
    assert np.array_equal(paper["outlook"].ranges, honest["outlook"].ranges, equal_nan=True)
