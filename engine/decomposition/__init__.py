"""Splitting a series into cycles and a trend: EMD, EEMD and CEEMDAN."""
