import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def walk():
    """Makes a seeded random walk that looks like a price."""
    return lambda bars, seed=0: 100 * np.exp(np.random.default_rng(seed).normal(0, 0.02, bars).cumsum())


@pytest.fixture(
    scope="session",
    params=[
        ("nifty50.csv", "Close", -1),
        ("sp500.csv", "Close", 1),
        ("dax.csv", "Close", 1),
        ("brent.csv", "Price", 1),
        ("tedpix_close.csv", "TEDPIX-Close", 1),
        ("usd_irr.csv", "price_avg", 1),
    ],
    ids=lambda market: market[0],
)
def closes(request, real_data):
    """One real market's daily closes, oldest first."""
    name, column, order = request.param
    return pd.read_csv(real_data / "markets" / name, thousands=",")[column].dropna().to_numpy(float)[::order]
