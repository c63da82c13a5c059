"""Everything Siftcast computes. No Qt and no printing."""
