"""Exact least squares, and the error that a right regression may have."""
