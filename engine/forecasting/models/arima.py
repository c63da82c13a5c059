"""ARIMA(p, 1, q) with drift on log prices, its order chosen by AIC at each refit."""

import warnings

import numpy as np
from scipy.signal import lfilter
from statsmodels.tools.sm_exceptions import SingularMatrixWarning
from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen

from engine.arrays import Floats
from engine.forecasting.past import Forecaster, Past, Training

# On a mostly flat price some orders have no unique fit. They get any one, and AIC drops them.
warnings.filterwarnings("ignore", category=SingularMatrixWarning)

_ORDERS = ((1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (2, 1), (2, 2))
_MEMORY = 200
# With a root nearer the unit circle, the residuals would not forget their start within `_MEMORY` bars.
_LARGEST_ROOT = 0.97


def fit(past: Past, training: Training) -> Forecaster:
    returns = past.examples()[1][:, 0]
    drift = returns.mean()
    centred = returns - drift
    candidates = [(np.ones(1), np.ones(1))]
    if centred.std() > 1e-12:
        # Hannan and Rissanen's regressions: as good as maximum likelihood here, and a hundred times as fast.
        estimates = (hannan_rissanen(centred, p, q, demean=False, unbiased=False)[0] for p, q in _ORDERS)
        candidates += [(found.ar_poly.coef, found.ma_poly.coef) for found in estimates]

    def aic(polynomials: tuple[Floats, Floats]) -> float:
        if any((np.abs(np.roots(polynomial)) > _LARGEST_ROOT).any() for polynomial in polynomials):
            return np.inf
        variance = np.square(lfilter(*polynomials, centred)).mean()
        return len(centred) * np.log(variance + 1e-30) + 2 * sum(map(len, polynomials))

    ar, ma = min(candidates, key=aic)

    def forecast(now: Past) -> float:
        # If the next return equalled the drift, its residual would be minus the forecast.
        recent = np.append(np.diff(now.log_prices[-_MEMORY:]) - drift, 0)
        return drift - lfilter(ar, ma, recent)[-1]

    return forecast
