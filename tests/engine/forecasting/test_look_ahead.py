"""What is said at a bar depends on the bars up to it and on nothing else. Covers every model in the table."""

import numpy as np
import pytest

from engine.catalogue import MODELS
from tests.series import forecasts_of, fridays, random_walk, weekly_bars

EVERY_MODEL = tuple(MODELS)
CLOSE = random_walk(230, seed=3)


def with_other_future(cut):
    return np.append(CLOSE[:cut], CLOSE[cut - 1] * random_walk(len(CLOSE) - cut, 9, -0.01, 0.05) / 100)


@pytest.fixture(scope="module")
def whole():
    return forecasts_of(weekly_bars(CLOSE), models=EVERY_MODEL)


def assert_same(one, other, stop, factor=1):
    assert tuple(one.returns) == tuple(other.returns) == EVERY_MODEL
    for name in EVERY_MODEL:
        said = one.values(name)[one.first : stop]
        assert np.isfinite(said).all()
        assert other.values(name)[one.first : stop] == pytest.approx(said * factor, rel=1e-11), name


@pytest.mark.parametrize("cut", [169, 182, 205])
def test_cutting_the_file_changes_no_earlier_forecast(whole, cut):
    assert_same(whole, forecasts_of(weekly_bars(CLOSE[:cut]), models=EVERY_MODEL), cut)


@pytest.mark.parametrize("cut", [156, 182, 205])
def test_replacing_the_future_changes_no_earlier_forecast(whole, cut):
    assert_same(whole, forecasts_of(weekly_bars(with_other_future(cut)), models=EVERY_MODEL), cut)


def test_the_same_check_catches_hindsight():
    one, other = (
        forecasts_of(weekly_bars(close), models=("eemd-ann",), protocol="hindsight").values("eemd-ann")[
            165:205
        ]
        for close in (CLOSE, with_other_future(205))
    )
    assert np.abs(other / one - 1).max() > 1e-3


def test_rescaling_history_rescales_the_forecasts(whole):
    assert_same(whole, forecasts_of(weekly_bars(CLOSE * 0.973), models=EVERY_MODEL), len(CLOSE), 0.973)


@pytest.mark.parametrize("threads", [1, 8])
def test_threads_and_the_test_span_change_no_forecast(whole, threads):
    other = forecasts_of(
        weekly_bars(CLOSE), models=EVERY_MODEL, threads=threads, test_from=str(fridays(200)[-1])
    )
    for name in EVERY_MODEL:
        assert np.array_equal(whole.returns[name], other.returns[name], equal_nan=True)


def test_a_model_forecasts_the_same_in_any_company(whole):
    alone = forecasts_of(weekly_bars(CLOSE), models=("eemd-ann",))
    assert np.array_equal(alone.returns["eemd-ann"], whole.returns["eemd-ann"], equal_nan=True)
