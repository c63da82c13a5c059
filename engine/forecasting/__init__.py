"""One-step price forecasts: the models and the two protocols that run them."""
