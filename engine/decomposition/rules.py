"""The numbers that define a sift, shared by both sifters."""

ENSEMBLE_SIFTS = 10
# In place of a count of sifts: go on until the candidate is an IMF.
UNTIL_SETTLED = 0
MOST_SIFTS = 200
# The envelopes' mean is near zero when it holds at most this share of the candidate's energy.
SETTLED_ENERGY = 1e-3
# An IMF needs this many extrema; with fewer, what is left is the trend.
FEWEST_EXTREMA = 3
# A residue that moves less than this many of the series' standard deviations is rounding error.
FLAT = 1e-10
