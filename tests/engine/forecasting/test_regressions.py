import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.svm import SVR
from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen
from statsmodels.tsa.arima.model import ARIMA

from engine.forecasting.models import arima
from engine.forecasting.past import Past
from engine.forecasting.support_vectors import likeness_of, solve


@pytest.mark.parametrize("rows", [52, 1000])
def test_arima_estimates_agree_with_statsmodels(rows):
    values = lfilter([1, 0.4], [1, -0.5, 0.2], np.random.default_rng(rows).normal(size=rows))
    values -= values.mean()
    for (p, q), (ar, ma) in zip(arima.ORDERS, arima.estimates(values), strict=True):
        theirs = hannan_rissanen(values, p, q, demean=False, unbiased=False)[0]
        assert ar == pytest.approx(theirs.ar_poly.coef)
        assert ma == pytest.approx(theirs.ma_poly.coef)
        assert arima.residuals((ar, ma), values) == pytest.approx(lfilter(ar, ma, values))


def test_arima_forecasts_as_a_kalman_filter_with_the_same_coefficients(monkeypatch):
    returns = 0.002 + lfilter([1, 0.4], [1, -0.5], np.random.default_rng(0).normal(0, 0.01, 300))
    prices = np.append(0, returns.cumsum())
    past = Past(prices, np.column_stack([np.append(0, prices[:-1]), prices])[:, None])
    monkeypatch.setattr(arima, "estimates", lambda _: [(np.array([1, -0.5]), np.array([1, 0.4]))])
    filtered = ARIMA(returns, order=(1, 0, 1)).filter([returns.mean(), 0.5, 0.4, 1e-4])
    assert arima.fit(past, None)(past) == pytest.approx(filtered.forecast()[0], abs=1e-9)


@pytest.mark.parametrize("penalty", [0.03, 0.3, 3.0])
@pytest.mark.parametrize("kind", ["noise", "a curve", "mostly flat", "flat"])
def test_support_vectors_agree_with_scikit_learn(kind, penalty):
    random = np.random.default_rng(3)
    inputs, targets = random.normal(size=(300, 3)), random.standard_t(3, 300)
    if kind == "a curve":
        targets = np.sin(2 * inputs).sum(axis=1) + 0.2 * targets
    elif "flat" in kind:
        moving = random.random(300) < (0.1 if kind == "mostly flat" else 0)
        inputs, targets = inputs * moving[:, None], targets * np.roll(moving, 1)
    likeness = likeness_of(inputs, 0.1)
    weights, offset = solve(likeness, targets[:240], penalty, 0.3)
    theirs = SVR(C=penalty, gamma=0.1, epsilon=0.3, tol=1e-6).fit(inputs[:240], targets[:240])
    assert likeness[:, :240] @ weights + offset == pytest.approx(theirs.predict(inputs), abs=5e-3)
    assert weights.sum() == pytest.approx(0, abs=1e-9)
    assert np.abs(weights).max() <= penalty
