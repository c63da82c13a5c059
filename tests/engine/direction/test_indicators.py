import numpy as np
import pytest
import talib

from engine.direction.indicators import indicators
from tests.series import random_walk

CLOSE = random_walk(600)
HIGH, LOW = CLOSE * np.exp(np.abs(np.random.default_rng(1).normal(0, 0.01, (2, 600))) * [[1], [-1]])
OURS = dict(indicators(HIGH, LOW, CLOSE))
STOCHASTIC = talib.STOCHF(HIGH, LOW, CLOSE, 10, 10)


@pytest.mark.parametrize(
    ("key", "theirs", "settled"),
    [
        ("sma", talib.SMA(CLOSE, 10), 9),
        ("wma", talib.WMA(CLOSE, 10), 9),
        ("momentum", talib.MOM(CLOSE, 10), 10),
        ("stochastic_k", STOCHASTIC[0], 18),
        ("stochastic_d", STOCHASTIC[1], 18),
        ("williams_r", -talib.WILLR(HIGH, LOW, CLOSE, 10), 9),
        ("cci", talib.CCI(HIGH, LOW, CLOSE, 10), 9),
        # TA-Lib starts its exponential means from a simple mean, and the difference dies away.
        ("macd", talib.MACD(CLOSE, 12, 26, 10)[1], 350),
    ],
)
def test_agrees_with_ta_lib(key, theirs, settled):
    np.testing.assert_allclose(OURS[key][settled:], theirs[settled:], rtol=0, atol=1e-8, equal_nan=False)


def test_worked_values():
    close = 100 + np.cumsum([0, 2, -1, 2, -1, 2, -1, 2, -1, 2, -1.0])
    found = dict(indicators(close + 3, close - 1, close))
    assert found["rsi"][-1] == pytest.approx(100 - 100 / (1 + 1.0 / 0.5))
    assert found["ad"][-1] == pytest.approx((108 - 106) / (108 - 104))
    assert found["macd"][1] == pytest.approx(2 / 11 * (2 * 2 / 13 - 2 * 2 / 27))


def test_rsi_without_losses_is_100():
    close = np.arange(1.0, 20)
    assert dict(indicators(close, close, close))["rsi"][-1] == 100


def test_flat_bars_give_neutral_values():
    flat = np.full(40, 0.1)
    last = {key: values[-1] for key, values in indicators(flat, flat, flat)}
    halves = dict.fromkeys(("stochastic_k", "stochastic_d", "rsi", "williams_r"), 50)
    assert last == pytest.approx(
        halves | {"sma": 0.1, "wma": 0.1, "momentum": 0, "macd": 0, "ad": 0.5, "cci": 0}
    )
