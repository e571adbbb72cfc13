"""Exact sums, and rounding what follows from them only once."""
