"""Exact sums of products of many columns, for a model."""
