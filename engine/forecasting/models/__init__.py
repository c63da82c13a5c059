"""One file a model, each with a `fit(past)` that returns its forecaster."""
