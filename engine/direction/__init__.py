"""Paper B: the direction of the next bar, from indicators and macro series."""
